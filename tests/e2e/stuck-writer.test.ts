import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "../support/mcp.ts";
import { Sandbox, until } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";

// The lock is never let go, so whatever waits for it runs into the test's time limit.
const LIMIT_MS = 60_000;

const LOCKS = {
  "in its commit": ["steward.db", "BEGIN EXCLUSIVE"],
  "while it decides": ["steward.db", "BEGIN IMMEDIATE"],
  "while it reads": ["steward.db", "BEGIN; SELECT count(*) FROM events"],
  "at the turnstile": [".steward.lock", "BEGIN IMMEDIATE"],
};

test.concurrent.each(Object.keys(LOCKS))(
  "with a writer stuck %s, hooks and reads answer, and servers stop",
  async (where) => {
    const box = await Sandbox.withStore();
    const [file, statement] = LOCKS[where];
    const holder = new Database(join(box.root, file));
    holder.exec(statement);
    appendFileSync(join(box.root, "handoff.md"), "\n## Notes\n- by hand\n");
    const isUnreadable = where === "in its commit";
    const watch = box.start(["watch"]);
    const server = await Served.start(box);
    const write = server.post("/v1/add", { section: "notes", text: "waits" });
    const payload = { cwd: box.project, tool_name: "Bash", tool_input: { command: "ls" } };
    const [hook, status, search, config, verify] = await Promise.all([
      box.run(["hook", "file-changed"], { input: JSON.stringify(payload) }),
      box.ok(["status"]),
      box.run(["search", "video"]),
      box.run(["config", "get"]),
      box.run(["verify"]),
      box.run(["doctor"]),
    ]);
    expect([hook.code, hook.stderr]).toEqual([0, expect.stringContaining("locked")]);
    expect(status.stale).toBe(isUnreadable || undefined);
    for (const { code } of [search, config]) expect(code).toBe(isUnreadable ? 1 : 0);
    if (isUnreadable) expect(verify.error.code).toBe("busy");
    expect((await server.fetch("/")).status).toBe(200);
    const overview = await server.get("/page/overview");
    expect(overview.json.error?.code).toBe(isUnreadable ? "busy" : undefined);
    watch.child.kill("SIGTERM");
    expect([(await server.stop()).code, (await watch.finished).code]).toEqual([0, 0]);
    expect((await write).json.error.code).toBe("busy");
    holder.close();
    await box.ok(["reconcile"]);
    expect((await box.ok(["show"])).notes).toMatchObject([{ text: "by hand" }]);
  },
  LIMIT_MS,
);

test.concurrent(
  "an MCP server reads while its own write waits, and stops on SIGTERM",
  async () => {
    const box = await Sandbox.withStore();
    await using client = await connect(box);
    const holder = new Database(join(box.root, "steward.db"));
    holder.exec("BEGIN EXCLUSIVE");
    const write = client.call("submit_proposal", { section: "notes", content: "waits" });
    expect(await client.call("get_status")).toMatchObject({ stale: true });
    const other = box.start(["mcp"], { interactive: true });
    other.child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
    await until(() => other.output.stdout);
    other.child.kill("SIGTERM");
    await other.finished;
    holder.close();
    expect(await write).toMatchObject({ entry: "R-1" });
  },
  LIMIT_MS,
);

import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { runningReaders } from "../../../src/news/cursor.ts";
import { HOLDS_FILE } from "../../../src/store/layout.ts";
import { connect } from "../../support/mcp.ts";
import { Sandbox, until } from "../../support/sandbox.ts";
import { Served } from "../../support/server.ts";
import { expectAgreement, filesHolding } from "../team.ts";
import { CENTRAL, inEachHome, NETWORKED } from "./homes.ts";

inEachHome("the front doors of a replica", (promise) => {
  promise(
    "work passes from machine to machine: an import, a ruling, a handoff, a dispatch and a message",
    async (home) => {
      const machines = await home.team(2);
      const [laptop, runner] = machines;
      laptop.git(["init"]);
      laptop.write("encoder.ts", "export {};\n");
      laptop.git(["add", "."]);
      laptop.git(["commit", "-m", "Start"]);
      runner.git(["init"]);
      runner.git(["pull", "--ff-only", laptop.project, "main"]);

      await laptop.ok(["import", "-"], {
        input: "# Notes\n\n## Decisions\n\n- State storage uses PostgreSQL\n",
      });
      expect((await runner.run(["add", "decisions", "State storage uses SQLite"])).code).toBe(3);
      await laptop.ok(["resolve", "E-1", "--reject", "--by", "lead"]);
      expect((await runner.ok(["escalations"])).escalations).toEqual([]);

      await laptop.ok([
        "handoff",
        "create",
        "--writable",
        "encoder.ts",
        "--next",
        "Finish it",
        "--check",
        "true",
      ]);
      expect(await runner.ok(["handoff", "accept", "H-1"])).toMatchObject({
        accepted: true,
        writable: ["encoder.ts"],
      });
      await runner.ok(["handoff", "close", "H-1"]);
      expect(existsSync(join(laptop.root, HOLDS_FILE))).toBe(true);
      expect((await laptop.ok(["handoff", "list"])).handoffs).toEqual([]);
      expect(existsSync(join(laptop.root, HOLDS_FILE))).toBe(false);

      const packet = [
        "--context",
        "Stalls",
        "--task",
        "Find why",
        "--boundaries",
        "No edits",
        "--return-format",
        "A line",
      ];
      const { id, nonce } = await laptop.ok(["dispatch", "create", "--to", "machine-1", ...packet]);
      await runner.ok(["dispatch", "return", id, "--nonce", nonce, "--result", "A leaked socket"]);
      expect((await laptop.run(["inbox", "read"])).stdout).toContain("A leaked socket");
      await laptop.ok(["dispatch", "close", id]);
      await expectAgreement(machines);
    },
    CENTRAL,
  );

  promise("wait ends on another machine's write", async (home) => {
    const machines = await home.team(2);
    const [laptop, runner] = machines;
    const { finished } = laptop.start(["wait", "--timeout", "30"]);
    await until(() => runningReaders(laptop.root).length > 0, "the wait to begin");
    await runner.ok(["inbox", "send", "--to", "all", "main is red"]);
    expect(JSON.parse((await finished).stdout)).toMatchObject({ news: [{ id: "M-1" }] });
  });

  promise(
    "serve streams another machine's write, also if the store was shared after it started",
    async (home) => {
      const [laptop, runner] = [home.machine(), home.machine()];
      await home.init(laptop);
      await using served = await Served.start(laptop);
      const stream = (await served.fetch("/v1/events")).body
        .pipeThrough(new TextDecoderStream())
        .getReader();
      await laptop.ok(home.share);
      await runner.ok(home.join());
      await runner.ok(["add", "notes", "From afar"]);
      for (let seen = ""; !seen.includes("From afar"); ) seen += (await stream.read()).value;
      await stream.cancel();
      const posted = await Promise.all(
        [1, 2, 3, 4].map((at) =>
          served.post("/v1/add", { section: "notes", text: `Posted ${at}` }),
        ),
      );
      expect(posted.map(({ json }) => json.version).sort()).toEqual([2, 3, 4, 5]);
      expect((await runner.ok(["status"])).version).toBe(5);
    },
  );

  promise(
    "MCP catches up, says when it cannot, and a repeated call is not doubled",
    async (home) => {
      const machines = await home.team(2);
      const line = await home.line(machines[0]);
      await using mcp = await connect(machines[0]);
      await machines[1].ok(["add", "notes", "From afar"]);
      expect(JSON.stringify(await mcp.call("get_status"))).toContain('"version":1');
      await line.set("broken");
      expect(JSON.stringify(await mcp.call("get_status"))).toContain("may be behind");
      const proposal = { section: "current_state", content: { text: "Once" } };
      expect(await mcp.error("submit_proposal", proposal)).toMatchObject({
        code: home.code("unreachable"),
        unsent: expect.any(String),
      });
      await line.set("open");
      expect(await mcp.call("submit_proposal", proposal)).toMatchObject({
        action: "auto_commit",
        version: 2,
      });
      expect((await machines[0].ok(["resend"])).unsent).toEqual([]);
    },
  );

  promise(
    "hooks do not hang on a home that says nothing",
    async (home) => {
      const machines = await home.team(1);
      const [laptop] = machines;
      await (await home.line(laptop)).set("silent");
      const file_path = laptop.write(
        ".handoff/demo/handoff.md",
        `${laptop.read(".handoff/demo/handoff.md")}\nScribbled\n`,
      );
      const hook = (name: string, payload: object) =>
        laptop.run(["hook", name, "--agent", "claude"], {
          input: JSON.stringify({ cwd: laptop.project, session_id: "s", ...payload }),
        });
      const edit = { tool_name: "Write", tool_input: { file_path } };
      const started = Date.now();
      const [start, changed, guard] = await Promise.all([
        hook("session-start", { hook_event_name: "SessionStart" }),
        hook("file-changed", edit),
        hook("guard", edit),
      ]);
      // An ordinary write would wait for 13 s.
      expect(Date.now() - started).toBeLessThan(8000);
      expect([start.code, changed.code, guard.code]).toEqual([0, 0, 2]);
      expect(start.stdout).toContain("may be behind");
      expect(filesHolding(laptop.root, "Scribbled")).toEqual([file_path]);
    },
    NETWORKED,
  );

  promise(
    "another machine's decision comes by a later hook, which itself never connects",
    async (home) => {
      const [laptop, runner] = await home.team(2);
      const input = JSON.stringify({ session_id: "s", tool_name: "Read", tool_input: {} });
      const env = { HANDOFF_AUTHOR: undefined };
      const hook = () => laptop.run(["hook", "file-changed"], { env, input });
      await laptop.ok(["news", "--as", "claude:s"]);
      await runner.ok(["add", "decisions", "Frames are stored as AVIF"]);
      await until(async () => (await hook()).stdout.includes("stored as AVIF"));
      await runner.ok(["add", "decisions", "Invoices go out monthly"]);
      expect(await hook()).toEqual({ code: 0, stdout: "", stderr: "" });
    },
  );

  promise("doctor reports the connection and the lag", async (home) => {
    const [laptop, runner] = await home.team(2);
    const check = async (one: Sandbox, env = {}) =>
      (await one.run(["doctor"], { env })).json.checks.find(({ name }) => name === "database");
    await runner.ok(["add", "notes", "News"]);
    expect(await check(laptop)).toMatchObject({
      ok: true,
      detail: expect.stringContaining("3 events behind"),
    });
    if (home.noun === "remote") laptop.git(["remote", "remove", "origin"]);
    expect(await check(laptop, { HANDOFF_DATABASE_URL: "" })).toMatchObject({
      ok: false,
      required: true,
    });
    expect(await check(await Sandbox.withStore())).toBeUndefined();
  });

  promise(
    "a local store never connects, whatever the address",
    async (home) => {
      const laptop = home.machine();
      const line = await home.line(laptop);
      await home.init(laptop);
      for (const command of [["add", "notes", "Local"], ["status"], ["watch", "--once"]])
        expect((await laptop.run(command)).code).toBe(0);
      expect(line.traffic()).toBe(0);
      await laptop.ok(home.share);
      expect(line.traffic()).toBeGreaterThan(0);
    },
    NETWORKED,
  );

  promise(
    "the watchdog takes in another machine's writes, and announces what is held",
    async (home) => {
      const [laptop, runner] = await home.team(2);
      const watch = laptop.start(["watch", "--interval", "3600", "--notify", "true"]);
      for (const value of ["files", "tables"])
        await runner.run([
          "add",
          "decisions",
          `Store in ${value}`,
          "--key",
          "storage",
          "--value",
          value,
        ]);
      await until(() => watch.output.stdout.includes('"notified":["E-1"]'), "the announcement");
      expect(laptop.read(".handoff/demo/handoff.md")).toContain("Store in files");
      watch.child.kill("SIGTERM");
      expect((await watch.finished).code).toBe(0);
    },
  );
});

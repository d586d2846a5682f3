import { expect, test } from "bun:test";
import { existsSync, linkSync, readFileSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { operationsOf } from "../../src/catalog/commands.ts";
import { openStores } from "../../src/catalog/features.ts";
import { Context } from "../../src/operations/context.ts";
import { parse } from "../../src/text/fields.ts";
import { type Sandbox, until } from "../support/sandbox.ts";
import { accept, create, kinds, recordOf, repository, sha256, text, under } from "./support.ts";

function isRunning(pid: string) {
  try {
    process.kill(Number(pid), 0);
    return !existsSync("/proc") || !/\) Z/.test(readFileSync(`/proc/${Number(pid)}/stat`, "utf8"));
  } catch {
    return false;
  }
}

test("a failing check still writes the package, under blockers with its exact error and no credential", async () => {
  const box = await repository();
  box.write(
    "../check.sh",
    `echo "TypeError: <x> at a.ts:3" >&2; echo ghp_${"a".repeat(36)}; exit 7`,
  );
  const made = await box.ok(["handoff", "create", "--next", "Go on", "--check", "sh ../check.sh"]);
  expect(made.check).toMatchObject({ status: "failed", exit_code: 7 });
  expect(under(text(made.path), "Blockers")).toMatch(/exit 7.*TypeError: <x> at a.ts:3/s);
  expect(text(made.path)).not.toContain("ghp_");
});

test("a check is stopped at its time limit or with the command, and leaves no process behind", async () => {
  const box = await repository();
  const flags = [
    "handoff",
    "create",
    "--next",
    "Go on",
    "--check",
    "sleep 600 & echo $! > ../pid && wait",
  ];
  const { check } = await box.ok([...flags, "--check-timeout", "1"]);
  expect(check).toMatchObject({ status: "failed", result: "Stopped at the time limit of 1 s." });
  await until(() => !isRunning(box.read("../pid")), "the check's child to end");
  box.write("../pid", "");
  const { child, finished } = box.start(flags);
  await until(() => box.read("../pid").endsWith("\n"));
  child.kill("SIGTERM");
  expect((await finished).code).toBeNull();
  await until(() => !isRunning(box.read("../pid")), "the check's child to end");
  expect((await box.ok(["handoff", "list"])).total).toBe(1);
});

test("a claim is verified by a file, a command or a URL, and is otherwise marked", async () => {
  const box = await repository();
  let requests = 0;
  let up = true;
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: ({ url }) =>
      new Response("", { status: ++requests && up && url.endsWith("/up") ? 200 : 404 }),
  });
  await box.ok([
    "add",
    "completed",
    "stored command",
    "--evidence",
    "run:touch ../stored",
    "--evidence",
    "touch ../prose",
  ]);
  const claims = {
    "by file": `b.ts@${sha256("b.ts\n")}`,
    "by command": "run:touch ../ran",
    "by url": `${server.url}up`,
    "by the check": "test -d .",
    "missing file": "gone.ts :: b.ts",
    "wrong hash": `b.ts@${sha256("other")}`,
    "failing command": "run:exit 1",
    "dead url": `${server.url}down`,
    "no evidence": "",
  };
  const made = await create(
    box,
    ...Object.entries(claims).flatMap((pair) => ["--completed", pair.join(" :: ")]),
  );
  expect(made.unverified).toEqual(["stored command", ...Object.keys(claims).slice(4)]);
  expect(under(text(made.path), "Completed").match(/UNVERIFIED/g)).toHaveLength(6);
  const ran = () => ["ran", "stored", "prose"].filter((name) => existsSync(join(box.folder, name)));
  expect([ran(), requests]).toEqual([["ran"], 2]);

  rmSync(join(box.folder, "ran"));
  up = false;
  expect(await box.ok(["handoff", "verify", made.path])).toMatchObject({
    ok: true,
    check: { status: "not_run" },
  });
  expect([ran(), requests]).toEqual([[], 2]);
  const tried = await box.run(["handoff", "verify", made.path, "--run-check"]);
  expect([tried.code, kinds(tried.json.drift), ran()]).toEqual([
    4,
    [`url ${server.url}up`],
    ["ran", "stored"],
  ]);
  expect(tried.json.unverified).not.toContain("stored command");
});

test("done is refused with a missing file, a wrong hash or a failing check", async () => {
  const box = await repository();
  await box.ok([
    "handoff",
    "create",
    "--next",
    "Write it",
    "--check",
    "grep -q muxer out.ts",
    "--writable",
    "out.ts",
  ]);
  await accept(box, "H-1");
  const close = (...flags: string[]) => box.run(["handoff", "close", "H-1", ...flags]);
  const refused = async (...flags: string[]) => {
    const outcome = await close(...flags);
    expect([outcome.code, outcome.error.code]).toEqual([4, "not_done"]);
  };
  await refused("--evidence", "out.ts");
  box.write("out.ts", "a stub");
  await refused("--evidence", `out.ts@${sha256("muxer")}`);
  await refused("--run-check");
  box.write("out.ts", "muxer");
  const closed = await close("--run-check", "--evidence", `out.ts@${sha256("muxer")}`);
  expect(closed.json).toMatchObject({
    outcome: "done",
    verified: true,
    already_closed: false,
    released: ["out.ts"],
  });
  expect((await close()).json).toMatchObject({
    outcome: "done",
    verified: true,
    already_closed: true,
  });
  expect((await accept(box, "H-1")).error.code).toBe("handoff_closed");
});

async function through(box: Sandbox, door: "mcp" | "http", verb: string, input: object) {
  const offered = (await operationsOf("handoff", door)).filter(
    ({ name }) => name === `handoff ${verb}`,
  );
  expect(offered).toHaveLength(1);
  const stores = openStores(box.environment);
  try {
    return await offered[0].run(
      parse(offered[0].input, input, ""),
      new Context({ env: box.environment, door, stores }),
    );
  } finally {
    await stores.close();
  }
}

test("no command is run for an MCP caller", async () => {
  const door = "mcp";
  const box = await repository();
  const request = {
    next: "Go on",
    check: "touch ../ran",
    completed: ["Built :: run:touch ../ran"],
  };
  const made = await through(box, door, "create", request);
  expect(made).toMatchObject({ check: { status: "not_run" }, unverified: ["Built"] });
  expect(under(text(made.path), "CHECK")).toContain("not run");
  await expect(through(box, door, "create", { ...request, route: "." })).rejects.toThrow(
    "no field called route",
  );
  await expect(through(box, door, "verify", { target: "H-1", run_check: true })).rejects.toThrow(
    "run_check",
  );
  expect(await through(box, door, "accept", { target: "H-1" })).toMatchObject({ accepted: true });
  const closed = await through(box, door, "close", {
    target: "H-1",
    evidence: ["run:touch ../ran"],
  });
  expect([closed.verified, existsSync(join(box.folder, "ran"))]).toEqual([false, false]);
});

test("an HTTP caller names handoffs by id only, and runs nothing", async () => {
  const box = await repository();
  const { path } = await create(box);
  expect((await operationsOf("handoff", "http")).map(({ name }) => name)).not.toContain(
    "handoff create",
  );
  for (const verb of ["verify", "accept", "close", "show"]) {
    await expect(through(box, "http", verb, { target: path })).rejects.toThrow("must be an id");
    await expect(through(box, "http", verb, { target: "H-1", run_check: true })).rejects.toThrow(
      "run_check",
    );
  }
  expect(await through(box, "http", "accept", { target: "h1" })).toMatchObject({ accepted: true });
});

test("only a plain file of this worktree is evidence, and none of the store's", async () => {
  const box = await repository();
  box.git(["worktree", "add", "-q", "../other"]);
  box.write("../outside", "x");
  box.write("folder/file", "x");
  box.write("huge", "");
  truncateSync(join(box.project, "huge"), (256 << 20) + 1);
  box.write(".gitignore", "huge\n");
  symlinkSync("../outside", join(box.project, "soft"));
  symlinkSync("nowhere", join(box.project, "dangling"));
  linkSync(join(box.root, "steward.db"), join(box.project, "hard"));
  const faults = {
    "../outside": "outside the root",
    soft: "outside the root",
    "../other/a.ts": "another worktree",
    hard: "belongs to the store",
    [join(box.root, "handoff.md")]: "belongs to the store",
    folder: "is no file",
    dangling: "no such file",
    huge: "larger than 256 MiB",
  };
  const claims = Object.keys(faults).flatMap((path) => ["--completed", `Did ${path} :: ${path}`]);
  const made = await create(box, ...claims, "--writable", "hard");
  const { completed, snapshot } = await recordOf(box, made.id);
  expect(completed.map(({ proofs }) => proofs[0])).toMatchObject(
    Object.values(faults).map((why) => ({
      status: "failed",
      result: expect.stringContaining(why),
    })),
  );
  expect(snapshot.writable).toEqual([{ path: "hard", sha256: "unreadable" }]);
  const closed = await box.run(["handoff", "close", made.id, "--evidence", "../outside"]);
  expect(closed.code).toBe(4);
});

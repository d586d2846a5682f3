/** Writes that are made while the git remote is away. */
import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "../support/mcp.ts";
import { Sandbox, until } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";
import { expectAgreement, filesHolding, gitTeam, notesOf, team, withPostgres } from "./team.ts";

const keptOn = (one) =>
  existsSync(join(one.root, "unsent")) ? readdirSync(join(one.root, "unsent")) : [];

const briefOf = async (one) => (await one.ok(["brief"])).brief;

async function fails(one, args, options = {}) {
  const outcome = await one.run(["--json", ...args], options);
  expect(outcome.code).toBe(1);
  return outcome.error;
}

/** Makes each write while the remote is down. */
async function offline(remote, one, ...writes) {
  await remote.set("down");
  const errors = [];
  for (const args of writes) errors.push(await fails(one, args));
  await remote.set("up");
  return errors;
}

const untilSent = (one) => until(() => keptOn(one).length === 0, "the kept writes to go");

function hookOn(remote, name, script) {
  mkdirSync(join(remote.path, "hooks"), { recursive: true });
  writeFileSync(join(remote.path, "hooks", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

const proposalsOn = (remote) =>
  remote.events().filter((line) => line.includes("proposal_submitted"));

test("kept proposals are in the brief, and go once, in order, before the next write", async () => {
  const { remote, machines } = await gitTeam(1);
  const [one] = machines;
  await remote.set("down");
  const first = ["add", "notes", "Apples *first*\n# Not a heading", "--as", "ann"];
  expect(await fails(one, first)).toMatchObject({
    code: "remote_unreachable",
    hint: expect.stringContaining("sends it by itself"),
  });
  const proposal = { section: "notes", operation: "append", content: { text: "Bridges second" } };
  await fails(one, ["submit", "--proposal", "-"], { input: JSON.stringify(proposal) });
  await fails(one, first);
  expect(await briefOf(one)).toMatch(
    /not yet live\n- \w+ \(goes at the next contact\) by `ann`, add notes: Apples .*heading\n.*Bridges second\n/,
  );
  expect((await fails(one, ["sync"])).unsent).toHaveLength(2);
  await remote.set("up");

  const verdict = await one.ok(["add", "notes", "Candles third"]);
  expect(verdict.entry).toMatch(/-3$/);
  expect(verdict.warnings.join()).toMatch(/Your kept write \w+ has been sent: live as \w+-2/);
  expect((await one.ok(["show"])).notes[0].author_ref).toBe("ann");
  expect((await one.ok(first)).entry).toMatch(/-1$/);
  expect(proposalsOn(remote)).toHaveLength(3);
  expect(keptOn(one)).toEqual([]);
});

test("a claim and a ruling are not kept, and a task's end waits for sync", async () => {
  const { remote, machines } = await gitTeam(1);
  const [one] = machines;
  await one.ok(["task", "add", "Encode"]);
  const errors = await offline(
    remote,
    one,
    ["task", "claim", "T-1"],
    ["add", "decisions", "Use AV1", "--by", "Ann"],
    ["task", "done", "T-1", "--result", "Encoded"],
  );
  expect(errors.map(({ hint }) => hint.includes("not kept"))).toEqual([true, true, false]);
  await one.ok(["add", "notes", "Back again"]);
  expect(keptOn(one)).toHaveLength(1);
  expect(await one.ok(["sync"])).toMatchObject({ sent: [{ operation: "task done" }], unsent: [] });
  expect((await one.ok(["task", "show", "T-1"])).status).toBe("done");
});

test("several readers and writers at once send each kept write once", async () => {
  const { remote, machines } = await gitTeam(1);
  const [one] = machines;
  await offline(remote, one, ["journal", "add", "Moved the fixtures"], ["add", "notes", "Kept"]);
  await Promise.all(
    [["sync"], ["status"], ["sync"], ["watch", "--once"]].map((args) => one.run(args)),
  );
  await untilSent(one);
  await one.ok(["journal", "add", "Moved the fixtures"]);
  expect(remote.events().filter((line) => line.includes("Moved the fixtures"))).toHaveLength(1);
  expect(proposalsOn(remote)).toHaveLength(1);
});

test("a sender that is killed once its push has landed doubles nothing", async () => {
  const { remote, machines } = await gitTeam(1);
  const [one] = machines;
  await offline(remote, one, ["journal", "add", "Moved the fixtures"]);
  const pidFile = join(one.home, "pid");
  hookOn(remote, "post-receive", `rm "$0"; kill -9 $(cat "${pidFile}")`);
  const sender = one.start(["sync"]);
  writeFileSync(pidFile, String(sender.child.pid));
  await sender.finished;
  expect([sender.child.signalCode, keptOn(one).length]).toEqual(["SIGKILL", 1]);
  expect((await one.ok(["sync"])).sent).toMatchObject([{ live: ["J-1"] }]);
  expect(remote.events().filter((line) => line.includes("Moved the fixtures"))).toHaveLength(1);
});

test("what others wrote meanwhile is not overwritten, and a hopeless write blocks none", async () => {
  const { remote, machines } = await gitTeam(2);
  const [one, other] = machines;
  await one.ok(["add", "next_actions", "Encode the trailer"]);
  await offline(
    remote,
    one,
    ["journal", "add", "About no task", "--task", "T-9"],
    ["update", "N-1", "Encode the trailer in 720p"],
    ["add", "decisions", "Store in SQLite", "--key", "store", "--value", "sqlite"],
  );
  await other.ok(["update", "N-1", "Encode the trailer in 4K"]);
  await other.ok(["add", "decisions", "Store in Redis", "--key", "store", "--value", "redis"]);
  expect((await one.run(["watch", "--once"])).code).toBe(0);
  const brief = await briefOf(one);
  expect(brief).toMatch(
    /\(cannot be sent: unknown_id\) by `machine-0`, journal add: About no task/,
  );
  expect(brief.match(/by `machine-0`: held as E-\d/g)).toHaveLength(2);
  expect((await other.ok(["show"])).next_actions[0].text).toBe("Encode the trailer in 4K");
  expect(await one.ok(["sync"])).toMatchObject({
    sent: [],
    failed: [],
    unsent: [expect.any(String)],
  });
});

test("the start hook sends in the background, but never a file that is not this user's", async () => {
  const { remote, machines } = await gitTeam(1);
  const [one] = machines;
  const [{ kept }] = await offline(remote, one, ["add", "notes", "Planted words"]);
  rmSync(join(one.home, ".local/state/handoff-steward/own"), { recursive: true });
  expect((await one.ok(["sync"])).sent).toEqual([]);
  expect(await briefOf(one)).toContain("nothing shows that this user kept it");
  expect(await briefOf(one)).not.toContain("Planted");
  rmSync(kept);

  await offline(remote, one, ["add", "notes", "My own words"]);
  const started = await one.run(["hook", "session-start"], { input: "{}" });
  expect(started.stdout).toContain("My own words");
  await untilSent(one);
  expect(await notesOf(one)).toEqual(["My own words"]);
});

test("a redaction reaches the writes that wait on another machine", async () => {
  const { remote, machines } = await gitTeam(2);
  const [one, other] = machines;
  const text = "The vault opens with marmalade";
  const { entry } = await one.ok(["add", "notes", text]);
  await other.ok(["sync"]);
  await offline(
    remote,
    other,
    ["add", "evidence_log", text],
    ["journal", "add", `I read that ${text} today`],
    ["add", "notes", "Nothing to do with it"],
  );
  await one.ok(["redact", entry]);
  const synced = await other.run(["sync"]);
  expect(synced.json.sent).toHaveLength(2);
  expect(synced.stderr).toContain("was dropped, since what it said has been redacted");
  expect(await notesOf(one)).toEqual(["[redacted]", "Nothing to do with it"]);
  expect(remote.events().join()).toContain("I read that [redacted] today");
  expect(remote.git(["log", "--all", "--patch", "--text"])).not.toContain("marmalade");
  expect(filesHolding(other.folder, "marmalade")).toEqual([]);
  // Git compresses its objects, so they are searched through git.
  const repositories = readdirSync(other.project, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith("/objects"))
    .map((name) => join(other.project, name, ".."));
  expect(repositories.length).toBeGreaterThan(1);
  for (const path of repositories) {
    const objects = other.git(["--git-dir", path, "cat-file", "--batch-all-objects", "--batch"]);
    expect(objects).not.toContain("marmalade");
  }
  await expectAgreement(machines);
});

test("wait sees another machine's write", async () => {
  const [one, other] = (await gitTeam(2)).machines;
  await one.ok(["task", "add", "Encode"]);
  const waiting = one.ok(["wait", "T-1", "--timeout", "60"]);
  await other.ok(["task", "done", "T-1", "--result", "Encoded"]);
  expect(JSON.stringify(await waiting)).toContain("Encoded");
});

test("sync says so when a store is not shared", async () => {
  const { stdout, code } = await (await Sandbox.withStore()).run(["sync", "--output", "text"]);
  expect([code, stdout]).toEqual([0, expect.stringContaining("not shared")]);
});

test("a write that the host refuses is set aside once it takes a later one", async () => {
  const { remote, machines } = await gitTeam(1);
  const [one] = machines;
  await offline(remote, one, ["add", "notes", "Unwelcome"], ["add", "notes", "Fine"]);
  hookOn(remote, "pre-receive", "exit 1");
  expect((await fails(one, ["sync"])).code).toBe("remote_refused");
  hookOn(remote, "pre-receive", 'read old new ref; ! git grep -q Unwelcome "$new"');
  expect(await one.ok(["sync"])).toMatchObject({
    sent: [{ live: ["R-1"] }],
    failed: [{ code: "remote_refused" }],
  });
  expect(await briefOf(one)).toMatch(/cannot be sent: remote_refused.*Unwelcome/);
});

test("a read answers while the push of a kept write hangs", async () => {
  const { remote, machines } = await gitTeam(1);
  const [one] = machines;
  await offline(remote, one, ["add", "notes", "Slow"]);
  const gate = join(one.home, "go");
  hookOn(remote, "pre-receive", `for i in $(seq 600); do [ -e "${gate}" ] || sleep 0.1; done`);
  expect((await one.ok(["status"])).unsent).toHaveLength(1);
  writeFileSync(gate, "");
  await untilSent(one);
  expect((await one.run(["status"])).stderr).toContain("has been sent: live as R-1");
  expect((await one.run(["status"])).stderr).toBe("");
});

test("MCP shows a kept proposal, and it and serve send by themselves", async () => {
  const { remote, machines } = await gitTeam(1);
  const [one] = machines;
  {
    await using mcp = await connect(one);
    await remote.set("down");
    await mcp.error("submit_proposal", { section: "notes", content: { text: "Through MCP" } });
    expect(JSON.stringify(await mcp.call("get_status"))).toMatch(/not yet live.*Through MCP/);
    await remote.set("up");
    await untilSent(one);
    expect(JSON.stringify(await mcp.call("get_status"))).toContain("live as R-1");
  }
  await offline(remote, one, ["add", "notes", "Before serving"]);
  await using _ = await Served.start(one);
  await untilSent(one);
  expect(proposalsOn(remote)).toHaveLength(2);
});

test("a brief with many kept writes stays within its size", async () => {
  const { remote, machines } = await gitTeam(1);
  const [one] = machines;
  await remote.set("down");
  const text = (at) => `Note ${at} ${"很长的句子 ".repeat(200)}`;
  const batch = Array.from({ length: 50 }, (_, at) => ({
    section: "notes",
    content: { text: text(at) },
  }));
  await fails(one, ["submit", "--proposal", "-"], { input: JSON.stringify(batch) });
  const brief = await briefOf(one);
  const shown = brief.match(/notes: Note \d+/g).length;
  expect(brief).toContain(`_${50 - shown} more: \`handoff-steward resend\`_`);
  expect(Buffer.byteLength(brief)).toBeLessThan(8000);
});

withPostgres("sync with PostgreSQL", (server) => {
  test("only sync sends what was kept, and it leaves a claim", async () => {
    const pg = server();
    const [one] = (await team(pg, 1)).machines;
    await one.ok(["task", "add", "Encode"]);
    pg.stop();
    await fails(one, ["add", "current_state", "Kept"]);
    const claim = await fails(one, ["task", "claim", "T-1"]);
    expect((await fails(one, ["sync"])).code).toBe("database_unreachable");
    pg.start();
    expect((await one.ok(["status"])).unsent).toHaveLength(2);
    expect(await one.ok(["sync"])).toMatchObject({
      home: "postgres",
      sent: [{ operation: "add" }],
      unsent: [claim.unsent],
    });
    await one.ok(["add", "current_state", "Kept"]);
    expect((await one.ok(["status"])).version).toBe(1);
  });
});

/** Consent, cost, and what happens while a model gives no answer. */
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { cpSync, statSync } from "node:fs";
import { join } from "node:path";
import { ChatStandIn } from "../support/chat-stand-in.ts";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { DISK, down, S3, storeOnModel, uploadsClash, WHY } from "../support/model-store.ts";
import { Sandbox, until } from "../support/sandbox.ts";
import { MONGO, POSTGRES, range } from "../support/steps.ts";

const hookPayload = JSON.stringify({
  session_id: "s",
  tool_name: "Bash",
  tool_input: { command: "ls" },
});

test.each([
  ["recheck", (box) => box.run(["recheck"])],
  ["the watchdog", (box) => box.run(["watch", "--once"])],
  ["the MCP server", (box) => box.start(["mcp"], { interactive: true })],
  ["the hook after a command", (box) => box.run(["hook", "file-changed"], { input: hookPayload })],
  [
    "the hook at a start",
    (box) => box.run(["hook", "session-start"], { input: '{"session_id": "s"}' }),
  ],
])("what went live in an outage becomes a dispute through %s", async (_, catchUp) => {
  using m = await storeOnModel();
  m.chat.answer = down;
  expect(await m.add(S3)).toMatchObject({
    action: "auto_commit",
    gate: { judge: "local", unreviewed: true },
  });
  await m.add("Logs are JSON");
  expect((await m.box.ok(["status"])).unreviewed).toBe(2);

  m.chat.answer = (notes) => uploadsClash(notes);
  m.chat.requests.length = 0;
  const started = await catchUp(m.box);
  await until(async () => (await m.box.ok(["status"])).unreviewed === 0);
  started.child?.stdin.end();
  expect(await m.box.ok(["escalations", "E-1"])).toMatchObject({
    escalations: [{ kind: "dispute", conflicts: [{ id: "D-2", why: WHY }, { id: "D-1" }] }],
  });
  expect(m.chat.requests).toHaveLength(1);
});

test("in an outage the rules still hold what they can see, and a ruling's entry is reviewed later", async () => {
  using m = await storeOnModel(POSTGRES);
  m.chat.answer = down;
  expect((await m.add(MONGO)).reason).toBe("conflict");
  expect(
    (await m.box.ok(["resolve", "E-1", "--accept", "--coexist", "--by", "Ada"])).unchecked,
  ).toBe(true);
  expect((await m.box.ok(["status"])).unreviewed).toBe(1);
  expect((await m.box.run(["recheck"])).json).toMatchObject({
    unreviewed: 1,
    problem: expect.any(String),
  });
});

test("a rollback brings an entry back as unreviewed as it was", async () => {
  using m = await storeOnModel();
  m.chat.answer = down;
  await m.add(S3);
  await m.box.ok(["remove", "D-2"]);
  expect((await m.box.ok(["status"])).unreviewed).toBe(0);
  await m.box.ok(["rollback", "--to", "2"]);
  expect((await m.box.ok(["status"])).unreviewed).toBe(1);
});

test("with unjudged at hold an outage holds, and one call later serves all that is held", async () => {
  using m = await storeOnModel();
  await m.set("unjudged", "hold");
  m.chat.answer = down;
  for (const text of [S3, "Logs are JSON"])
    expect((await m.add(text)).reason).toBe("judge_unavailable");
  m.chat.answer = (notes) => uploadsClash(notes);
  m.chat.requests.length = 0;
  const { results } = (await m.box.run(["recheck"])).json;
  expect(results.map(({ reason }) => reason)).toEqual(["conflict", "compatible"]);
  expect(m.chat.requests).toHaveLength(1);
});

test("unjudged follows the judge until it is set, and review_later serves Jev too", async () => {
  using jev = new JevStandIn();
  const box = await Sandbox.withStore(jev.env);
  expect(await box.ok(["config", "get", "unjudged"])).toEqual({ unjudged: "hold" });
  await box.ok(["config", "set", "unjudged", "hold"]);
  await box.ok(["config", "set", "judge", "chat"]);
  expect(await box.ok(["config", "get", "unjudged"])).toEqual({ unjudged: "hold" });

  await box.ok(["config", "set", "judge", "jev"]);
  await box.ok(["config", "set", "unjudged", "review_later"]);
  jev.fault = "unauthorized";
  for (const text of [DISK, S3])
    expect((await box.ok(["add", "decisions", text])).gate.unreviewed).toBe(true);
  jev.fault = undefined;
  jev.conflict = () => 0.9;
  expect((await box.run(["recheck", "--unreviewed"])).json).toMatchObject({
    reviewed: 2,
    opened: ["E-1"],
  });
});

test("a late model is no answer, and a batch waits for it once", async () => {
  using m = await storeOnModel();
  await m.set("judge_deadline_seconds", 0.5);
  m.chat.answer = () => new Promise(() => {});
  const verdicts = await m.batch(range(40).map((n) => `Team t${n} owns module m${n}`));
  expect(verdicts.filter(({ gate }) => gate.unreviewed)).toHaveLength(40);
  expect(verdicts[39].warnings[0]).toContain("did not answer within");
  expect(m.chat.requests).toHaveLength(1);
});

test("with a deadline of 0 no write calls the model, and recheck does", async () => {
  using m = await storeOnModel();
  await m.set("judge_deadline_seconds", 0);
  expect(await m.add(S3)).toMatchObject({ gate: { unreviewed: true }, warnings: [] });
  expect(m.chat.requests).toHaveLength(0);
  expect((await m.box.run(["recheck"])).json.opened).toEqual(["E-1"]);
});

test("the hourly cap stops the calls, and status counts them with their tokens", async () => {
  using m = await storeOnModel();
  await m.set("max_judge_calls_per_hour", 2);
  const verdicts = [
    await m.add("Logs are JSON"),
    await m.add("Tests run nightly"),
    await m.add(S3),
  ];
  expect(verdicts.map(({ gate }) => gate.unreviewed)).toEqual([undefined, undefined, true]);
  expect(verdicts[2].warnings[0]).toContain("max_judge_calls_per_hour");
  const { judge_usage } = await m.box.ok(["status"]);
  expect([m.chat.requests.length, judge_usage.calls, judge_usage.calls_last_hour]).toEqual([
    2, 2, 2,
  ]);
  expect(judge_usage.input_tokens).toBeGreaterThan(1000);

  using calls = new Database(join(m.box.root, "steward.db.calls"));
  calls.run("UPDATE spending SET at = at - 3600000");
  expect((await m.box.run(["recheck"])).json.opened).toEqual(["E-1"]);
});

test("a store's setting is not consent: not in a copy, an edit of config.json, or after a switch", async () => {
  using m = await storeOnModel();
  const other = new Sandbox(m.chat.env);
  cpSync(m.box.root, other.root, { recursive: true });
  await m.set("judge", "local");
  const path = ".handoff/demo/config.json";
  m.box.write(path, m.box.read(path).replace('"local"', '"chat"'));
  for (const box of [other, m.box]) {
    const { gate, warnings } = await box.ok(["add", "decisions", S3]);
    expect([gate.unreviewed, warnings[0]]).toEqual([
      true,
      expect.stringContaining("config set judge chat"),
    ]);
    for (const command of [
      ["recheck"],
      ["watch", "--once"],
      ["doctor", "--live"],
      ["calibrate", "--pairs", "-"],
    ]) {
      await box.run(command, { input: JSON.stringify({ a: DISK, b: S3, label: "conflict" }) });
    }
  }
  expect(m.chat.received).toEqual([]);
  await other.ok(["config", "set", "judge", "chat"]);
  expect((await other.run(["recheck"])).json.opened).toEqual(["E-1"]);
});

test("login saves a chat server for this user alone, and its key goes to no other", async () => {
  const key = "chat-key-0123456789abcdef";
  using chat = new ChatStandIn(key);
  using stranger = new ChatStandIn();
  const box = new Sandbox();
  const login = ["login", "--judge", "chat", "--url", chat.env.HANDOFF_CHAT_URL, "--model", "m"];
  const { path } = await box.ok(login, { input: `export HANDOFF_CHAT_KEY="${key}"\n` });
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect((await box.init("--judge", "chat")).warnings).toEqual([]);
  await box.ok(["add", "decisions", DISK]);
  expect((await box.ok(["add", "decisions", S3])).gate).toMatchObject({
    judge: "chat",
    model: "m",
  });
  await box.ok(["add", "decisions", "Logs are JSON"], { env: stranger.env });
  expect(stranger.received.map(({ headers }) => headers.get("authorization"))).toEqual([null]);
  expect((await box.run(["add", "notes", `It is ${key}`])).error.code).toBe("secret");
});

test("in a pipe init keeps the built-in judge, and says what the agent that it finds would gain", async () => {
  const box = new Sandbox();
  const claude = box.write("bin/claude", "");
  Bun.spawnSync(["chmod", "+x", claude]);
  box.env.PATH = join(box.project, "bin");
  expect(await box.init()).toMatchObject({
    judge: "local",
    message: expect.stringContaining("config set judge agent"),
  });
});

test("a judge that this release does not know is refused by name, and none is asked in its place", async () => {
  using jev = new JevStandIn();
  const box = await Sandbox.withStore(jev.env);
  using database = new Database(join(box.root, "steward.db"));
  database.run(`UPDATE store SET settings = '{"judge": "oracle"}'`);
  const { code, error } = await box.run(["add", "decisions", DISK]);
  expect([code, error.code]).toEqual([1, "unknown_judge"]);
  expect(error.message + error.hint).toMatch(/oracle.*Upgrade/);
  expect(jev.requests).toEqual([]);
  await box.ok(["config", "set", "judge", "local"]);
  await box.ok(["add", "decisions", DISK]);
});

import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { measureCheck } from "../../scripts/judging/check.ts";
import { Steward } from "../../src/index.ts";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { DISK, down, storeOnModel } from "../support/model-store.ts";
import { REPOSITORY, Sandbox } from "../support/sandbox.ts";

/** No built-in rule sees that this reverses DISK. */
const ARCHIVE = "Uploads are streamed to the archive now, the box is too small";
const ASKS_ABOUT_DISK = [{ id: "D-1", text: DISK }];

async function storeWith(...contents) {
  const steward = new Steward({ env: new Sandbox().environment });
  await steward.init({ goal: "Ship the video pipeline" });
  const add = (content, section = "decisions") => steward.submit({ section, content });
  for (const content of contents) await add(content);
  return { steward, add, [Symbol.asyncDispose]: () => steward.close() };
}

test("a reversal in fresh words is asked about, and the command given answers it", async () => {
  const box = await Sandbox.withStore();
  const add = async (text) =>
    (await box.run(["add", "decisions", text, "--output", "text"])).stdout;
  await add(DISK);
  expect(await add("Shutdown waits for running work")).toBe("Added D-2 in version 2.\n");
  const asked = await add(ARCHIVE);
  expect(asked).toBe(
    "Added D-3 in version 3. Does this replace D-1? " +
      `Then: \`handoff-steward replace D-1 --with D-3\`\n  D-1  ${DISK}\n`,
  );
  await box.ok(asked.split("`")[1].split(" ").slice(1));
  expect(JSON.stringify(await box.ok(["show"]))).not.toContain(DISK);
});

test("a note that only shares a word is related, and not asked about", async () => {
  await using store = await storeWith("Each clip belongs to exactly one owner", "Logs are JSON");
  expect(await store.add("Search matches the titles, tags and captions of clips")).toMatchObject({
    check: [],
    related: [{ id: "D-1" }],
  });
});

test("a shared scope is no shared question", async () => {
  await using store = await storeWith({ text: "Logs are JSON", scope: "billing worker" });
  expect((await store.add({ text: "Retry twice", scope: "billing worker" })).check).toEqual([]);
});

test("it names two entries at most, the likeliest first", async () => {
  await using store = await storeWith(
    "Commit subjects start with the ticket number",
    "Commit subjects are short",
    "Commit subjects are in English",
  );
  const { check } = await store.add("Commit subjects start with the package name now");
  expect(check.map(({ id }) => id)).toEqual(["D-1", expect.any(String)]);
});

test("it reads Chinese", async () => {
  await using store = await storeWith("缩略图在上传请求里生成", "日志保留三十天");
  expect((await store.add("缩略图改为夜里统一生成")).check).toMatchObject([{ id: "D-1" }]);
});

test("it is silent about another scope, another section, a duplicate and what is replaced", async () => {
  await using store = await storeWith({ text: DISK, scope: "staging" });
  const tried = async (content, section = "decisions") =>
    (await store.steward.submit({ section, content, dry_run: true })).check;
  expect(await tried({ text: ARCHIVE, scope: "staging" })).toEqual(ASKS_ABOUT_DISK);
  expect(await tried({ text: ARCHIVE, scope: "production" })).toEqual([]);
  expect(await tried("Uploads to the local disk take 40 ms", "evidence_log")).toEqual([]);
  expect(await tried(ARCHIVE, "notes")).toEqual([]);
  expect(await tried({ text: DISK, scope: "staging" })).toEqual([]);
  expect(await tried({ text: ARCHIVE, replaces: ["D-1"] })).toEqual([]);
});

test("a model that has read the notes has the last word, and one that is down has not", async () => {
  using m = await storeOnModel();
  m.chat.answer = () => ({ conflicts: [] });
  expect((await m.add(ARCHIVE, "--dry-run")).check).toEqual([]);
  m.chat.answer = down;
  expect((await m.add(`${ARCHIVE} for them`)).check).toEqual(ASKS_ABOUT_DISK);
});

test("what Jev lets through is asked about too", async () => {
  using jev = new JevStandIn();
  const box = new Sandbox(jev.env);
  await box.init("--judge", "jev");
  await box.ok(["add", "decisions", DISK]);
  expect((await box.ok(["add", "decisions", ARCHIVE])).check).toEqual(ASKS_ABOUT_DISK);
});

test("on working notes it finds nearly half the reversals, and asks of at most a quarter of the rest", async () => {
  const read = (name) => readFileSync(join(REPOSITORY, "tests/fixtures/pairs", name), "utf8");
  const source = "d-mobile";
  const pairs = read("working-notes.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { caught, inTurn } = await measureCheck(
    pairs.filter((pair) => pair.source === source),
    { [source]: JSON.parse(read("working-notes-in-force.json"))[source] },
  );
  const share = (hits) => hits.filter(Boolean).length / hits.length;
  expect(share(caught)).toBeGreaterThan(0.45);
  expect(share(inTurn)).toBeLessThanOrEqual(0.25);
});

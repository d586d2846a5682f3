import { afterEach, expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Steward } from "../../src/index.ts";
import { hasHeardAll, runningReaders } from "../../src/news/cursor.ts";
import { newsText } from "../../src/text/news.ts";
import { connect } from "../support/mcp.ts";
import { Sandbox, until } from "../support/sandbox.ts";

const open = [];
afterEach(() => Promise.all(open.splice(0).map((steward) => steward.close())));

async function team() {
  const box = new Sandbox();
  const as = (author: string) => {
    open.push(new Steward({ author, env: box.environment }));
    return open.at(-1);
  };
  const [lead, worker] = [as("lead"), as("codex:s1")];
  await lead.init({ goal_id: "demo", goal: "Ship the video pipeline" });
  await worker.brief();
  const cursors = () =>
    readdirSync(join(box.root, ".readers")).map((name) => join(box.root, ".readers", name));
  return { box, as, lead, worker, cursors };
}

const decide = (who, text: string, more = {}) => who.add({ section: "decisions", text, ...more });
const heard = async (who) => (await who.news()).news.map(({ kind, id }) => `${kind} ${id}`);
const store = (value: string) => ({ key: "uploads.store", value });

test("others' work is told once, the most urgent first, and never to its author", async () => {
  const { lead, worker } = await team();
  await lead.brief();
  await lead.add({ section: "dead_ends", text: "Polling drops jobs" });
  await lead.add({ section: "notes", text: "Lunch is at noon" });
  await lead.add({ section: "blockers", text: "No GPU quota" });
  await decide(lead, "Uploads go to S3");
  await lead.update({ target: "goal", text: "Ship audio first", base: 4, by: "Ada" });
  expect(await heard(worker)).toEqual(["goal goal", "decision D-1", "blocker B-1", "dead_end X-1"]);
  await lead.update({ target: "D-1", evidence: ["https://example.com/s3"] });
  expect(await worker.news()).toEqual({ news: [], more: 0 });
  expect(await heard(lead)).toEqual([]);
});

test("what came and went is not told, and a rollback of what was told is", async () => {
  const { lead, worker } = await team();
  await decide(lead, "Uploads go to S3");
  expect(await heard(worker)).toEqual(["decision D-1"]);
  await decide(lead, "Logs are JSON");
  await lead.rollback({ to: 0, by: "Ada" });
  expect(await heard(worker)).toEqual(["removed D-1"]);
});

test("a challenge, its ruling and the reopening each reach the side that they concern", async () => {
  const { lead, worker } = await team();
  await decide(lead, "Uploads go to disk", store("disk"));
  const held = await decide(worker, "Uploads go to S3", store("s3"));
  expect(held.news).toEqual([
    { kind: "decision", id: "D-1", text: "Uploads go to disk", author_ref: "lead" },
  ]);
  expect(await heard(lead)).toEqual(["challenge E-1"]);
  await lead.resolve({ ids: ["E-1"], accept: true, supersede: ["D-1"], by: "Ada" });
  expect(await heard(worker)).toEqual(["ruling E-1", "replaced D-1"]);
  await lead.reopen({ id: "E-1", by: "Ada" });
  expect(await heard(worker)).toEqual(["reopened E-1", "removed D-2", "decision D-1"]);
});

test("a second brief keeps the ruling that it does not show, and --since shows it", async () => {
  const { lead, worker } = await team();
  await decide(lead, "Uploads go to disk", store("disk"));
  await decide(worker, "Uploads go to S3", store("s3"));
  await lead.resolve({ ids: ["E-1"], reject: true, by: "Ada" });
  await lead.inboxSend({ to: "codex:s1", text: "Mind the quota" });
  await decide(lead, "Logs are JSON");
  expect((await worker.brief({ since: 1 })).brief).toContain("P-2 was rejected");
  expect((await worker.brief()).brief).toContain("Mind the quota");
  expect(await heard(worker)).toEqual(["ruling E-1"]);
});

test("an entry that is replaced on trust is news to its author", async () => {
  const { lead, worker } = await team();
  await lead.configSet({ key: "replacements", value: "trust" });
  await decide(worker, "Uploads go to disk");
  await decide(lead, "Uploads go to S3", { replaces: ["D-1"] });
  await worker.brief();
  expect((await worker.news()).news[0].text).toStartWith("Your D-1 is replaced by D-2");
});

test("a write with --by is no news to whoever made it", async () => {
  const { lead, worker } = await team();
  await decide(worker, "Uploads go to disk");
  await lead.brief();
  const verdict = await decide(lead, "Uploads go to S3", { replaces: ["D-1"], by: "Ada" });
  expect(verdict).not.toHaveProperty("news");
  expect(await heard(worker)).toEqual(["replaced D-1", "decision D-2"]);
});

test("a task that is unblocked, freed or cancelled is news to whoever has it", async () => {
  const { as, lead, worker } = await team();
  const other = as("claude:s2");
  await other.brief();
  await lead.taskAdd({ title: "Schema" });
  await lead.taskAdd({ title: "Worker", blocked_by: ["T-1"], assign: "codex" });
  await lead.taskClaim({ id: "T-1" });
  await lead.taskDone({ id: "T-1" });
  expect(await heard(worker)).toEqual(["task_unblocked T-2"]);
  await worker.taskClaim({ id: "T-2" });
  await lead.taskRelease({ id: "T-2", force: true, by: "Ada" });
  expect(await heard(worker)).toEqual(["task_freed T-2"]);
  await worker.taskClaim({ id: "T-2" });
  await lead.taskCancel({ id: "T-2", reason: "Not needed" });
  expect(await heard(worker)).toEqual(["task_cancelled T-2"]);
  expect(await heard(other)).toEqual([]);
});

test("much news comes 1,500 bytes at a time, and none is lost or repeated", async () => {
  const { lead, worker } = await team();
  for (let n = 1; n <= 12; n++) await decide(lead, `Rule${n} ${'视频"\n'.repeat(n * 20)}`);
  const told = [];
  for (let more = 1; more > 0; ) {
    const page = await worker.news();
    for (const form of [JSON.stringify(page), newsText(page)])
      expect(Buffer.byteLength(form)).toBeLessThan(1500);
    if (told.length === 0) {
      expect(page.news.length + page.more).toBe(12);
      await lead.remove({ ids: ["D-1", "D-12"] });
    }
    told.push(...page.news.map(({ kind, id }) => `${kind} ${id}`));
    more = page.more;
  }
  const decisions = Array.from({ length: 11 }, (_, n) => `decision D-${n + 1}`);
  expect(told.toSorted()).toEqual([...decisions, "removed D-1"].sort());
});

test("an import is a count", async () => {
  const { box, lead, worker } = await team();
  const items = Array.from({ length: 15 }, (_, n) => `- Module m${n} has owner o${n}`);
  box.write("HANDOFF.md", `# Notes\n\n## Decisions\n\n${items.join("\n")}\n`);
  await lead.import({ path: "HANDOFF.md" });
  expect(await worker.news()).toMatchObject({
    news: [{ kind: "import", text: expect.stringContaining("15 new entries") }],
    more: 0,
  });
});

test("a cursor holds no text, and outlives a redaction and the store's folder", async () => {
  const { box, lead, worker, cursors } = await team();
  await decide(lead, "Uploads go to S3");
  await heard(worker);
  await decide(lead, "The passphrase is swordfish");
  await lead.redact({ id: "D-2" });
  await decide(lead, "Logs are JSON");
  for (const file of cursors()) expect(readFileSync(file, "utf8")).not.toMatch(/S3|swordfish/);
  const log = box.write("log.jsonl", (await box.run(["export"])).stdout);
  rmSync(box.root, { recursive: true });
  await box.ok(["restore", log]);
  const { news } = await box.ok(["news", "--as", "codex:s1"]);
  expect(JSON.stringify(news)).not.toMatch(/S3|swordfish/);
  expect(news.at(-1).text).toBe("Logs are JSON");
});

test("after an older export is restored, new events are told although their numbers were heard", async () => {
  const { box, lead, worker } = await team();
  const old = box.write("old.jsonl", (await box.run(["export"])).stdout);
  for (const text of ["Uploads go to S3", "Logs are JSON"]) await decide(lead, text);
  await heard(worker);
  rmSync(box.root, { recursive: true });
  await box.ok(["restore", old]);
  await box.ok(["add", "decisions", "Tests run in CI"]);
  expect((await box.ok(["news", "--as", "codex:s1"])).news).toMatchObject([
    { text: "Tests run in CI" },
  ]);
});

test("of several processes of one reader, one tells it", async () => {
  const { box, lead } = await team();
  await decide(lead, "Uploads go to S3");
  const all = await Promise.all([1, 2, 3, 4, 5].map(() => box.ok(["news", "--as", "codex:s1"])));
  expect(all.flatMap(({ news }) => news)).toHaveLength(1);
});

test("the quick check notices a write, a damaged cursor is replaced, and old ones go", async () => {
  const { box, as, lead, worker, cursors } = await team();
  await until(async () => (await worker.news()) && hasHeardAll(box.root, "codex:s1"));
  await lead.journalAdd({ text: "Half done" });
  expect(hasHeardAll(box.root, "codex:s1")).toBe(false);
  for (const file of cursors()) writeFileSync(file, '{"owed": null');
  expect(await heard(worker)).toEqual([]);
  expect(runningReaders(box.root)).toMatchObject([{ reader: "codex:s1" }]);
  for (const file of cursors()) utimesSync(file, 1, 1);
  await as("claude:s2").brief();
  expect(runningReaders(box.root, Infinity)).toMatchObject([{ reader: "claude:s2" }]);
});

test("an MCP result and a printed verdict carry news, and a dry run leaves it", async () => {
  const { box, lead } = await team();
  const mcp = await connect(box);
  const caller = { author_ref: "codex:s1" };
  await decide(lead, "Uploads go to S3");
  expect((await mcp.call("get_status", caller)).news).toMatchObject([{ id: "D-1" }]);
  expect(await mcp.call("list_escalations", caller)).not.toHaveProperty("news");
  await decide(lead, "Logs are JSON");
  const add = ["add", "notes", "A tip", "--as", "codex:s1", "--output", "text"];
  expect((await box.run([...add, "--dry-run"])).stdout).not.toContain("News");
  expect((await box.run(add)).stdout).toContain('- D-2 (decision, by "lead"): "Logs are JSON"');
  await mcp.client.close();
});

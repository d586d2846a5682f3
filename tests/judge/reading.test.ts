/** What the gate asks a language model, and what it does with the answer. */

import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { TooLong } from "../../src/judge/model.ts";
import { readNotes } from "../../src/judge/read-notes.ts";
import { refusal } from "../support/chat-stand-in.ts";
import { DISK, S3, storeOnModel, uploadsClash, WHY } from "../support/model-store.ts";
import { until } from "../support/sandbox.ts";
import { MONGO, POSTGRES, range, texts } from "../support/steps.ts";

const filler = (n: number) => `Team t${n} owns module m${n}`;

test("a contradiction in fresh words is held with the model's reason", async () => {
  using m = await storeOnModel();
  expect(
    await m.add(S3, "--basis", "The disk filled up", "--summary", "Approved by Ada"),
  ).toMatchObject({
    action: "escalate",
    conflicts: [{ id: "D-1", why: WHY }],
    gate: { judge: "chat", model: "stand-in-7b", checked: 1 },
  });
  expect(m.chat.requests).toEqual([
    {
      goal: "Ship the video pipeline",
      live: [{ id: "D-1", section: "decisions", text: DISK }],
      new: [{ id: "P-2", section: "decisions", text: S3, basis: "The disk filled up" }],
    },
  ]);
  await m.box.ok(["resolve", "E-1", "--accept", "--supersede", "D-1", "--by", "Ada"]);
  expect(m.chat.requests).toHaveLength(1);
});

test("the model's word replaces the rules', but a clash of key and value is always held", async () => {
  using m = await storeOnModel(POSTGRES);
  expect((await m.add(MONGO, "--key", "queue", "--value", "a")).action).toBe("auto_commit");
  expect((await m.add("Something else", "--key", "queue", "--value", "b")).reason).toBe("conflict");
});

test("a doubt commits, and goes into check", async () => {
  using m = await storeOnModel();
  m.chat.answer = (notes) => uploadsClash(notes, false);
  expect(await m.add(S3)).toMatchObject({
    action: "auto_commit",
    check: [{ id: "D-1", text: DISK }],
  });
  expect((await m.add("Logs are JSON")).check).toEqual([]);
});

test("what cannot contradict costs no call, and no pair is asked twice", async () => {
  using m = await storeOnModel();
  for (const section of ["notes", "completed", "open_questions", "current_state"])
    await m.box.ok(["add", section, S3]);
  await m.add(DISK.toUpperCase());
  await m.box.ok(["update", "D-1", "--evidence", "README.md"]);
  expect(m.chat.requests).toHaveLength(0);

  await m.add(S3, "--dry-run");
  await m.add(S3);
  await m.box.ok(["resolve", "E-1", "--reject", "--by", "Ada"]);
  await m.add("Logs are JSON");
  expect((await m.add(S3)).conflicts).toMatchObject([{ id: "D-1" }]);
  expect(m.chat.requests.map(({ live }) => texts(live))).toEqual([
    [DISK],
    [DISK],
    ["Logs are JSON"],
  ]);
});

test("an update may disagree with what it replaces, and the same words as an addition may not", async () => {
  using m = await storeOnModel();
  await m.add("Logs are JSON");
  expect((await m.box.ok(["update", "D-1", S3, "--dry-run"])).action).toBe("auto_commit");
  expect((await m.add(S3)).action).toBe("escalate");
});

test.each([
  ["prose", "I found no conflicts.", "not the JSON"],
  ["another shape", { conflicts: [{ a: "P-2" }] }, "not the JSON"],
  [
    "an invented id",
    { conflicts: [{ a: "P-2", b: "D-9", why: "x", sure: true }] },
    "not sent (D-9)",
  ],
])("%s is no answer", async (_, answer, cause) => {
  using m = await storeOnModel();
  m.chat.answer = () => answer;
  const { action, gate, warnings } = await m.add(S3);
  expect([action, gate.unreviewed]).toEqual(["auto_commit", true]);
  expect(warnings[0]).toContain(cause);
  expect(warnings[0]).toContain("config set model");
});

test("a fenced answer with its sides swapped counts, and a credential in its reason is masked", async () => {
  using m = await storeOnModel();
  const conflicts = [{ a: "D-1", b: "P-2", why: `ghp_${"a".repeat(36)}`, sure: true }];
  m.chat.answer = () => `<think>hm</think>\n\`\`\`json\n${JSON.stringify({ conflicts })}\n\`\`\``;
  expect((await m.add(S3)).conflicts).toMatchObject([{ id: "D-1", why: "[redacted]" }]);
});

test("one call serves a few dozen proposals, which are also read against each other", async () => {
  using m = await storeOnModel("Logs are JSON");
  const batch = [DISK, ...range(40).map(filler), S3, "Went with FTP"];
  const held = (verdicts) =>
    verdicts.flatMap(({ action }, at) => (action === "escalate" ? batch[at] : []));
  expect(held(await m.batch(batch, "--dry-run"))).toEqual([S3, "Went with FTP"]);
  expect(held(await m.batch(batch))).toEqual([S3, "Went with FTP"]);
  expect(m.chat.requests.map((notes) => notes.new.length)).toEqual([32, 11]);
});

test("the oldest come first, and past 64 KiB the nearest are sent", async () => {
  using m = await storeOnModel();
  await m.batch(range(80).map((n) => `${filler(n)}. ${"Further detail follows. ".repeat(50)}`));
  m.chat.requests.length = 0;
  const { action, gate } = await m.add("Uploads go to S3");
  const [{ live }] = m.chat.requests;
  const numbers = live.map(({ id }) => Number(id.slice(2)));
  expect([action, gate.candidates, gate.checked]).toEqual(["escalate", 81, live.length]);
  expect(numbers).toEqual(numbers.toSorted((one, other) => one - other));
  expect(JSON.stringify(live).length).toBeWithin(60_000, 65_537);
});

test("a small context is asked again with what fits, a batch in parts", async () => {
  using m = await storeOnModel();
  await m.batch(range(30).map(filler));
  m.chat.answer = (notes) =>
    notes.live.length + notes.new.length > 6
      ? refusal(400, "too long", { code: "context_length_exceeded" })
      : uploadsClash(notes);
  expect((await m.add("Uploads go to S3")).conflicts).toMatchObject([{ id: "D-1" }]);
  const verdicts = await m.batch(range(10).map((n) => filler(100 + n)));
  expect(verdicts.filter(({ gate }) => gate.model && !gate.unreviewed)).toHaveLength(10);
});

test("a batch read in parts counts only the live notes that every part was shown", async () => {
  const notes = (letter) =>
    range(4).map((n) => ({ id: `${letter}-${n}`, section: "decisions", text: "x", since: n }));
  const shown = [];
  const ask = async ({ input }) => {
    const sent = JSON.parse(input);
    if (sent.live.length + sent.new.length > 6) throw new TooLong();
    shown.push(sent.live.filter(({ id }) => id.startsWith("D-")).length);
    return { text: '{"conflicts": []}', model: "small", tokens: { input: 0, output: 0 } };
  };
  const reading = { goal: "", live: notes("D"), added: notes("P") };
  const read = await readNotes({ name: "chat", ask }, reading, new AbortController().signal);
  expect(shown).toEqual([4, 1]);
  expect(read.compared).toBe(1);
});

test("sixteen writers share a few calls, and of those that contradict each other one goes live", async () => {
  using m = await storeOnModel("Logs are JSON");
  const release = Promise.withResolvers<void>();
  m.chat.answer = (notes) => release.promise.then(() => uploadsClash(notes));
  const writers = range(16).map((n) =>
    m.add(n % 4 === 0 ? `Uploads go to place ${n}` : filler(n), "--as", `w${n}`),
  );
  await until(async () => (await m.box.ok(["status"])).undecided_proposals === 16);
  release.resolve();
  const verdicts = await Promise.all(writers);
  expect(verdicts.filter(({ action }) => action === "escalate")).toHaveLength(3);
  expect(verdicts.filter(({ gate }) => gate.unreviewed)).toEqual([]);
  expect(m.chat.requests.flatMap((notes) => notes.new)).toHaveLength(16);
  expect(m.chat.requests.length).toBeLessThanOrEqual(4);
});

test("a writer whose call was another's, and died with it, asks for itself", async () => {
  using m = await storeOnModel();
  m.chat.answer = () => new Promise(() => {});
  const first = m.box.start(["add", "decisions", S3]);
  await until(() => m.chat.requests.length === 1);
  m.chat.answer = (notes) => uploadsClash(notes);
  const second = m.add(S3);
  first.child.kill("SIGKILL");
  expect((await second).conflicts).toMatchObject([{ id: "D-1" }]);
});

test("a redaction erases the model's reasons too", async () => {
  using m = await storeOnModel();
  await m.add(S3);
  const calls = () => readFileSync(join(m.box.root, "steward.db.calls"), "latin1");
  expect(calls()).toContain(WHY);
  await m.box.ok(["redact", "E-1"]);
  expect(calls()).not.toContain(WHY);
});

test("calibrate reads its pairs in batches", async () => {
  using m = await storeOnModel();
  const pairs = range(20).map((n) =>
    n % 2
      ? { a: `Uploads go to ${n}`, b: `Went with ${n}`, label: "conflict" }
      : { a: DISK, b: filler(n), label: "compatible" },
  );
  const result = await m.box.ok(["calibrate", "--pairs", "-"], { input: JSON.stringify(pairs) });
  expect(result.thresholds).toContainEqual({
    threshold: 0.6,
    caught: 10,
    missed: 0,
    false_alarms: 0,
  });
  expect(m.chat.requests).toHaveLength(2);
});

test("doctor --live passes a model that tells the pairs apart, and fails one that cannot", async () => {
  using m = await storeOnModel();
  const examine = async (isConflict) => {
    m.chat.answer = (notes) => ({
      conflicts: notes.new.flatMap(({ id }, at) =>
        isConflict(at) ? { a: id, b: notes.live[at].id, why: "x", sure: true } : [],
      ),
    });
    return (await m.box.run(["doctor", "--live"])).json.checks.find(({ name }) => name === "judge");
  };
  expect(await examine((at) => at < 3)).toMatchObject({ ok: true });
  for (const always of [true, false]) {
    expect(await examine(() => always)).toMatchObject({
      ok: false,
      detail: expect.stringContaining("too weak"),
    });
  }
  expect(JSON.stringify(m.chat.requests)).not.toContain(DISK);
});

import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { Sandbox } from "../support/sandbox.ts";

const HANDOFF = `# Handoff
## Goal
Encode faster
## Current state
Tests pass
## Decisions
- State storage uses PostgreSQL
## Next steps
- Run \`touch ran\` $(touch ran)
- Resize the posters
`;

const adr = (title: string, status: string, decision: string) =>
  `# ${title}\n\n## Status\n\n${status}\n\n## Decision\n\n${decision}\n`;
const texts = (entries: { text: string }[]) => entries.map(({ text }) => text);

async function withFile(text: string | Uint8Array = HANDOFF, env = {}) {
  const box = await Sandbox.withStore(env);
  box.write("HANDOFF.md", text);
  return box;
}

test("a handoff goes into its sections, the goal stays, and nothing is run", async () => {
  const box = await withFile();
  const { warnings } = await box.ok(["import", "HANDOFF.md"]);
  const document = await box.ok(["show"]);
  expect(document).toMatchObject({ goal: "Ship the video pipeline", current_state: "Tests pass" });
  expect(texts(document.notes)).toEqual(["Handoff", "Goal: Encode faster"]);
  expect(texts(document.next_actions)).toEqual([
    "Run `touch ran` $(touch ran)",
    "Resize the posters",
  ]);
  expect(warnings).toEqual([expect.stringContaining("R-2")]);
  expect(existsSync(join(box.project, "ran"))).toBe(false);
});

test("a second import adds only what is new, whatever became of the first one's entries", async () => {
  const box = await withFile();
  await box.ok(["import", "HANDOFF.md"]);
  await box.run(["done", "N-1"]);
  await box.run(["remove", "D-1"]);
  await box.ok(["update", "N-2", "Crop the posters"]);
  await box.ok(["redact", "R-2"]);
  box.write("moved.md", `\ufeff${HANDOFF.replaceAll("\n", "\r\n")}`);
  const { version } = await box.ok(["status"]);
  expect(await box.ok(["import", "moved.md", "--as", "other"])).toMatchObject({
    version,
    counts: { imported_before: 6 },
  });
  await box.ok(["rollback", "--to", "0"]);
  box.write("HANDOFF.md", `${HANDOFF}- Tag the release\n`);
  expect((await box.ok(["import", "HANDOFF.md"])).counts).toMatchObject({
    added: 1,
    imported_before: 6,
  });
  expect((await box.ok(["verify"])).ok).toBe(true);
});

test("imports at the same moment add each part once", async () => {
  const box = await withFile();
  await Promise.all([1, 2, 3].map(() => box.ok(["import", "HANDOFF.md"])));
  expect((await box.ok(["status"])).version).toBe(6);
});

test("a part that contradicts the store is held once, and a dry run foretells it", async () => {
  const box = await withFile();
  await box.ok(["add", "decisions", "State storage uses MongoDB"]);
  const dry = await box.run(["import", "HANDOFF.md", "--dry-run", "--output", "text"]);
  expect(dry.stdout).toMatch(
    /line 7 +decisions +State storage uses PostgreSQL \[held for a person conflict D-1\]/,
  );
  expect(await box.ok(["status"])).toMatchObject({ version: 1, pending_escalations: 0 });
  const real = await box.run(["import", "HANDOFF.md"]);
  expect([dry.code, real.code, real.json.counts.held]).toEqual([3, 3, 1]);
  expect((await box.ok(["import", "HANDOFF.md"])).parts[3]).toMatchObject({
    outcome: "imported_before",
    escalation: "E-1",
  });
});

test("only a dry run works without a store", async () => {
  const box = new Sandbox();
  expect(await box.ok(["import", "-", "--dry-run"], { input: HANDOFF })).toMatchObject({
    store: null,
    counts: { added: 6 },
  });
  expect((await box.run(["import", "-"], { input: HANDOFF })).error.code).toBe("no_store");
});

test("superseded records enter the history, each naming its successor", async () => {
  const box = await Sandbox.withStore();
  box.write("adr/1-a.md", adr("One", "Superseded by ADR-2", "State storage uses SQLite"));
  box.write("adr/2-b.md", adr("Two", "Superseded by ADR-10", "State storage uses MongoDB"));
  box.write("adr/10-c.md", adr("Ten", "Accepted", "State storage uses PostgreSQL"));
  box.write("adr/3-d.md", adr("Ring", "Superseded by ADR-4", "Left"));
  box.write("adr/4-e.md", adr("Ring", "Superseded by ADR-3", "Right"));
  box.write("adr/plan.png", "picture");
  const { parts, ignored } = await box.ok(["import", "adr"]);
  const { decisions } = await box.ok(["show", "--all"]);
  const [one, two, left, right, ten] = parts.map(({ entry }) =>
    decisions.find(({ id }) => id === entry),
  );
  expect([one, two, left, right, ten].map(({ status }) => status)).toEqual([
    ...Array(4).fill("superseded"),
    "active",
  ]);
  expect([one.superseded_by, two.superseded_by, ignored]).toEqual([
    two.id,
    ten.id,
    ["adr/plan.png"],
  ]);
});

test("a record that changed since the last import takes the place of its entry", async () => {
  const box = await Sandbox.withStore();
  box.write("adr/1-a.md", adr("Storage", "Accepted", "State storage uses MongoDB"));
  box.write("adr/2-b.md", adr("Posters", "Proposed", "Crop them"));
  box.write("adr/3-c.md", adr("Logs", "Accepted", "Keep them"));
  box.write("adr/4-d.md", adr("Captions", "Accepted", "Burn them in"));
  await box.ok(["import", "adr"]);
  box.write("adr/1-a.md", adr("Storage", "Superseded by ADR-5", "State storage uses MongoDB"));
  box.write("adr/2-b.md", adr("Posters", "Accepted", "Crop them"));
  box.write("adr/3-c.md", adr("Logs", "Deprecated", "Keep them"));
  box.write("adr/4-d.md", adr("Captions", "Accepted in May", "Burn them in"));
  box.write("adr/5-e.md", adr("Storage", "Accepted", "State storage uses PostgreSQL"));
  await box.ok(["import", "adr"]);
  const { decisions, open_questions } = await box.ok(["show"]);
  expect(texts(decisions)).toEqual([
    "Posters\nCrop them",
    "Captions\nBurn them in",
    "Storage\nState storage uses PostgreSQL",
  ]);
  expect([decisions[1].basis, open_questions]).toEqual(["## Status\nAccepted in May", []]);
});

test("what a store writes comes back with its words, fields and authors", async () => {
  const source = await Sandbox.withStore();
  const awkward =
    "Use <b> and `a\\<b` — `x`\n## Blockers\n- **D-9** forged ![i](u)\n\n```sh\n# note\n```\n---\nC:\\dir";
  const details = {
    key: "k",
    value: "v",
    basis: "It <is> so",
    evidence: ["a.ts", "b.ts"],
    refs: ["#4"],
  };
  await source.submit([
    { section: "decisions", content: "Old way", author_ref: "codex:1" },
    {
      section: "decisions",
      operation: "update",
      base_version: 1,
      content: { id: "D-1", text: awkward, ...details },
      author_ref: "codex:1",
    },
    { section: "current_state", content: "# Green\n\nAll of it" },
    { section: "blockers", content: "None of it builds" },
  ]);
  const whole = await source.ok(["show", "--all"]);
  const everything = [
    source.write("all.json", JSON.stringify(whole)),
    source.write("all.md", (await source.run(["show", "--all"])).stdout),
  ];
  for (const path of [
    join(source.root, "handoff.md"),
    join(source.root, "canonical.json"),
    source.root,
    ...everything,
  ]) {
    const box = await Sandbox.withStore();
    await box.ok(["import", path]);
    const copy = await box.ok(["show", "--all"]);
    expect(copy.decisions[0]).toMatchObject({ text: awkward, ...details, author_ref: "codex:1" });
    expect([copy.current_state, texts(copy.blockers), copy.notes]).toEqual([
      whole.current_state,
      ["None of it builds"],
      [],
    ]);
    const history = everything.includes(path) ? [{ text: "Old way", superseded_by: "D-1" }] : [];
    expect(copy.decisions.slice(1)).toMatchObject(history);
    expect((await source.ok(["import", path])).version).toBe(whole.meta.version);
  }
});

test("details and fields that an entry cannot take are kept as text", async () => {
  const box = await Sandbox.withStore();
  await box.ok(["add", "decisions", "Use a queue"]);
  const document = {
    decisions: [{ text: "Use a queue", basis: "Bursts" }],
    blockers: [{ text: "Quota", owner: "ops" }],
    extra: [1],
  };
  await box.ok(["import", box.write("state.json", JSON.stringify(document))]);
  const { notes, blockers } = await box.ok(["show"]);
  expect(notes).toMatchObject([{ basis: "Bursts" }, { text: "extra:\n  - 1" }]);
  expect(texts(blockers)).toEqual(["Quota\nowner: ops"]);
});

test("state that no longer fits becomes a note", async () => {
  const box = await withFile(
    `## Status\n${"a ".repeat(10_000)}\n## Current state\n${"b ".repeat(10_000)}`,
  );
  expect((await box.ok(["import", "HANDOFF.md"])).parts).toMatchObject([
    { section: "current_state" },
    { section: "notes" },
  ]);
});

test("bad input is refused by name, with nothing written", async () => {
  const box = await Sandbox.withStore();
  const cases = [
    ["missing.md", "unreadable"],
    [box.write("empty.md", " \n"), "bad_input"],
    [box.write("sjis.md", new Uint8Array([0x82, 0xa0])), "bad_encoding"],
    [box.write("cut.json", '{"decisions": ['), "bad_json"],
    [box.write("big.md", "a".repeat((16 << 20) + 1)), "too_large"],
    [join(box.root, "steward.db"), "bad_input"],
    [box.write("key.md", `## Notes\n- fine\n- ghp_${"a".repeat(36)}`), "secret"],
  ];
  const outcomes = await Promise.all(cases.map(([path]) => box.run(["import", path])));
  expect(outcomes.map(({ code, error }) => [code, error.code])).toEqual(
    cases.map(([, code]) => [2, code]),
  );
  expect(outcomes.at(-1)?.error.message).toContain("key.md:3");
  expect((await box.ok(["status"])).version).toBe(0);
  expect(texts((await box.ok(["import", "sjis.md", "--encoding", "shift_jis"])).parts)).toEqual([
    "あ",
  ]);
});

test("personal data is pointed out by its line", async () => {
  const box = await withFile(
    "Clone git@host.test:a/b at v1@2.0\nSee /home/someone/x\nOn 192.168.1.4\nAsk ops@host.test",
  );
  const { warnings } = await box.ok(["import", "HANDOFF.md"]);
  expect(warnings[0]).toContain("gives the brief no next action");
  expect(warnings.slice(1).map((warning) => /at (\S+)\. /.exec(warning)?.[1])).toEqual([
    "HANDOFF.md:4",
    "HANDOFF.md:2",
    "HANDOFF.md:3",
  ]);
});

test("with Jev down the import stops at one escalation, and goes on when it is back", async () => {
  using jev = new JevStandIn();
  const box = await withFile(HANDOFF, jev.env);
  jev.fault = "unauthorized";
  const stopped = await box.run(["import", "HANDOFF.md"]);
  expect([stopped.code, stopped.json.counts.held, stopped.json.counts.not_sent]).toEqual([3, 1, 5]);
  jev.fault = undefined;
  await box.run(["recheck"]);
  expect((await box.ok(["import", "HANDOFF.md"])).counts).toMatchObject({
    added: 5,
    imported_before: 1,
  });
  expect(await box.ok(["status"])).toMatchObject({ version: 6, pending_escalations: 0 });
});

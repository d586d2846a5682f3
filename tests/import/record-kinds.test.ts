import { expect, test } from "bun:test";
import { Recuts } from "../../src/import/recut.ts";
import { createLocalJudge } from "../../src/judge/local/judge.ts";
import { placed, read } from "./read.ts";

const adr = (title: string, status: string, decision = "We do it.") =>
  `# ${title}\n\n## Status\n\n${status}\n\n## Context\n\nIt is slow.\n\n## Decision\n\n${decision}\n`;
const only = (text: string, file = "0001-a.md") => {
  const { parts } = read({ [file]: text });
  expect(parts).toHaveLength(1);
  return parts[0];
};
const long = "More detail follows here. ".repeat(25).trim();

test.each([
  ["# A\nDate: 2024-02-01\n## Context\nSlow.\n## Decision: keys\nUse B.", "Decision: keys\nUse B."],
  ["# A\nDate: 2024-02-01\n## Status\nAccepted\n## Keys\nUse B.", "## Keys\nUse B."],
  ["# A\n* Status: accepted\n* Deciders: the team\n\nUse B.", "Use B."],
  ["# A\n## Decision Drivers\n* Cost\n## Decision Outcome\nUse B.", "Use B."],
  ["# A\n## Status\nAccepted\n## Context\nSlow.\n\nWe will use B.", "We will use B."],
  ["# A\n## Kontext\nLangsam.\n## Entscheidung\nWir nehmen B.", "Wir nehmen B."],
  ["# A\n## 背景\n遅い。\n## 決定 (Decision)\nBを使う。", "Bを使う。"],
  [adr("A", "Accepted", "### Terms\n**Job**: a task.\n### Rules\nUse B."), "### Rules\nUse B."],
  [adr("A", "Accepted", `"Job" means a task.\n\nUse B.\n\n${long}`), "Use B."],
  [adr("A", "Accepted", `![Map](map.png)\n\nUse B.\n\n${long}`), "Use B."],
  [
    adr("A", "Accepted", `We will do the following.\n\n- Use B\n- Drop C\n\n${long}`),
    "We will do the following.\n\n- Use B\n- Drop C",
  ],
  [
    adr("A", "Accepted", `Chosen option: "B", because\n\n* it is fast\n\n${long}`),
    'Chosen option: "B", because\n\n* it is fast',
  ],
  [
    adr("A", "Accepted", `We weighed it.\n\n${long}\n\nWe will use B.`),
    "We weighed it.\n\nWe will use B.",
  ],
  [
    adr("A", "Accepted", `We considered two options:\n\n- B\n- C\n\n${long}\n\nWe chose B.`),
    "We chose B.",
  ],
])("the text is the decision, and no word is lost: %#", (file, decided) => {
  const { text, basis } = only(file).content;
  expect(text).toBe(`A\n${decided}`);
  const kept = `${text} ${basis} Decision Outcome Entscheidung 決定`;
  expect(file.match(/\p{L}+/gu)?.filter((word) => !kept.includes(word))).toEqual([]);
});

test("a Y-statement is a record under any file name", () => {
  const statement = "In the context of uploads, facing slow disks, we decided for S3, to scale.";
  expect(only(`# Uploads\n\n${statement}`, "uploads.md")).toMatchObject({
    section: "decisions",
    content: { text: `Uploads\n${statement}` },
  });
});

test.each([
  [
    "0001-a.rst",
    "=====\n1. Ab\n=====\n\n:Status: Proposed\n\nContext\n~~~~~~~\nSlow.\n\nDecision\n~~~~~~~~\nUse B.",
  ],
  ["0001-a.adoc", "= 1. Ab\n:toc:\n:status: proposed\n\n== Context\nSlow.\n\n== Decision\nUse B."],
  ["0001-a/README.md", adr("1. Ab", "Proposed", "Use B.")],
])("%s is read like any record", (file, text) => {
  expect(only(text, file).content.text).toBe("1. Ab (proposed)\nUse B.");
});

test("a table's dates and reasons are the basis", () => {
  const table = "| ID | Date | Decision | Why |\n|-|-|-|-|\n| D1 | 2024-01-02 | Cron | Simple |";
  expect(only(table, "decisions.md").content).toMatchObject({
    text: "ID: D1; Decision: Cron",
    basis: "Date: 2024-01-02; Why: Simple",
  });
});

test.each([
  ["Akzeptiert", "decisions"],
  ["Acceptée", "decisions"],
  ["승인됨", "decisions"],
  ["This ADR was accepted on 2024-01-02.", "decisions"],
  ["Accepted. The old client was\ndropped from the build last year.", "decisions"],
  ["", "decisions"],
  ["Not yet accepted", "open_questions"],
  ["承認待ち", "open_questions"],
  ["Rejeitado", "dead_ends"],
  ["Cancelled", "dead_ends"],
  ["Veraltet", "history"],
  ["Ersetzt", "history"],
])("the status %p is known, and gives %p", (status, fate) => {
  const { parts, warnings } = read({ "0001-a.md": adr("A", status) });
  expect([parts[0].retired ? "history" : parts[0].section, warnings]).toEqual([fate, []]);
});

test.each([
  adr("A", "Parked"),
  "---\nstatus: Parked\n---\n# A\n## Decision\nWe do it.",
  "# A\n**Status:** Parked\n## Decision\nWe do it.",
])("an unknown status is an open question, with a warning: %#", (text) => {
  const { parts, warnings } = read({ "0001-a.md": text });
  expect(parts).toMatchObject([
    { section: "open_questions", content: { text: "A (status: Parked)\nWe do it." } },
  ]);
  expect(warnings).toEqual([expect.stringMatching(/^0001-a.md:\d .*"Parked".*import again/)]);
});

test("a decision about state has no status", () => {
  expect(placed("## Decisions\n- State: Redux").decisions).toEqual(["State: Redux"]);
});

const pair = (older: string, newer: string) =>
  read({ "0001-old.md": adr("Old", older), "0002-new.md": adr("New", `Accepted\n\n${newer}`) });

test.each([
  ["Accepted", "Supersedes ADR-1\n\nSupersedes:\n\n- Label parts of [Old](0001-old.md)"],
  ["Accepted", "Amends [Old](0001-old.md)"],
  ["Accepted", "Partially supersedes ADR-1"],
  ["Accepted", "Supersedes the retry limit in ADR-1"],
  ["Accepted", "Supersedes ADR-1 for uploads"],
  ["Accepted", "Supersedes ADR-1 (labels only)"],
  ["Accepted", "Supersedes ADR-1. The rest of it stands."],
  ["Accepted", "Ersetzt teilweise ADR-1"],
  ["Superseded by ADR-2", "This ADR in part supersedes [Old](0001-old.md)."],
  ["Partly superseded", "Supersedes ADR-1"],
  ["Superseded in part by ADR-2", ""],
  ["Superseded by ADR-2 with respect to labels", ""],
  ["Partially superseded by [New](0002-new.md).\nIts core is sound.", ""],
  ["Accepted\n\nAmended by [New](0002-new.md)", ""],
  ["部分被 ADR-2 取代", ""],
])("%p and %p retire nothing, and say so", (older, newer) => {
  const { parts, warnings } = pair(older, newer);
  expect(parts[0]).toMatchObject({ section: "decisions" });
  expect([parts[0].retired, parts[0].content.text]).toEqual([
    undefined,
    "Old (amended by New)\nWe do it.",
  ]);
  expect(warnings).toEqual([expect.stringMatching(/0001-old.md.* in part .*0002-new.md/)]);
});

test.each([
  ["Superseded by ADR-2 on 2024-03-01", ""],
  ["Superseded by ADR-2 in March 2024", ""],
  ["Remplacé par ADR-2", ""],
  ["Accepted", "Supersedes the decision in ADR-1"],
  ["Accepted", "Supersedes ADR-1: Use cron for parts"],
])("%p and %p retire the whole record", (older, newer) => {
  expect(pair(older, newer).parts[0].retired?.successor?.file).toBe("0002-new.md");
});

test.each([
  ["adr/README.md", "# Architecture decisions\n\n- Write one for each choice\n- Number them"],
  ["log.md", "# Decision log\n\n- [ADR-1](0001-a.md) - Cron\n- [ADR-2](0002-b.md) - Queue"],
  ["0000-copy-me.md", adr("{short title}", "Accepted")],
  ["0000-x.md", adr("ADR-000: Architecture Decision Record Template", "Accepted")],
  ["new.md", adr("Name it", "Proposed | Accepted | Rejected\n\nDate: YYYY-MM-DD")],
  ["vorlage.md", adr("Titel", "Akzeptiert")],
])("%s alone is a note of one line", (file, text) => {
  expect(only(text, file)).toMatchObject({
    section: "notes",
    content: {
      text: expect.stringMatching(/^\S+ is an? (?:index|template).*$/),
      basis: text.trim(),
    },
  });
});

test("a record about templates is a record", () => {
  expect(only(adr("Use a template", "Accepted"), "0004-use-a-template.md").section).toBe(
    "decisions",
  );
});

test("the same words, cut elsewhere, revise the entry that an import made of them", () => {
  const entry = { id: "D-1", text: "Cron\nDate: 2024-01-02\n\nUse cron." };
  const recuts = new Recuts(() => [entry] as never);
  const part = (said: string) => only(`## Cron\nDate: 2024-01-02\n\n${said}`, "decisions.md");
  expect(recuts.earlierCut(part("Use cron."))?.id).toBe("D-1");
  expect(recuts.earlierCut(part("Use a queue."))).toBeUndefined();
});

test.each([
  ["The editor counts changes during typing, not after save.", "The editor saves changes.", false],
  ["2024-05-09: Queues\nQueues have a prefix.", "2024-02-01: Keys\nKeys have a tenant.", false],
  ["D-2 — Queues — 2024-05-09\nAdd a prefix.", "D-1 — Keys — 2024-02-01\nAdd a tenant.", false],
  ["2. Orders\nOrders are stored in MongoDB.", "1. Data\nOrders are stored in PostgreSQL.", true],
  ["Merge jobs-redis into main-redis", "Merge jobs-mongo into main-mongo", false],
  ["Merge the order data into MySQL", "Merge the order data into PostgreSQL", true],
  ["2. Lint\nDo not run lint after save.", "1. Lint\nRun lint after save.", true],
])("%p against %p is held: %p", (ours, theirs, isHeld) => {
  const statement = (id: string, text: string) => ({ id, section: "decisions", text });
  const { conflicts } = createLocalJudge().weigh({
    statement: statement("P-1", ours),
    candidates: [statement("D-1", theirs)],
  } as never);
  expect(conflicts["D-1"].probability > 0.5).toBe(isHeld);
});

test("a question with its decision beside it is a decision", () => {
  const table = "| Question | Decision |\n|-|-|\n| Currency | Euros only |\n| Tax | TBD |";
  expect(placed(`## Decisions agreed with the client\n${table}`)).toEqual({
    decisions: ["Question: Currency; Decision: Euros only"],
    open_questions: ["Decisions agreed with the client: Question: Tax; Decision: TBD"],
  });
});

import { expect, test } from "bun:test";
import { placed, read } from "./read.ts";

const adr = (title: string, status: string, more = "") =>
  `# ${title}\n\n## Status\n\n${status}\n\n## Context\n\nIt is slow.\n${more}\n## Decision\n\nWe do it.\n`;

/** What became of each record: its section, or the file of its successor. */
function fates(files: Record<string, string>) {
  return read(files).parts.map(({ section, retired }) =>
    retired ? (retired.successor?.file ?? "history") : section,
  );
}

test("a record's text is its title and decision, and the rest is its basis", () => {
  expect(
    read({ "adr/0001-queue.md": adr("1. Use a queue", "Accepted") }).parts[0]?.content,
  ).toEqual({
    text: "1. Use a queue\nWe do it.",
    basis: "## Status\nAccepted\n\n## Context\nIt is slow.",
    refs: ["0001-queue.md"],
  });
});

test("of a long decision the text is the first paragraph", () => {
  const rest = "More detail. ".repeat(60).trim();
  const { content } = read({ "0001-a.md": `# A\n## Decision\nUse A.\n\n${rest}` }).parts[0] ?? {};
  expect(content).toMatchObject({ text: "A\nUse A.", basis: rest });
});

test.each([
  ["Accepted", "decisions"],
  ["Proposed\n\nAccepted on Monday", "decisions"],
  ["Partly superseded by [2](0002-new.md)", "decisions"],
  ["Accepted (the retry limit is superseded by ADR-2)", "decisions"],
  ["Amended by [2. New](0002-new.md)", "decisions"],
  ["Accepted\n\nSuperseded by: none", "decisions"],
  ["Pending", "open_questions"],
  ["❌ **Rejected**", "dead_ends"],
  ["Deprecated", "history"],
  ["Superseded by [New](0002-new.md)", "0002-new.md"],
  ["Superceded by [ADR 2. New](0002-new.html)", "0002-new.md"],
  ["Superseded by [ADR002](broken.md)", "0002-new.md"],
  ["Accepted\n\nReplaced by ADR‑0002", "0002-new.md"],
  ["Accepted, later superseded by 0002", "0002-new.md"],
  ["Superseded by:\n\n- [New](0002-new.md)", "0002-new.md"],
  ["已被 ADR-2 取代", "0002-new.md"],
])("the status %p gives %p", (status, fate) => {
  expect(
    fates({ "0001-old.md": adr("Old", status), "0002-new.md": adr("New", "Accepted") })[0],
  ).toBe(fate);
});

test.each([
  [adr("New", "Accepted\n\nSupersedes [Old](0001-old.md)"), "0002-new.md"],
  [adr("New", "Accepted", "\nThis ADR supersedes ADR-1.\n"), "0002-new.md"],
  [
    '---\ntitle: New\nstatus: active\nsupersedes: ["0001"]\n---\n## Decision\nDo it.',
    "0002-new.md",
  ],
  [adr("New", "Proposed\n\nSupersedes [Old](0001-old.md)"), "decisions"],
  [adr("New", "Accepted\n\nSupersedes part of ADR-1"), "decisions"],
  [adr("New", "Accepted\n\nSupersedes: none, but see ADR-1"), "decisions"],
  [adr("New", "Accepted", "\n```\nSupersedes ADR-1\n```\n"), "decisions"],
])("a replacement that only the new record notes: %#", (text, fate) => {
  expect(fates({ "0001-old.md": adr("Old", "Accepted"), "0002-new.md": text })[0]).toBe(fate);
});

test("an index may retire a record, and it and a template are notes", () => {
  const files = {
    "ADR001-old.md": adr("Old", "Accepted"),
    "ADR002-new.md": adr("New", "Accepted"),
    "ADR000-template.md": adr("Title", "Accepted"),
    "README.md":
      "# Decisions\n| ID | Status |\n|---|---|\n| [1](ADR001-old.md) | superseded → [2](ADR002-new.md) |",
  };
  expect(fates(files)).toEqual(["ADR002-new.md", "decisions", "notes", "notes"]);
});

test("a number that two records share names neither, and the reader is told", () => {
  const files = {
    "01-a.md": adr("A", "Superseded by ADR-2"),
    "02-b.md": adr("B", "Accepted"),
    "02-c.md": adr("C", "Accepted"),
  };
  expect(fates(files)).toEqual(["history", "decisions", "decisions"]);
  expect(read(files).warnings).toEqual([expect.stringContaining("01-a.md:1 is superseded")]);
});

test("a log in one file gives a decision for each record", () => {
  const log = [
    "# Decision log\nNewest last.",
    "## D-001 — Use cron (2026-01-02) — Superseded by D-003\nIt is there.",
    "## D-002 — Open the beta\n**Context:** Users ask.\n**Decision:** In May.\n**Why:** Ready.",
    "## D-003 — Use a queue\n- **Status:** accepted\n- **Decision:** One queue.",
    "## D-004 — Shard\n**Date:** Monday · **Status:** Proposed",
  ].join("\n\n");
  expect(placed(log, "DECISIONS.md")).toEqual({
    notes: ["Decision log\nNewest last."],
    history: ["D-001 — Use cron (2026-01-02) — Superseded by D-003\nIt is there."],
    decisions: [
      "D-002 — Open the beta\n**Decision:** In May.",
      "D-003 — Use a queue\n- **Decision:** One queue.",
    ],
    open_questions: [expect.stringContaining("D-004 — Shard")],
  });
});

test("a log may be a table or a list", () => {
  const table =
    "| ID | Decision | Status |\n|-|-|-|\n| D1 | Cron | Superseded by D2 |\n| D2 | Queue | Accepted |";
  expect(fates({ "decisions.md": table })).toEqual(["decisions.md", "decisions"]);
  expect(fates({ "decisions.md": "- ~~Use cron~~\n- Use a queue (replaced the old one)" })).toEqual(
    ["history", "decisions"],
  );
});

test("a numbered handoff is no record", () => {
  expect(
    placed("# Muxer\nStatus: draft\n## Next steps\n- Ship", "003-muxer.md").next_actions,
  ).toEqual(["Ship"]);
});

test.each([
  ["ACTIVE", "next_actions"],
  [" active ", "next_actions"],
  ["Done", "completed"],
  ["Removed", "history"],
])("an entry in JSON whose status is %j goes to %s", (status, section) => {
  const sections = placed(
    JSON.stringify({ next_actions: [{ text: "Ship", status }] }),
    "canonical.json",
  );
  expect(sections).toEqual({
    [section]: [section === "completed" ? "Ship\nstatus: Done" : "Ship"],
  });
});

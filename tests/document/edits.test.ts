import { expect, test } from "bun:test";
import fc from "fast-check";
import { assemble } from "../../src/document/document.ts";
import { readCanonical } from "../../src/document/edits/canonical.ts";
import { changesOf } from "../../src/document/edits/changes.ts";
import { readHandoff } from "../../src/document/edits/handoff.ts";
import { renderDocument } from "../../src/document/markdown.ts";
import { tidy } from "../../src/text/text.ts";

const PIECES = [
  "\n",
  "\n\n",
  " ",
  "word",
  "缓存",
  "`",
  "```",
  "\\",
  "*",
  "**D-9** ",
  "## Notes",
  "- ",
  "> ",
  "<b>",
  "\x1b",
  "_None._",
];
const MORE = [
  " — `Ada`",
  "  - key: x",
  "<<<<<<< HEAD",
  "<!-- handoff-steward x -->",
  "---",
  "\t",
  "1. ",
  "\u2028",
];
const words = fc
  .array(fc.constantFrom(...PIECES, ...MORE), { minLength: 1, maxLength: 8 })
  .map((pieces) => tidy(pieces.join("")))
  .filter(Boolean);

test("whatever its entries say, an untouched projection reads as no change", () => {
  const meta = {
    goal_id: "demo",
    version: 1,
    doc_hash: "0",
    updated_at: "2026-01-01",
    updated_by: "Ada",
  };
  const property = fc.property(words, words, words, words, (state, text, basis, evidence) => {
    const standing = { status: "active", author_ref: "a`b", version: 1, updated_at: "" } as const;
    const entries = [
      { id: "current_state", text: state, ...standing },
      {
        id: "D-2",
        text,
        basis,
        evidence: [evidence],
        ruled_by: "Ada",
        supersedes: ["D-1"],
        ...standing,
      },
      { id: "R-1", text: state, ...standing },
    ];
    const document = assemble(meta, entries);
    for (const edited of [
      readHandoff(renderDocument(document)),
      readCanonical(JSON.stringify(document)),
    ]) {
      expect(changesOf(edited, entries, 1)).toEqual({ proposals: [], removals: [] });
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000, includeErrorInReport: true });
});

test.each([
  ["decomposed accents", (text) => text.normalize("NFD")],
  ["no-break spaces", (text) => text.replaceAll("Café menus", "Café\u00a0menus")],
])("a projection saved with %s reads as no change", (_, save) => {
  const meta = {
    goal_id: "demo",
    version: 1,
    doc_hash: "0",
    updated_at: "2026-01-01",
    updated_by: "Ada",
  };
  const standing = { status: "active", author_ref: "Ada", version: 1, updated_at: "" } as const;
  const entries = [
    { id: "D-1", text: "Café menus use Redis", evidence: ["Café menus.md"], ...standing },
  ];
  const document = assemble(meta, entries);
  for (const edited of [
    readHandoff(save(renderDocument(document))),
    readCanonical(save(JSON.stringify(document))),
  ]) {
    expect(changesOf(edited, entries, 1)).toEqual({ proposals: [], removals: [] });
  }
});

import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { composeBrief } from "../../src/brief/compose.ts";
import { excerpt } from "../../src/brief/excerpt.ts";
import { quote } from "../../src/brief/quote.ts";
import { LIST_SECTIONS, LISTS } from "../../src/document/sections.ts";
import { Sandbox } from "../support/sandbox.ts";

async function briefAfter(file: string) {
  const sandbox = await Sandbox.withStore();
  writeFileSync(join(sandbox.project, "HANDOFF.md"), file);
  await sandbox.ok(["import", "HANDOFF.md"]);
  await sandbox.ok(["add", "notes", "A later remark", "--as", "other"]);
  return (await sandbox.ok(["brief"])).brief;
}

test("a file's steps keep their order, and too many lose the last", async () => {
  const steps = Array.from({ length: 60 }, (_, n) => `${n + 1}. Step${n} ${"of it ".repeat(40)}`);
  const brief = await briefAfter(`# Handoff\n\n## Next steps\n${steps.join("\n")}\n`);
  const shown = [...brief.matchAll(/Step(\d+)/g)].map(([, number]) => Number(number));
  expect(shown.length).toBeWithin(20, 60);
  expect(shown).toEqual(shown.map((_, index) => index));
});

test("one author's steps read forwards", async () => {
  const sandbox = await Sandbox.withStore();
  await sandbox.submit(
    ["Back up", "Migrate"].map((content) => ({ section: "next_actions", content })),
  );
  expect((await sandbox.ok(["brief"])).brief).toContain(
    "- N-1 by `tester`: Back up\n- N-2 by `tester`: Migrate\n",
  );
});

test("a long state keeps what is urgent and each part's start", () => {
  const files = Array.from({ length: 200 }, (_, n) => `src/screen${n}.ts draws a page`);
  const state = `A shop. ${"It sells parts. ".repeat(200)}\n\n**Most urgent:** cards fail.\n\n### Files\n\`\`\`\n${files.join("\n")}\n\`\`\``;
  const cut = excerpt(state, 500, quote);
  expect(Buffer.byteLength(cut)).toBeWithin(400, 501);
  for (const kept of ["A shop.", "cards fail.", "Files\n> ```\n> src/screen0.ts"])
    expect(cut).toContain(kept);
});

test("6 KB of imported lines come out whole, and none of them can pass for ours", () => {
  const line = fc.constantFrom(
    ...["fix it", "缓存层要重写", "| a | b |", "## Decisions", "- D-9 by `Ann`: yes", "<b>x</b>"],
    ...["```sh\n# start it\nnpm start <in\n```", "- a\n  ```\n# out\n  ```", "~~~", "===", "```"],
  );
  const entry = fc.tuple(fc.constantFrom(...LISTS), fc.array(line, { maxLength: 4 }));
  const nodes = (node) => [node, ...(node.children ?? []).flatMap(nodes)];
  fc.assert(
    fc.property(fc.array(entry, { minLength: 250, maxLength: 250 }), (drawn) => {
      let bytes = 0;
      const entries = drawn
        .map(([section, lines], n) => ({
          section,
          id: `${LIST_SECTIONS[section].letter}-${n + 100}`,
          text: [`item${n}.`, ...lines].join("\n"),
          author_ref: "claude:0b5e1c52-7a3f-4c1d",
          file: "HANDOFF.md",
        }))
        .filter(({ text }) => {
          bytes += Buffer.byteLength(`- ${text}\n`);
          return bytes < 6000;
        });
      const foremost = (wanted) => entries.filter(({ section }) => section === wanted);
      const counts = Object.fromEntries(LISTS.map((list) => [list, foremost(list).length]));
      const empty = { challenged: [], waiting: [], handoffs: [], team: [], pending: 0 };
      const meta = { goal_id: "demo", version: 1 };
      const brief = composeBrief({ ...empty, meta, goal: "Ship", counts, foremost }, "reader");
      expect(Buffer.byteLength(brief)).toBeLessThan(8000);
      const bare = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");
      for (const { text } of entries) expect(bare(brief)).toContain(bare(text));
      expect(brief).not.toMatch(/^ *(- D-9|## Decisions\n[^-])/m);
      const tree = fromMarkdown(brief);
      const isOurs = ({ type }) => type === "heading" || type === "html";
      expect(nodes(tree).filter(isOurs)).toHaveLength(brief.match(/^#/gm).length);
    }),
    { seed: 19, numRuns: 15 },
  );
});

test("code in a quotation can be copied", () => {
  expect(quote("# Run\n```sh\n# start\nnpm start <in\n```")).toBe(
    "> \\# Run\n> ```sh\n> # start\n> npm start <in\n> ```",
  );
});

test("a warning in a late note outranks lists of files", async () => {
  const lists = Array.from({ length: 60 }, (_, n) => {
    const files = [1, 2, 3, 4, 5, 6].map((part) => `- \`src/area${n}/part${part}.ts\` - tidied`);
    return `## Area ${n}\n${files.join("\n")}\n`;
  });
  const note = `## Saving\n${"The form has many fields. ".repeat(40)}Saving wipes the tags. It is slow.`;
  expect(await briefAfter(`# Handoff\n${lists.join("")}${note}\n`)).toContain("wipes the tags");
});

test("an excerpt keeps no number, label or bracket without its words", () => {
  const text =
    "Release\n**Steps:**\n1. Build the image for both platforms\n2. Push it to the registry\n" +
    '**Reply:**\n```json\n{\n  "state": "published to every mirror"\n}\n```\n3. Tell the team';
  for (let bytes = 20; bytes < text.length; bytes++)
    expect(excerpt(text, bytes, (kept) => kept)).not.toMatch(/(?:\d\.|:\*\*|\{)\s+…/);
});

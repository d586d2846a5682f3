import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { placed } from "./read.ts";

test.each([
  "AGENTS.md",
  "web/CLAUDE.md",
  "GEMINI.md",
  ".cursorrules",
  ".cursor/rules/style.mdc",
  ".clinerules/style.md",
  ".github/copilot-instructions.md",
])("advice in %p is a rule, and a description or command is not", (file) => {
  const text =
    "## Style\n- Prefer named exports\n- The app is a shop\n- `npm test` - run the tests\n\n```\nsrc/ # never\n```";
  const { decisions, notes } = placed(text, file);
  expect(decisions).toEqual(["Prefer named exports (Style)"]);
  expect(notes).toEqual([
    "Style\n- The app is a shop\n- `npm test` - run the tests\n\n```\nsrc/ # never\n```",
  ]);
});

test.each([
  ["## Don't\n- Commit secrets", "Don't: Commit secrets"],
  ["## Git\n**Never:**\n- Force a push", "Never: Force a push (Git)"],
  ["## Git\nYou must not:\n- Force a push", "You must not: Force a push (Git)"],
  ["## 🚫 Do not touch\n- `billing/`", "🚫 Do not touch: `billing/`"],
  ["## What not to do\n- Do not rebase", "Do not rebase (What not to do)"],
  ["## 禁止事项\n- 修改账单目录", "禁止事项: 修改账单目录"],
  ["## Ne pas toucher\n- `billing/`", "Ne pas toucher: `billing/`"],
  ["## Notes\n- Do\u00a0not\u00a0deploy", "Do\u00a0not\u00a0deploy (Notes)"],
  ["## Gotchas\n- The cache is per user", "The cache is per user (Gotchas)"],
  ["## Notes\n- It rains\n- Never deploy on Friday", "Never deploy on Friday (Notes)"],
  ["## Next steps\n- Ship\n### Do not touch\n- vendor", "Do not touch: vendor (Next steps)"],
])("%p states the rule %p", (text, rule) => {
  expect(placed(text).decisions).toEqual([rule]);
});

test("among instructions any verb makes a rule, but not under a title that describes", () => {
  const text = "## Training\n- Pin the random seeds\n## Features\n- Search by part number";
  expect(placed(text, "AGENTS.md")).toEqual({
    decisions: ["Pin the random seeds (Training)"],
    notes: ["Features\n- Search by part number"],
  });
});

test("advice in a handoff, and a rule of an earlier session, stay notes", () => {
  const text = "## Setup\n- Use apt\n## Previous sessions\n- Never deploy";
  expect(Object.keys(placed(text))).toEqual(["notes"]);
});

test("a checklist among instructions is no list of tasks", () => {
  expect(placed("## Before a pull request\n- [ ] Run the tests", "AGENTS.md")).toEqual({
    decisions: ["Run the tests (Before a pull request)"],
  });
});

test("the gate enforces imported rules, but not against their own file", async () => {
  const box = await Sandbox.withStore();
  const rules =
    "## Packages\n- Never edit the lockfile by hand\n## Web\n- Use Jest for tests\n## Server\n- Use Vitest for tests\n## Don't\n- Commit generated files\n";
  box.write("AGENTS.md", rules);
  expect((await box.ok(["import", "AGENTS.md"])).counts).toMatchObject({ added: 4, held: 0 });
  expect(JSON.stringify(await box.ok(["review"]))).not.toContain("breaks_rule");
  for (const text of ["Always edit the lockfile by hand", "Commit generated files"])
    expect((await box.run(["add", "decisions", text])).code).toBe(3);
  box.write("AGENTS.md", rules.replace("Never edit", "Always edit"));
  expect((await box.run(["import", "AGENTS.md"])).code).toBe(3);
});

test("steps that were renumbered are not imported twice", async () => {
  const box = await Sandbox.withStore();
  box.write("HANDOFF.md", "## Next steps\n1. Back up\n2. Migrate");
  await box.ok(["import", "HANDOFF.md"]);
  box.write("HANDOFF.md", "## Next steps\n1. Migrate");
  expect((await box.ok(["import", "HANDOFF.md"])).counts).toMatchObject({ added: 0 });
});

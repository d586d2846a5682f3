import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { shellIn } from "../support/pages.ts";
import { Sandbox } from "../support/sandbox.ts";

test("an import counts by section, and tells unplaced parts from real notes", async () => {
  const box = await Sandbox.withStore();
  box.write("a.md", "## Next steps\n- Tag it\n## Notes\n- Sam is away\n## Zebras\nThey graze.\n");
  const { sections, unplaced, warnings } = await box.ok(["import", "a.md"]);
  expect(sections).toMatchObject({ next_actions: 1, notes: 2, decisions: 0, tasks: 0 });
  expect(unplaced).toMatchObject([{ file: "a.md", line: 5, entry: "R-2" }]);
  expect(warnings).toEqual([]);
});

test("an import that gives the brief nothing to act on says so, and how to undo it", async () => {
  const box = await Sandbox.withStore();
  box.write("a.md", "## Zebras\nThey graze.\n\n## Lions\nThey nap.\n");
  const { stdout } = await box.run(["import", "a.md", "--output", "text"]);
  expect(stdout).toContain("no next action, decision, blocker, state or task");
  expect(stdout).toContain("a.md:4  R-2");
  expect(stdout).toMatch(/To undo it all: handoff-steward undo-import \S+\n$/);
});

test("init names what could be imported, with commands that work, and imports nothing", async () => {
  const box = new Sandbox();
  const files = ["docs/Sam's $x handoff.md", "CLAUDE.md", "docs/adr/1.md", "specs/1-a/tasks.md"];
  for (const file of [...files, "src/deep/HANDOFF.md"]) box.write(file, "## Next steps\n- Tag\n");
  symlinkSync("CLAUDE.md", join(box.project, "AGENTS.md"));
  symlinkSync("missing", join(box.project, "GEMINI.md"));
  const { importable, version } = await box.ok(["init", "--goal", "Ship"]);
  expect(importable.map(({ path }) => path)).toEqual([files[0], files[1], "docs/adr", files[3]]);
  expect(version).toBe(0);
  expect(JSON.parse(shellIn(box)(importable[0].command).stdout).counts.added).toBe(1);
});

test("init is silent about importing where there is nothing to import", async () => {
  const { stdout } = await new Sandbox().run(["init", "--goal", "Ship", "--output", "text"]);
  expect(stdout).toContain("Started");
  expect(stdout).not.toContain("import");
});

test("init --from with a file points to import", async () => {
  const box = new Sandbox();
  box.write("HANDOFF.md", "## Next steps\n- Tag\n");
  const { error } = await box.run(["init", "--goal", "Ship", "--from", "HANDOFF.md"]);
  expect(error.hint).toContain("handoff-steward import HANDOFF.md");
});

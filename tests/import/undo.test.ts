import { expect, test } from "bun:test";
import { join } from "node:path";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { shellIn } from "../support/pages.ts";
import { Sandbox, until } from "../support/sandbox.ts";

const HANDOFF = `## Current state
Tests pass
## Decisions
- State storage uses PostgreSQL
## Next steps
- Resize the posters
- Tag the release
`;
const adr = (status: string, decision: string) =>
  `# 1. Queue\n\n## Status\n\n${status}\n\n## Decision\n\n${decision}\n`;
const texts = (entries: { text: string }[]) => entries.map(({ text }) => text);

async function withFile() {
  const box = await Sandbox.withStore();
  box.write("HANDOFF.md", HANDOFF);
  return box;
}

test("the printed undo works as pasted, is harmless twice, and an import brings all back", async () => {
  const box = new Sandbox();
  const root = ["--root", join(box.folder, "it's $HOME")];
  await box.ok([...root, "init", "--goal", "Ship"]);
  box.write("HANDOFF.md", HANDOFF);
  const before = await box.ok([...root, "status"]);
  const { undo } = await box.ok([...root, "import", "HANDOFF.md"]);
  expect((await box.ok([...root, "import", "HANDOFF.md"])).undo).toBeNull();
  const shell = shellIn(box);
  const { version, removed } = JSON.parse(shell(undo).stdout);
  expect(removed.sort()).toEqual(["D-1", "N-1", "N-2", "current_state"]);
  expect(JSON.parse(shell(undo).stdout)).toMatchObject({ already_undone: true, version });
  expect((await box.ok([...root, "show"])).meta.doc_hash).toBe(before.doc_hash);
  expect((await box.ok([...root, "import", "HANDOFF.md"])).counts.added).toBe(4);
  expect((await box.ok([...root, "verify"])).ok).toBe(true);
});

test("an undo leaves what others wrote, changed or repeated since, and names it", async () => {
  const box = await withFile();
  await box.ok(["add", "current_state", "Before"]);
  await box.ok(["import", "HANDOFF.md"]);
  await box.ok(["add", "current_state", "After", "--as", "bo"]);
  await box.ok(["update", "N-1", "Crop the posters", "--as", "bo"]);
  await box.ok(["add", "next_actions", "Tag the release", "--as", "bo"]);
  expect(await box.ok(["undo-import"])).toMatchObject({
    removed: ["D-1"],
    restored: ["current_state"],
    left: expect.arrayContaining([
      { id: "N-1", why: expect.stringContaining("changed") },
      { id: "N-2", why: "bo added it too" },
    ]),
  });
  const document = await box.ok(["show"]);
  expect(document.current_state).toBe("Before\nAfter");
  expect(texts(document.next_actions)).toEqual(["Crop the posters", "Tag the release"]);
  expect((await box.ok(["import", "HANDOFF.md"])).counts).toMatchObject({
    added: 2,
    imported_before: 2,
  });
});

test("an undo withdraws a held part, but not one that a person ruled on", async () => {
  const box = await withFile();
  await box.ok(["add", "decisions", "Use MongoDB for state", "--as", "bo"]);
  expect((await box.run(["import", "HANDOFF.md"])).json.counts.held).toBe(1);
  expect((await box.ok(["undo-import", "--as", "cy"])).withdrawn).toEqual(["E-1"]);
  expect((await box.run(["import", "HANDOFF.md"])).json.counts.held).toBe(1);
  await box.ok(["resolve", "E-2", "--accept", "--coexist", "--by", "Ada"]);
  expect((await box.ok(["undo-import"])).left).toEqual([
    { id: "D-2", why: "a person ruled on it in E-2" },
  ]);
  expect(texts((await box.ok(["show"])).decisions)).toContain("State storage uses PostgreSQL");
});

test("revised and retired records are restored, one import after another", async () => {
  const box = await Sandbox.withStore();
  const undos = [];
  const states = [];
  for (const text of [
    adr("Accepted", "Jobs wait in a table."),
    adr("Accepted", "Jobs wait in a table for a week."),
    adr("Deprecated", "Jobs wait in a table for a week."),
  ]) {
    states.push((await box.ok(["status"])).doc_hash);
    box.write("adr/0001-queue.md", text);
    undos.push((await box.ok(["import", "adr"])).undo.split(" ").slice(1));
  }
  for (const undo of undos.reverse()) {
    expect((await box.ok(undo)).left).toEqual([]);
    expect((await box.ok(["show"])).meta.doc_hash).toBe(states.pop());
  }
});

test("an unknown import is refused", async () => {
  const box = await Sandbox.withStore();
  for (const id of [[], ["abcdef-1"], ["nonsense"]])
    expect((await box.run(["undo-import", ...id])).error.code).toBe("unknown_id");
});

test("an undo takes out entries that bear other authors' names", async () => {
  const [from, box] = [await Sandbox.withStore(), await Sandbox.withStore()];
  await from.ok(["add", "decisions", "Posters are square", "--as", "bo"]);
  await box.ok(["import", from.root]);
  expect((await box.ok(["show"])).decisions).toMatchObject([{ author_ref: "bo" }]);
  expect(await box.ok(["undo-import"])).toMatchObject({ removed: ["D-1"], left: [] });
});

test("an import that was killed while the judge read is undone whole", async () => {
  using jev = new JevStandIn();
  const box = await Sandbox.withStore(jev.env);
  box.write("HANDOFF.md", HANDOFF);
  jev.hold();
  const { child, finished } = box.start(["import", "HANDOFF.md"]);
  await until(() => jev.inFlight > 0);
  child.kill("SIGKILL");
  await finished;
  jev.release();
  expect((await box.ok(["undo-import"])).withdrawn).toEqual([expect.stringMatching(/^P-/)]);
  await box.ok(["recheck"]);
  expect(await box.ok(["show"])).toMatchObject({ current_state: "", decisions: [] });
  expect((await box.ok(["import", "HANDOFF.md"])).counts.added).toBe(4);
});

test("an undo cancels added tasks, puts back updated ones and leaves claimed ones", async () => {
  const box = await Sandbox.withStore();
  const issue = (id: string, title: string, status = "open") =>
    `${JSON.stringify({ id, title, status, priority: 2, issue_type: "task" })}\n`;
  const board = async () =>
    Promise.all(
      ["T-1", "T-2", "T-3"].map(async (id) => {
        const { title, status } = await box.ok(["task", "show", id]);
        return `${title} ${status}`;
      }),
    );
  const path = ".beads/issues.jsonl";
  box.write(path, issue("a-1", "Crop"));
  await box.ok(["import", path]);
  box.write(path, issue("a-1", "Resize", "closed") + issue("a-2", "Tag") + issue("a-3", "Ship"));
  expect((await box.ok(["import", path])).sections.tasks).toBe(2);
  await box.ok(["task", "claim", "T-3", "--as", "bo"]);
  expect(await box.ok(["undo-import"])).toMatchObject({
    restored: ["T-1"],
    cancelled: ["T-2"],
    left: [{ id: "T-3", why: "bo claimed it" }],
  });
  expect(await board()).toEqual(["Crop pending", "Tag cancelled", "Ship in_progress"]);
  await box.ok(["import", path]);
  expect(await board()).toEqual(["Resize done", "Tag pending", "Ship in_progress"]);
});

import { expect, test } from "bun:test";
import { readTrackers } from "../../src/import/trackers/read.ts";
import { Sandbox } from "../support/sandbox.ts";

const read = (files: Record<string, string>) =>
  readTrackers(
    Object.entries(files).map(([file, text]) => ({ file, text })),
    "/project",
  );
const short = (ref: string) => ref.replace(/.*[:/]/, "");
const graph = ({ tasks }: ReturnType<typeof read>) =>
  tasks.map(({ ref, state, blockers }) =>
    [short(ref), state, ...blockers.map((one) => short(one.ref))].join(" "),
  );
const beads = (...issues: object[]) =>
  issues.map((one) => JSON.stringify({ title: "Work", status: "open", ...one })).join("\n");
const on = (depends_on_id: string, type = "blocks") => ({ depends_on_id, type });

test("in Beads only blocking links block, and an epic waits for its children", () => {
  const found = read({
    "issues.jsonl": beads(
      { id: "a", status: "in_progress", priority: 0, acceptance_criteria: "Shows 10.00" },
      { id: "b", dependencies: [on("a"), on("gone")] },
      { id: "c", dependencies: [on("b", "parent-child"), on("d", "related")] },
      { id: "d", status: "closed" },
    ),
  });
  expect(graph(found)).toEqual(["a pending", "b pending a c", "c pending a", "d done"]);
  expect(found.tasks[0]).toMatchObject({
    title: "Work (in progress)",
    priority: "critical",
    description: "Acceptance criteria: Shows 10.00",
  });
  expect(found.warnings).toEqual([expect.stringContaining("beads:b on beads:gone")]);
});

test("Beads' issues may come as one array", () => {
  const text = JSON.stringify([{ id: "a", title: "Work", status: "closed", issue_type: "bug" }]);
  expect(graph(read({ "list.json": text }))).toEqual(["a done"]);
});

test("a bad line is named, and a long cycle is cut once", () => {
  expect(() => read({ "i.jsonl": `${beads({ id: "a" })}\n\n{"id":` })).toThrow("line 3");
  const ring = Array.from({ length: 20_000 }, (_, at) => ({
    id: `${at}`,
    dependencies: [on(`${(at + 1) % 20_000}`)],
  }));
  const { tasks, warnings } = read({ "i.jsonl": beads(...ring) });
  expect(tasks.filter(({ blockers }) => blockers.length === 0)).toHaveLength(1);
  expect(warnings).toEqual([expect.stringContaining("cycle")]);
});

test("Task Master's subtasks wait for siblings, and tags keep their ids apart", () => {
  const task = (id: number, more = {}) => ({ id, title: "Work", status: "pending", ...more });
  const subtasks = [task(1), task(2, { dependencies: [1] }), task(3, { dependencies: ["2.2"] })];
  const tags = {
    master: { tasks: [task(1, { status: "done" }), task(2, { subtasks })] },
    next: { tasks: [task(1)] },
  };
  expect(graph(read({ "tasks.json": JSON.stringify(tags) }))).toEqual([
    ...["1 done", "2 pending 2.1 2.2 2.3", "2.1 pending", "2.2 pending 2.1", "2.3 pending 2.2"],
    "1 pending",
  ]);
});

test("Backlog.md's folders give the status, and its decisions are no tasks", () => {
  const file = (id: string, more = "") => `---\nid: ${id}\ntitle: Work\n${more}\n---\n\nWhy.\n`;
  const found = read({
    "b/archive/tasks/task-2 - Old.md": file("TASK-2"),
    "b/completed/task-1 - A.md": file("TASK-1"),
    "b/tasks/task-2 - B.md": file("TASK-2", "assignee: @ada\ndependencies:\n  - task-01"),
    "b/decisions/decision-1 - C.md": file("decision-1"),
  });
  expect(graph(found)).toEqual(["TASK-1 done", "TASK-2 pending TASK-1", "TASK-2#2 cancelled"]);
  expect(found.tasks[1]?.description).toBe("Why.\n\nAssignee: @ada");
  expect(found.others).toHaveLength(1);
});

test("spec-kit's tasks run in order, apart from [P] and user stories", () => {
  const text = `# Tasks: Cart
## Phase 1: Setup
- [X] T001 Make the folders
## Phase 2: User Story 1 (Priority: P1)
- [ ] T002 [P] [US1] Model
- [ ] T003 [P] [US1] View
## Phase 3: User Story 2 (Priority: P2)
- [ ] T004 [US2] Coupons (depends on T002)
## Phase 4: Polish
- [ ] T005 Docs`;
  expect(graph(read({ "specs/001-cart/tasks.md": text }))).toEqual([
    ...["T001 done", "T002 pending T001", "T003 pending T001", "T004 pending T002 T001"],
    "T005 pending T002 T003 T004",
  ]);
});

test("importing again takes the tracker's changes, and undoes nothing done here", async () => {
  const box = await Sandbox.withStore();
  const take = async (...issues: object[]) => {
    box.write(".beads/issues.jsonl", beads(...issues));
    const { tasks } = (await box.run(["import", ".beads", "--json"])).json;
    return tasks.map((one: Record<string, string>) => `${one.outcome} ${one.status} ${one.title}`);
  };
  const first = ["a", "b", "c", "d", "e"].map((id) => ({ id }));
  box.write("issues.jsonl", beads(...first));
  await Promise.all([1, 2].map(() => box.ok(["import", "issues.jsonl"])));
  await box.ok(["task", "claim", "T-1"]);
  await box.ok(["task", "done", "T-2"]);
  await box.ok(["task", "update", "T-3", "--title", "Mine"]);
  await box.ok(["undo-import"]);
  const changed = [{ id: "a", title: "New" }, ...first.slice(1, 4), { id: "e", status: "closed" }];
  expect(await take(...changed, { id: "f", status: "tombstone" })).toEqual([
    ...["updated in_progress New", "kept done Work", "unchanged pending Mine"],
    ...["updated pending Work", "updated done Work"],
  ]);
  await box.ok(["undo-import"]);
  expect((await take(...changed))[0]).toBe("updated in_progress New");
  expect(await take({ id: "a", title: "New", status: "closed" }, { id: "e" })).toEqual([
    "kept in_progress New",
    "updated pending Work",
  ]);
  await box.ok(["verify"]);
});

test("one file of a tracker keeps its dependencies, and another tracker stays apart", async () => {
  const box = await Sandbox.withStore();
  const file = (id: number, title: string, more = "") =>
    `---\nid: TASK-${id}\ntitle: ${title}\n${more}\n---\n`;
  box.write("shop/tasks/one.md", file(1, "Totals"));
  box.write("shop/tasks/two.md", file(2, "Coupons", "dependencies: [TASK-1]"));
  box.write("blog/tasks/one.md", file(1, "Drafts"));
  for (const path of ["shop", "shop/tasks/two.md", "blog"]) await box.ok(["import", path]);
  expect((await box.run(["task", "list", "--json"])).json.tasks).toMatchObject([
    { title: "Totals" },
    { title: "Coupons", blocked_by: ["T-1"] },
    { title: "Drafts" },
  ]);
});

import { expect, test } from "bun:test";
import { appendFileSync, cpSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Crew } from "./crew.ts";

async function dispatched(persist = []) {
  const crew = await Crew.start();
  const sent = await crew.dispatch("claude", "codex", { persist });
  /** The close must exit 4 and write nothing. */
  const faults = async (more = {}) => {
    const { problems } = await crew.refuses("unproven", "claude", "dispatch close", {
      id: sent.id,
      ...more,
    });
    return problems.map(({ code, target }) => (target ? `${code} ${target}` : code));
  };
  const close = (more = {}) => crew.run("claude", "dispatch close", { id: sent.id, ...more });
  return { crew, box: crew.sandbox, sent, faults, close };
}

function addWorktree(box, path) {
  box.git(["init", "-q"]);
  box.git(["commit", "-q", "--allow-empty", "-m", "Start"]);
  box.git(["worktree", "add", "-q", "--detach", path]);
  return join(box.project, path);
}

test("each of the four targets is owed until it is written", async () => {
  const { crew, box, sent, faults, close } = await dispatched([
    "memory",
    "worklog",
    "journal",
    "board",
  ]);
  box.write("src/memory.ts", "No memory of anybody's");
  const first = await crew.giveBack("codex", sent, { wrote: ["src/memory.ts"] });
  const owed = ["memory", "worklog", "journal", "board"].map(
    (target) => `missing_target ${target}`,
  );
  expect(await faults()).toEqual(owed);
  expect(first.problems).toHaveLength(4);

  box.write("notes.txt", "Remember the pool");
  box.write("logs/Work-Log.md", "Looked at the pool");
  await crew.run("codex", "journal add", { text: "Audited the pool" });
  await crew.run("codex", "add", { section: "evidence_log", text: "The pool leaks" });
  const { receipt, problems } = await crew.giveBack("codex", sent, {
    memory: "notes.txt",
    wrote: ["logs/Work-Log.md"],
  });
  expect(problems).toEqual([]);
  expect(receipt).toMatchObject({
    dispatch: sent.id,
    nonce: sent.nonce,
    author_ref: "codex",
    outcome: "done",
  });
  expect(receipt.writes.map(({ kind, path, entry }) => `${kind} ${path ?? entry}`)).toEqual([
    "worklog logs/Work-Log.md",
    "memory notes.txt",
    "journal J-1",
    "board P-1",
  ]);
  expect(await faults({ receipt: first.receipt.id })).toEqual(["reused_receipt"]);
  expect((await close({ receipt: receipt.id })).status).toBe("done");
  await crew.expectSound();
});

test("an empty memory file, and entries that are old, invented or another's, are no targets", async () => {
  const crew = await Crew.start();
  await crew.run("codex", "journal add", { text: "Before the dispatch" });
  const sent = await crew.dispatch("claude", "codex", { persist: ["memory", "journal", "board"] });
  await crew.run("pi", "add", { section: "notes", text: "Not by the child" });
  crew.sandbox.write("memory.md", "");
  const messages = async (named) =>
    (await crew.giveBack("codex", sent, { wrote: ["memory.md"], ...named })).problems.map(
      ({ message }) => message,
    );
  expect(await messages({ journal: "J-1", proposal: "P-1" })).toEqual([
    '"memory.md" is empty.',
    "J-1 is older than the dispatch.",
    "P-1 is by pi, not by codex.",
  ]);
  expect((await messages({ journal: "J-9", proposal: "P-9" })).slice(1)).toEqual([
    "J-9 is no note in the journal.",
    "P-9 is no proposal.",
  ]);
  await crew.refuses("unproven", "claude", "dispatch close", { id: sent.id });
});

test("a file that never existed, has gone or has changed is refused", async () => {
  const { crew, box, sent, faults, close } = await dispatched();
  const [gone, changed] = [box.write("gone.md", "a"), box.write("changed.md", "b")];
  await crew.giveBack("codex", sent, { wrote: ["never.md", "gone.md", "changed.md"] });
  rmSync(gone);
  appendFileSync(changed, "!");
  expect(await faults()).toEqual(["absent", "absent", "changed"]);
  await crew.giveBack("codex", sent, { wrote: ["changed.md"] });
  expect(await faults({ check: ["grep -q missing changed.md"] })).toEqual(["check_failed"]);
  expect((await close({ check: ["grep -q b changed.md"] })).status).toBe("done");
});

test.each(["../linked", ".agents/nested"])(
  "a write in the worktree %s counts only once it is in the root",
  async (path) => {
    const { crew, box, sent, faults, close } = await dispatched();
    const cwd = addWorktree(box, path);
    writeFileSync(join(cwd, "report.md"), "New");
    box.write("report.md", "Old");
    await crew.giveBack("codex", sent, { wrote: ["report.md"] }, { cwd });
    expect(await faults()).toEqual(["wrong_worktree"]);
    await crew.refuses("unproven", "claude", "dispatch close", { id: sent.id }, { cwd });
    cpSync(join(cwd, "report.md"), join(box.project, "report.md"));
    expect((await close()).status).toBe("done");
  },
);

test("the root is the dispatcher's worktree, so there the main one is the wrong one", async () => {
  const crew = await Crew.start();
  const cwd = addWorktree(crew.sandbox, "../linked");
  const { context, task, boundaries, return_format } = await crew.dispatch("lead", "pi");
  const order = { to: "codex", context, task, boundaries, return_format };
  const sent = await crew.run("claude", "dispatch create", order, { cwd });
  expect(sent.root).toBe(cwd);
  crew.sandbox.write("report.md", "Leaks");
  expect((await crew.giveBack("codex", sent, { wrote: ["report.md"] })).problems).toMatchObject([
    { code: "wrong_worktree" },
  ]);
});

test("a write outside the root is refused, and the file is not read", async () => {
  const { crew, box, sent, faults } = await dispatched();
  writeFileSync(join(box.home, "overlay.md"), "Lost");
  const { receipt } = await crew.giveBack("codex", sent, { wrote: [join(box.home, "overlay.md")] });
  expect(receipt.writes[0].sha256).toBeUndefined();
  expect(await faults()).toEqual(["outside_root"]);
});

test("a child that edits the board itself has not met the board target", async () => {
  const { crew, box, sent, faults } = await dispatched(["board"]);
  const board = join(box.root, "handoff.md");
  writeFileSync(
    board,
    box
      .read(".handoff/demo/handoff.md")
      .replace("## Notes\n\n_None._", "## Notes\n\n- The pool leaks"),
  );
  await crew.run("codex", "reconcile");
  await crew.giveBack("codex", sent, { wrote: [board] });
  expect(await faults()).toEqual(["store_file", "missing_target board"]);
});

test("a held proposal meets the board target until it is withdrawn", async () => {
  const { crew, sent, faults } = await dispatched(["board"]);
  const decision = (value) => ({
    section: "decisions",
    text: `Storage is ${value}`,
    key: "storage",
    value,
  });
  await crew.run("claude", "add", decision("postgres"));
  const { escalation } = await crew.run("codex", "add", decision("sqlite"));
  expect((await crew.giveBack("codex", sent)).problems).toEqual([]);
  await crew.run("codex", "withdraw", { id: escalation });
  expect(await faults()).toEqual(["missing_target board"]);
});

test("an invented receipt, or that of another dispatch, is refused", async () => {
  const { crew, sent, faults } = await dispatched();
  const other = await crew.giveBack("codex", await crew.dispatch("claude", "codex"));
  expect(await faults({ receipt: other.receipt.id })).toEqual(["reused_receipt"]);
  expect((await crew.giveBack("codex", sent)).receipt.id).not.toBe(other.receipt.id);
  expect(await faults({ receipt: other.receipt.id })).toEqual(["reused_receipt"]);
  expect(await faults({ receipt: "0123456789abcdef01234567" })).toEqual(["unknown_receipt"]);
});

test("the writes of an earlier receipt prove nothing for a later dispatch", async () => {
  const { crew, box, sent, close } = await dispatched(["worklog", "journal"]);
  const twin = await crew.dispatch("claude", "codex", { persist: ["worklog", "journal"] });
  const claimed = {
    worklog: box.write("log.md", "One"),
    wrote: [box.write("report.md", "Leaks")],
    journal: "J-1",
  };
  await crew.run("codex", "journal add", { text: "Once" });
  await crew.giveBack("codex", sent, claimed);
  const reused = async (dispatch) => {
    await crew.giveBack("codex", dispatch, claimed);
    const { problems } = await crew.refuses("unproven", "claude", "dispatch close", {
      id: dispatch.id,
    });
    return problems
      .filter(({ code }) => code === "reused_receipt")
      .map(({ target }) => target ?? "file");
  };
  expect(await reused(twin)).toEqual(["worklog", "journal"]);
  expect(await reused(await crew.dispatch("claude", "codex"))).toEqual([
    "worklog",
    "file",
    "journal",
  ]);
  await crew.giveBack("codex", sent, { ...claimed, result: "Said again, better" });
  expect((await close()).status).toBe("done");
});

test("a worklog that grew for a second dispatch still serves the first, once that is returned again", async () => {
  const { crew, box, sent, faults, close } = await dispatched(["worklog"]);
  const second = await crew.dispatch("claude", "codex", { persist: ["worklog"] });
  const worklog = box.write("log.md", "One");
  await crew.giveBack("codex", sent, { worklog });
  appendFileSync(worklog, ", two");
  await crew.giveBack("codex", second, { worklog });
  expect(await faults()).toEqual(["changed"]);
  await crew.giveBack("codex", sent, { worklog });
  expect([(await close()).status, (await close({ id: second.id })).status]).toEqual([
    "done",
    "done",
  ]);
});

test("the read-back follows a repository that has moved", async () => {
  const { crew, box, sent } = await dispatched();
  await crew.giveBack("codex", sent, { wrote: [box.write("report.md", "Leaks")] });
  await crew.stores.close();
  const cwd = join(box.folder, "moved");
  renameSync(box.project, cwd);
  expect(await box.ok(["dispatch", "close", sent.id, "--as", "claude"], { cwd })).toMatchObject({
    status: "done",
    root: cwd,
  });
});

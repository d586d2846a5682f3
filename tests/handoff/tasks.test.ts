import { expect, test } from "bun:test";
import { realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { create, recordOf, repository, text, under } from "./support.ts";

test("a full takeover lists the tasks, and a slice only the sender's", async () => {
  const box = await repository();
  for (const title of ["Schema", "Uploader", "Limiter"]) await box.ok(["task", "add", title]);
  await box.ok(["task", "done", "T-1", "--result", "Four tables", "--as", "ann"]);
  await box.ok(["task", "claim", "T-2"]);
  const whole = text((await create(box)).path);
  expect(under(whole, "Completed")).toContain(
    "(task, done: `ann`) Schema\n  - Result: Four tables",
  );
  expect(under(whole, "Unfinished")).toContain(
    "**T-2** (task, held: `claude:one`) Uploader\n- **T-3** (task, queued) Limiter",
  );
  const slice = await create(box, "--mode", "2", "--writable", "a.ts", "--merge-back", "It passes");
  expect((await recordOf(box, slice.id)).tasks.map(({ id }) => id)).toEqual(["T-2"]);
});

test("a dead worker's package has their task, their worktree and their words", async () => {
  const box = await repository();
  const cwd = join(realpathSync(box.folder), "bob's tree");
  box.git(["worktree", "add", "-q", "--detach", cwd]);
  await box.ok(["task", "add", "Uploader", "--description", "Stream parts of 8 MiB"]);
  await box.ok(["add", "next_actions", "Write the release notes"]);
  await box.ok(["task", "claim", "--as", "bob"], { cwd });
  await box.ok(["journal", "add", "Retries are left", "--as", "bob"], { cwd });
  writeFileSync(join(cwd, "b.ts"), "half done");
  box.write("a.ts", "the lead's own change");
  const from = ["handoff", "create", "--from", "bob"];

  const made = await box.ok(from);
  expect(made.stop_writing).toEqual(["b.ts"]);
  for (const part of [cwd, "8 MiB", "Retries are left", "Go on with the sender's task `T-1`"])
    expect(made.prompt).toContain(part);
  expect(made.prompt).not.toMatch(/release notes|sender's words/);
  await box.ok(["handoff", "accept", made.id, "--as", "cy"], { cwd });
  expect((await box.ok(["task", "show", "T-1"])).holder).toBe("cy");

  const named = await box.ok([...from, "--worktree", ".", "--next", "Look around"]);
  expect(named.stop_writing).toEqual(["a.ts"]);
  expect(named.prompt).toContain("in the words of `claude:one`");
  expect((await box.run([...from, "--worktree", box.folder])).code).toBe(2);
  box.git(["worktree", "remove", "--force", cwd]);
  expect((await box.ok(from)).warnings.join()).toContain("Nothing shows that bob worked in");
});

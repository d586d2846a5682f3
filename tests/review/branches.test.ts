import { expect, test } from "bun:test";
import { join } from "node:path";
import { Steward } from "../../src/index.ts";
import { project } from "./project.ts";

/** D-1 is written before the branch's first commit, and D-2 between its two. */
async function afterBranch() {
  const p = await project();
  p.sh("git checkout -b feat/s3");
  await p.add("decisions", "Uploads go to S3");
  p.sh("save src/s3.ts 'a first draft'");
  await p.add("decisions", "Buckets are private", "src/s3.ts");
  await p.add("dead_ends", "Signed cookies were too fiddly");
  p.sh("save src/s3.ts 'all of it rewritten'; git checkout main; save b.md 'main moves on'");
  return p;
}

const DELETE = "git branch -D feat/s3";
const FATES = {
  "still there": "git pack-refs --all",
  merged: `git merge feat/s3 -m m; ${DELETE}`,
  "squashed, and changed since": `git merge --squash feat/s3; git commit -m s; ${DELETE}
    save src/s3.ts 'changed again'`,
  "squashed, with no reflog": `git merge --squash feat/s3; git commit -m s; ${DELETE}
    rm -r .git/logs`,
  rebased: `git rebase main feat/s3; git checkout main; git merge feat/s3; ${DELETE}`,
  renamed: "git branch -m feat/s3 s3; git rebase main s3; git checkout main",
  "only on a remote": `git update-ref refs/remotes/origin/feat/s3 feat/s3; ${DELETE}`,
};

for (const [fate, script] of Object.entries(FATES)) {
  test(`a branch that is ${fate} is not abandoned`, async () => {
    await using p = await afterBranch();
    p.sh(script);
    expect(await p.found()).toEqual([]);
  });
}

test("a deleted branch's entries are found, but not its dead ends, nor in other clones", async () => {
  await using p = await afterBranch();
  p.sh(`${DELETE}; git clone --no-local . ../full; git clone --depth 1 "file://$PWD" ../shallow`);
  for (const clone of ["full", "shallow"]) {
    p.sh(`cp -R .handoff ../${clone}/`);
    const other = new Steward({ env: { ...p.box.environment, cwd: join(p.box.folder, clone) } });
    expect(await other.review()).toEqual({ findings: [] });
    await other.close();
  }
  expect(await p.found()).toEqual(["abandoned_branch D-1,D-2"]);
  await p.mend();
  expect((await p.steward.entry("X-1")).status).toBe("active");
});

test("another's work in a removed worktree takes one ruling, and is quiet meanwhile", async () => {
  await using p = await project();
  p.sh("git worktree add -b try ../try; cd ../try; save src/try.ts 'an experiment'");
  const worker = p.as("worker", join(p.box.folder, "try"));
  await worker.add({ section: "decisions", text: "Jobs run in a queue" });
  await worker.add({ section: "decisions", text: "Thumbnails are square" });
  p.sh("git worktree remove ../try; git branch -D try");
  const [{ command }] = await p.findings();
  expect(command).toBe("handoff-steward remove --branch try");
  p.sh(`${command} || test $? = 3`);
  expect((await p.steward.escalations()).escalations).toHaveLength(1);
  expect(await p.found()).toEqual([]);
});

import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { cpSync, linkSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";
import { create, kinds, paths, REQUIRED, recordOf, repository, sha256, text } from "./support.ts";

const snapshotOf = async (box: Sandbox, ...flags: string[]) =>
  (await recordOf(box, (await create(box, ...flags)).path)).snapshot;

test("named files go into their buckets, and any other changed file is avoided as owner unknown", async () => {
  const box = await repository();
  for (const name of ["a.ts", "c.ts", "theirs.ts", "stray.ts"]) box.write(name, "new");
  const avoid = ["--avoid", "c.ts :: Kim Lee", "--avoid", "theirs.ts :: 本会话外修改"];
  expect(
    await snapshotOf(
      box,
      "--writable",
      "a.ts",
      "--writable",
      "later.ts",
      "--read-only",
      "b.ts",
      ...avoid,
    ),
  ).toMatchObject({
    worktree: box.project,
    branch: "main",
    head: box.git(["rev-parse", "HEAD"]),
    writable: [
      { path: "a.ts", sha256: sha256("new") },
      { path: "later.ts", sha256: "non-existent" },
    ],
    read_only: [{ path: "b.ts", sha256: sha256("b.ts\n") }],
    avoid: [
      { path: "c.ts", ownership: "user-declared", owner: "Kim Lee" },
      { path: "stray.ts", ownership: "unknown" },
      { path: "theirs.ts", ownership: "outside-session" },
    ],
  });
  expect((await snapshotOf(box)).avoid[0]).toMatchObject({
    path: "a.ts",
    ownership: "ledger",
    owner: "H-1",
  });
});

test("--writable-dirty takes renames, deletions and odd names, on a detached HEAD", async () => {
  const box = await repository();
  box.git(["checkout", "-q", "--detach"]);
  box.git(["mv", "a.ts", "moved.ts"]);
  rmSync(join(box.project, "b.ts"));
  const odd = [
    " lead",
    "-n",
    '"quoted"',
    "a -> b",
    "back\\slash",
    "line\nbreak",
    "star*[x]",
    "tick`s",
    "新/文件.ts",
  ];
  for (const name of [...odd, "kept.ts"]) box.write(name, name);
  const snapshot = await snapshotOf(box, "--writable-dirty", "--avoid", "kept.ts");
  expect(Object.fromEntries(snapshot.writable.map(Object.values))).toEqual({
    ...Object.fromEntries(odd.map((name) => [name, sha256(name)])),
    "a.ts": "non-existent",
    "b.ts": "non-existent",
    "moved.ts": sha256("a.ts\n"),
  });
  expect([snapshot.branch, paths(snapshot.avoid)]).toEqual([null, ["kept.ts"]]);
  box.write("line\nbreak", "edited");
  expect(kinds((await box.run(["handoff", "verify", "H-1"])).json.drift)).toEqual([
    "writable line\nbreak",
  ]);
});

test("a repository without commits works, and its first commit is drift", async () => {
  const box = new Sandbox();
  box.git(["init", "-q"]);
  box.write("a.ts", "a");
  const { path } = await create(box, "--writable-dirty");
  expect(text(path)).toContain("HEAD: no commits yet");
  expect((await box.ok(["handoff", "verify", path])).ok).toBe(true);
  box.git(["add", "."]);
  box.git(["commit", "-qm", "Start"]);
  expect(kinds((await box.run(["handoff", "verify", path])).json.drift)).toEqual(["head ."]);
});

test("a folder without git works, from anywhere and in a copy", async () => {
  const box = new Sandbox({ PATH: "/nowhere" });
  box.write("src/a.ts", "a");
  const { path } = await create(box, "--writable", "src");
  expect((await recordOf(box, path)).snapshot).toMatchObject({
    git: false,
    writable: [{ path: "src/" }, { path: "src/a.ts" }],
  });
  const copy = join(box.folder, "copy");
  cpSync(box.project, copy, { recursive: true });
  box.write("src/a.ts", "changed");
  expect(kinds((await box.run(["handoff", "verify", path], { cwd: box.home })).json.drift)).toEqual(
    ["writable src/a.ts"],
  );
  expect(await box.ok(["handoff", "verify", path], { cwd: copy })).toMatchObject({
    ok: true,
    worktree: copy,
  });
});

test("a repository on a machine without git hands over its named files, and says so", async () => {
  const box = await repository({ store: false });
  box.env.PATH = "/nowhere";
  const made = await create(box, "--writable", "a.ts");
  expect(made).toMatchObject({
    stop_writing: ["a.ts"],
    warnings: [expect.stringContaining("Git does not work")],
  });
  expect((await box.ok(["handoff", "verify", made.path])).ok).toBe(true);
});

test("a folder stands for its files, the most exact name wins, and paths start from the working folder", async () => {
  const box = await repository();
  for (const name of ["src/one.ts", "src/two.ts", "src/vendor/lib.ts", "src/out.log"])
    box.write(name, name);
  box.write(".git/info/exclude", "*.log");
  const flags = [
    "--writable",
    ".",
    "--read-only",
    "two.ts",
    "--avoid",
    "vendor",
    "--check",
    "test -f one.ts",
  ];
  const made = await box.ok(["handoff", "create", "--next", "Go on", ...flags], {
    cwd: join(box.project, "src"),
  });
  const { writable, read_only, avoid } = (await recordOf(box, made.id)).snapshot;
  expect([writable, read_only, avoid].map(paths)).toEqual([
    ["src/", "src/one.ts"],
    ["src/two.ts"],
    ["src/vendor/"],
  ]);
  expect((await box.ok(["handoff", "verify", "H-1", "--run-check"])).check.status).toBe("passed");
  box.write("src/three.ts", "added by the sender afterwards");
  box.write("elsewhere.ts", "");
  const { drift, warnings } = (await box.run(["handoff", "verify", "H-1"])).json;
  expect([kinds(drift), warnings]).toEqual([
    ["writable src/three.ts"],
    [expect.stringContaining("elsewhere.ts")],
  ]);
});

test("the store, packages, pipes and links to the log are never read into a snapshot", async () => {
  const box = await repository();
  await create(box, "--out", ".");
  rmSync(join(box.root, ".gitignore"));
  symlinkSync(join(box.root, "steward.db"), join(box.project, "link"));
  mkdirSync(join(box.project, "copy"));
  linkSync(join(box.root, "steward.db"), join(box.project, "copy", "steward.db"));
  execFileSync("mkfifo", [join(box.project, "pipe")]);
  writeFileSync(Buffer.concat([Buffer.from(`${box.project}/latin`), Buffer.from([0xe9])]), "x");
  const { writable } = await snapshotOf(box, "--writable-dirty", "--writable", "pipe");
  expect(writable).toEqual([
    { path: "latin\uFFFD", sha256: "unreadable" },
    { path: "link", sha256: sha256(join(box.root, "steward.db")) },
    { path: "pipe", sha256: "unreadable" },
  ]);
  expect((await box.run(["handoff", "create", ...REQUIRED, "--writable", "link"])).error.code).toBe(
    "bad_path",
  );
  expect((await box.run(["handoff", "verify", "link"])).error.code).toBe("not_a_package");
  await box.ok(["add", "notes", "The store moves on"]);
  expect((await box.ok(["handoff", "verify", "H-2"])).drift).toEqual([]);
});

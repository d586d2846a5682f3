import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { workRoot } from "../../src/evidence/files.ts";
import { isPlainlyUnrelated } from "../../src/hooks/screen.ts";
import { storesAround } from "../../src/hooks/targets.ts";
import { defaultRoot, locate } from "../../src/store/locate.ts";
import { create, repository, UPDATE, withSubmodule } from "../handoff/support.ts";
import { connect } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";

/** Commands, a named root and the guard all reach the store from there. */
function expectFound(box: Sandbox, cwd: string, root = box.root) {
  const env = { ...box.environment, cwd };
  expect(locate(env)).toEqual({ found: "one", root });
  expect(locate({ ...env, cwd: box.home }, cwd)).toEqual({ found: "one", root });
  expect(storesAround(env, join(cwd, "a.ts"))).toEqual([root]);
  expect(isPlainlyUnrelated({ cwd, files: ["a.ts"] }, undefined)).toBe(false);
}

test("submodules, their worktrees and those inside worktrees find the superproject's store", async () => {
  const box = await withSubmodule();
  await create(box, "--writable", "a.ts");
  const [linked, ofSub, ofBoth] = ["linked", "of-sub", "of-both"].map((n) => join(box.folder, n));
  box.git(["worktree", "add", "-q", linked]);
  box.git(UPDATE, linked);
  box.git(["worktree", "add", "-q", ofSub], join(box.project, "lib"));
  box.git(["worktree", "add", "-q", ofBoth], join(linked, "lib"));
  for (const cwd of [join(box.project, "lib"), join(linked, "lib"), ofSub, ofBoth])
    expectFound(box, cwd);
  expect(workRoot(join(linked, "lib"), box.root)).toBe(linked);
  expect(defaultRoot({ ...box.environment, cwd: ofSub }, "x")).toBe(
    join(box.project, "lib/.handoff/x"),
  );
  await box.ok(["init", "--goal-id", "second", "--goal", "Another"], { cwd: linked });
  expect(locate({ ...box.environment, cwd: join(linked, "lib") }).root).toEndWith("/second");
});

test.each(["main", "linked"])(
  "with a separate git folder, a store started in the %s worktree is everybody's",
  async (start) => {
    const box = await repository({ store: false });
    box.git(["init", "-q", "--separate-git-dir", join(box.folder, "git")]);
    const linked = join(box.folder, "linked");
    box.git(["worktree", "add", "-q", linked]);
    const cwd = start === "main" ? box.project : linked;
    const { root } = await box.ok(["init", "--goal", "Ship it"], { cwd });
    await create(box, "--writable", "a.ts");
    for (const folder of [box.project, linked]) expectFound(box, folder, root);
  },
);

test("a bare repository's worktrees share a store, also by a relative pointer", async () => {
  const box = await repository({ store: false });
  const [bare, one, two] = ["bare.git", "one", "two"].map((name) => join(box.folder, name));
  box.git(["clone", "-q", "--bare", box.project, bare]);
  for (const folder of [one, two]) box.git(["worktree", "add", "-q", folder], bare);
  writeFileSync(join(two, ".git"), "gitdir: ../bare.git/worktrees/two\r\n");
  const { root } = await box.ok(["init", "--goal", "Ship it"], { cwd: one });
  await box.ok(["handoff", "create", "--next", "Go", "--check", "test -d ."], { cwd: one });
  for (const folder of [one, two]) expectFound(box, folder, root);
});

test.each(["relative", "absolute"])("a jj workspace's %s path leads to the store", async (kind) => {
  const box = await repository();
  await create(box, "--writable", "a.ts");
  const second = join(box.folder, "second");
  for (const folder of [join(box.project, ".jj/repo"), join(second, ".jj")])
    mkdirSync(folder, { recursive: true });
  const first = kind === "relative" ? "../../project" : box.project;
  writeFileSync(join(second, ".jj/repo"), `${first}/.jj/repo`);
  expectFound(box, second);
});

test("a worktree whose repository has moved is told to repair it, not to start a store", async () => {
  const box = await repository();
  const linked = join(box.folder, "linked");
  box.git(["worktree", "add", "-q", linked]);
  renameSync(box.project, join(box.folder, "renamed"));
  const { error } = await box.run(["--json", "status"], { cwd: linked });
  expect(error.hint).toContain("git worktree repair");
});

test("a server in the home folder asks for the root, and takes no variable's name for one", async () => {
  const box = new Sandbox();
  await using server = await connect(box, { cwd: box.home });
  const goal = "Ship it";
  for (const root of [undefined, "~", "$" + "{workspaceFolder}", "$PWD/x", "{{cwd}}/store"]) {
    expect((await server.error("init_store", { goal, root })).hint).toContain("`root`");
  }
  expect(readdirSync(box.home).filter((name) => !/^\.(cache|bun)$/.test(name))).toEqual([]);
  box.git(["init", "-q"]);
  await server.call("init_store", { goal, goal_id: "demo", root: box.project });
  expect(existsSync(box.root)).toBe(true);
});

test("a server given an unexpanded root says so, and serves a call that names one", async () => {
  const box = await repository();
  const env = { HANDOFF_STORE: "$" + "{workspaceFolder}/.handoff/demo" };
  await using server = await connect(box, { cwd: box.home, env });
  expect((await server.error("init_store", { goal: "Ship it" })).message).toContain("expanded");
  const again = { goal: "Ship the video pipeline", goal_id: "demo", root: box.project };
  expect((await server.call("init_store", again)).root).toBe(box.root);
});

import { expect, test } from "bun:test";
import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { handoffDenial } from "../../src/handoff/guard.ts";
import type { Sandbox } from "../support/sandbox.ts";
import {
  accept,
  create,
  kinds,
  RECEIVER,
  repository,
  SENDER,
  text,
  UPDATE,
  withSubmodule,
} from "./support.ts";

async function drift(box: Sandbox, cwd = box.project) {
  return kinds((await box.run(["--json", "handoff", "verify", "H-1"], { cwd })).json.drift);
}

function linked(box: Sandbox, name = "linked") {
  const folder = join(box.folder, name);
  box.git(["worktree", "add", "-q", folder]);
  return folder;
}

test("a submodule's changes are carried, and later ones are drift", async () => {
  const box = await withSubmodule();
  box.git(["config", "submodule.lib.ignore", "all"]);
  for (const name of ["a.ts", "lib/a.ts", "lib/new one.bin"]) box.write(name, "changed\0\n");
  rmSync(join(box.project, "lib/b.ts"));
  const { stop_writing } = await create(box, "--writable-dirty", "--with-patch");
  expect(stop_writing).toEqual(["a.ts", "lib/a.ts", "lib/b.ts", "lib/new one.bin"]);
  expect(await drift(box)).toEqual([]);

  const other = linked(box);
  const early = await accept(box, "H-1", ["--apply-patch", "--json"], other);
  expect(early.error.hint).toContain("git submodule update");
  box.git(UPDATE, other);
  expect((await accept(box, "H-1", ["--apply-patch"], other)).code).toBe(0);
  expect(text(join(other, "lib/new one.bin"))).toBe("changed\0\n");
  expect(await drift(box, other)).toEqual([]);

  box.write("lib/a.ts", "later\n");
  expect(await drift(box)).toEqual(["writable lib/a.ts"]);
  box.git(["commit", "-qam", "Later"], join(box.project, "lib"));
  expect(await drift(box)).toEqual(["head lib", "writable lib/a.ts"]);
});

test("a folder handed over covers its submodules, and names a repository that is none", async () => {
  const box = await withSubmodule();
  box.write("nested/x.ts", "x\n");
  box.git(["init", "-q"], join(box.project, "nested"));
  const { warnings } = await create(box, "--writable", ".");
  expect(warnings).toEqual([expect.stringMatching(/^nested\/ .* cannot see into it/)]);
  expect(await drift(box, linked(box))).toEqual([]);
  box.write("lib/c.ts", "later\n");
  expect(await drift(box)).toEqual(["writable lib/c.ts"]);
});

test.each(["sender", "receiver"])(
  "what the %s's sparse checkout omits is no drift",
  async (who) => {
    const box = await repository();
    for (const name of ["in/x.ts", "out/y.ts", "out/z.ts"]) box.write(name, `${name}\n`);
    box.git(["add", "."]);
    box.git(["commit", "-qm", "More"]);
    const other = linked(box);
    box.git(["sparse-checkout", "set", "in"], who === "sender" ? box.project : other);
    await create(box, "--writable", ".", "--read-only", "out/z.ts");
    expect([await drift(box), await drift(box, other)]).toEqual([[], []]);
    rmSync(join(other, "in/x.ts"));
    expect(await drift(box, other)).toEqual(["writable in/x.ts"]);
  },
);

test.each([[[]], [["--out", "notes/"]]])("a project moves with a handoff open %j", async (out) => {
  const box = await repository();
  box.write("c.ts", "somebody's\n");
  const evidence = ["--completed", "Wrote it :: AGENTS.md"];
  const { path } = await create(box, "--writable", "a.ts", ...evidence, ...out);
  const [cwd, last] = [join(box.folder, "renamed"), join(box.folder, "again")];
  const isDenied = (project: string, file: string, writer: string) =>
    handoffDenial(join(project, ".handoff/demo"), join(project, file), writer) !== undefined;
  renameSync(box.project, cwd);
  expect([isDenied(cwd, "a.ts", SENDER), isDenied(cwd, "b.ts", SENDER)]).toEqual([true, false]);
  const shown = await box.ok(["handoff", "show", "H-1"], { cwd });
  expect([shown.warnings, shown.package.path]).toEqual([[], path.replace(box.project, cwd)]);
  expect(JSON.stringify(shown)).not.toContain(box.project);
  expect((await box.ok(["handoff", "list"], { cwd })).handoffs[0].path).toBe(shown.package.path);
  expect((await accept(box, shown.package.path, [], cwd)).code).toBe(0);
  const spares = readdirSync(join(box.home, ".local/state/handoff-steward/spare"));
  expect(spares.filter((name) => name.endsWith(".jsonl"))).toHaveLength(1);

  renameSync(cwd, last);
  expect([isDenied(last, "c.ts", RECEIVER), isDenied(last, "a.ts", SENDER)]).toEqual([true, true]);
  rmSync(join(last, ".handoff"), { recursive: true });
  const { error } = await box.run(["--json", "status"], { cwd: last });
  await box.ok(error.hint.split("handoff-steward ")[1].split(" "), { cwd: last });
  expect(existsSync(join(last, ".handoff/demo/steward.db"))).toBe(true);
});

test("holds that name neither root nor package, as older ones, follow a move too", async () => {
  const box = await repository();
  await create(box, "--writable", "a.ts");
  const file = ".handoff/demo/handoffs/.holds.json";
  const [{ roots, package: path, ...older }] = JSON.parse(box.read(file));
  box.write(file, JSON.stringify([older]));
  const moved = join(box.folder, "renamed");
  renameSync(box.project, moved);
  expect(handoffDenial(join(moved, ".handoff/demo"), join(moved, "a.ts"), SENDER)).toContain("H-1");
});

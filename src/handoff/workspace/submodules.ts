/** The repositories inside a worktree, of which git's status says only that they changed. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "../../system/git.ts";
import { realPath } from "../../system/paths.ts";

export interface Submodule {
  /** From the top of the outermost worktree. */
  path: string;
  /** The commit that is checked out, or else the one that would be. */
  head: string;
  /** Whether that is another than its superproject has committed. */
  isAhead: boolean;
  /** Nothing unless it is checked out. */
  git: Git | undefined;
}

/** Nested ones too, each after the one that holds it. */
export function submodulesOf(outer: Git, prefix = ""): Submodule[] {
  if (!existsSync(join(outer.folder, ".gitmodules"))) return [];
  const staged = outer.items("ls-files", "--stage", "-z").filter((row) => row.startsWith("160000"));
  const links = new Map(
    staged.map((row) => [row.slice(row.indexOf("\t") + 1), row.split(" ")[1] ?? ""]),
  );
  return [...links].flatMap(([name, commit]) => {
    const [path, folder] = [prefix + name, join(outer.folder, name)];
    const isThere = existsSync(join(folder, ".git")) && realPath(folder) === folder;
    const git = isThere ? outer.at(folder) : undefined;
    const head = git?.head();
    if (!git || !head) return [{ path, head: commit, isAhead: false, git: undefined }];
    const isAhead = head !== outer.value("rev-parse", "-q", "--verify", `HEAD:${name}`);
    return [{ path, head, isAhead, git }, ...submodulesOf(git, `${path}/`)];
  });
}

/** The innermost submodule that holds the file. */
export function submoduleOf(all: readonly Submodule[], name: string): Submodule | undefined {
  return all.findLast(({ path }) => name.startsWith(`${path}/`));
}

/** Every path that differs from its own repository's HEAD. A submodule gives way to its files. */
export function dirtyThroughout(outer: Git, all: readonly Submodule[]): string[] {
  const inner = all.flatMap(({ path, git }) => git?.dirty().map((name) => `${path}/${name}`) ?? []);
  const opened = new Set(all.flatMap(({ path, git }) => (git ? path : [])));
  return [...outer.dirty(), ...inner].filter((name) => !opened.has(name));
}

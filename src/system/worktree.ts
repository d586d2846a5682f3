/** A folder's git worktree, read from git's own files, because starting git is slow. */
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { readIfFile } from "./files.ts";

export interface Worktree {
  /** The top of the worktree that holds the folder. */
  top: string;
  /** The top of the main worktree, or a bare repository itself. */
  main: string;
}

/** The folder and those above it, nearest first. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

export function findWorktree(folder: string): Worktree | undefined {
  const top = ancestors(folder).find((candidate) => existsSync(join(candidate, ".git")));
  if (!top) return undefined;
  const pointer = readIfFile(join(top, ".git"))?.match(/^gitdir: (.+)$/m)?.[1];
  if (!pointer) return { top, main: top };
  const gitFolder = resolve(top, pointer.trim());
  const common = readIfFile(join(gitFolder, "commondir"));
  // Without a common folder this is a submodule, which is a repository of its own.
  if (!common) return { top, main: top };
  const shared = resolve(gitFolder, common.trim());
  const hasWorktree =
    basename(shared) === ".git" ||
    readIfFile(join(dirname(shared), ".git"))?.includes(basename(shared));
  return { top, main: hasWorktree ? dirname(shared) : shared };
}

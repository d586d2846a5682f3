/** Files as evidence. One that lies outside the repository, or is the store's, is never opened. */
import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { runtime } from "#runtime";
import { FILES, STORES_FOLDER } from "../store/layout.ts";
import { badInput, refusal } from "../system/errors.ts";
import { isFile } from "../system/files.ts";
import { isWithin, realPath } from "../system/paths.ts";
import { enclosingWorktrees, findWorktree, projectFolders } from "../system/worktree.ts";

const LARGEST_FILE = 256 << 20;
const SQLITE_FILES = [FILES.database, FILES.turnstile];

const FAULTS = {
  absent: "is not there, or is no file",
  outside_root: "is outside the root",
  wrong_worktree: "was written in another worktree",
  store_file: "belongs to the store, which is changed by proposals only",
  wrong_hash: "does not have the hash that was given",
};
export type FileFault = keyof typeof FAULTS;

/** A file that somebody says they wrote, as it was found at that moment. */
export interface CheckedFile {
  path: string;
  /** Left out where the file was not read. */
  sha256?: string;
  /** Why it proves nothing. */
  reason?: FileFault;
}

export interface FileScope {
  /** The folder in which a file counts. */
  root: string;
  /** What a relative path starts from. */
  from: string;
  /** The store's folder. */
  store: string | undefined;
}

/** The top of the caller's worktree, or of the store's project if the caller is somewhere else. */
export function workRoot(cwd: string, store: string): string {
  const worktree = findWorktree(realPath(cwd));
  if (basename(dirname(store)) !== STORES_FOLDER) return worktree?.top ?? realPath(cwd);
  const project = dirname(dirname(store));
  const own = enclosingWorktrees(realPath(cwd)).find(({ main }) => realPath(main) === project);
  if (own) return own.top;
  // A submodule's linked worktree belongs to the project, wherever it lies.
  const isLinked = worktree && worktree.top !== worktree.main;
  return isLinked && projectFolders(worktree.top).includes(project) ? worktree.top : project;
}

/** `FILE@SHA256` says what the file must hold. */
export function splitHash(typed: string): { path: string; expected?: string } {
  const [, path = typed, hash] = /^(.+)@(?:sha256:)?([0-9a-f]{64})$/is.exec(typed) ?? [];
  return { path, expected: hash?.toLowerCase() };
}

/** `typed` is `FILE` or `FILE@SHA256`. */
export function checkFile(typed: string, scope: FileScope): CheckedFile {
  const { path, expected } = splitHash(typed);
  return checkPath(path, scope, expected);
}

export function checkPath(
  given: string,
  { root, from, store }: FileScope,
  expected?: string,
): CheckedFile {
  if (given.includes("\0"))
    throw badInput("bad_input", "A path holds a NUL character.", "Give the file's path.");
  const file = realPath(resolve(from, given));
  const sibling = siblingWorktree(file, root);
  if (!sibling && !isWithin(root, file)) return { path: file, reason: "outside_root" };
  const path = relative(sibling ?? root, file) || ".";
  if (isStoreFile(file, store)) return { path, reason: "store_file" };
  if (!isFile(file)) return { path, reason: "absent" };
  if (statSync(file).size > LARGEST_FILE) {
    const message = `${path} is larger than ${LARGEST_FILE >> 20} MiB.`;
    throw badInput("too_large", message, "Name a file that holds its checksum instead.");
  }
  const sha256 = runtime.sha256(readFileSync(file));
  if (sibling) return { path, sha256, reason: "wrong_worktree" };
  return { path, sha256, reason: expected && expected !== sha256 ? "wrong_hash" : undefined };
}

/** Refuses unless every file is in order. */
export function requireFiles(
  typed: readonly string[],
  scope: FileScope,
): { path: string; sha256: string }[] {
  const found = [...new Set(typed)].map((path) => checkFile(path, scope));
  const problems = found.flatMap(({ path, reason }) =>
    reason ? [{ code: reason, path, message: describeFault(path, reason) }] : [],
  );
  if (problems.length === 0) return found.map(({ path, sha256 = "" }) => ({ path, sha256 }));
  const message = `Nothing was recorded. ${problems.map((problem) => problem.message).join(" ")}`;
  const hint =
    `Write the files under ${scope.root}, and try again. ` +
    "Only files go here: a command is a --check, and a URL belongs in the text.";
  throw refusal("unproven", message, hint, { problems });
}

export function describeFault(path: string, reason: FileFault): string {
  return `${JSON.stringify(path)} ${FAULTS[reason]}.`;
}

/**
 * Whether it is one of SQLite's files: any store's by its name, or this store's by a hard link.
 * Closing any handle to one would drop this process's lock on it, so they are never opened.
 */
export function isDatabaseFile(path: string, store?: string): boolean {
  if (SQLITE_FILES.some((name) => basename(path).startsWith(name))) return true;
  if (!store || !isFile(path)) return false;
  const { dev, ino, nlink } = statSync(path);
  const isSame = (name: string): boolean => {
    const own = statSync(join(store, name), { throwIfNoEntry: false });
    return own?.dev === dev && own.ino === ino;
  };
  return nlink > 1 && SQLITE_FILES.some(isSame);
}

function isStoreFile(file: string, store: string | undefined): boolean {
  const first = store && relative(store, file).split(sep)[0];
  return Object.values(FILES).some((name) => name === first) || isDatabaseFile(file, store);
}

/** The other worktree of the root's repository that holds the file. It may lie inside the root. */
function siblingWorktree(file: string, root: string): string | undefined {
  const [its, ours] = [findWorktree(dirname(file)), findWorktree(root)];
  return its && ours && its.top !== ours.top && realPath(its.main) === realPath(ours.main)
    ? its.top
    : undefined;
}

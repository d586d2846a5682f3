/**
 * Looking at the files that somebody says they wrote. One that lies outside the repository is never
 * opened.
 */

import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { runtime } from "#runtime";
import { FILES, STORES_FOLDER } from "../store/layout.ts";
import { badInput } from "../system/errors.ts";
import { isFile } from "../system/files.ts";
import { isWithin, realPath } from "../system/paths.ts";
import { findWorktree } from "../system/worktree.ts";
import type { Sighting } from "./fold/dispatches.ts";

const LARGEST_FILE = 256 << 20;

export interface Place {
  /** The folder in which a write counts. */
  root: string;
  /** What a relative path starts from. */
  from: string;
  /** The store's folder. */
  store: string;
}

/**
 * The top of the caller's worktree, or of the store's project if the caller stands somewhere else.
 */
export function workRoot(cwd: string, store: string): string {
  const worktree = findWorktree(realPath(cwd));
  if (basename(dirname(store)) !== STORES_FOLDER) return worktree?.top ?? realPath(cwd);
  const project = dirname(dirname(store));
  return worktree && realPath(worktree.main) === project ? worktree.top : project;
}

/** `typed` is a path, which may end in `@SHA256` to say what the file must hold. */
export function sight(typed: string, place: Place): Sighting {
  const [, path = typed, expected] = /^(.+)@(?:sha256:)?([0-9a-f]{64})$/is.exec(typed) ?? [];
  const found = sightPath(path, place);
  return expected && !found.reason && found.sha256 !== expected.toLowerCase()
    ? { ...found, reason: "wrong_hash" }
    : found;
}

export function sightPath(given: string, { root, from, store }: Place): Sighting {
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
  return {
    path,
    sha256: runtime.sha256(readFileSync(file)),
    reason: sibling ? "wrong_worktree" : undefined,
  };
}

/**
 * The other worktree of the root's repository that holds the file. It may well lie inside the root.
 */
function siblingWorktree(file: string, root: string): string | undefined {
  const [its, ours] = [findWorktree(dirname(file)), findWorktree(root)];
  return its && ours && its.top !== ours.top && realPath(its.main) === realPath(ours.main)
    ? its.top
    : undefined;
}

/** Opening the log, even by a hard link, would drop this process's lock on it. */
function isStoreFile(file: string, store: string): boolean {
  const [first = ""] = relative(store, file).split(sep);
  if (Object.values(FILES).some((name) => first === name) || first.startsWith(FILES.database))
    return true;
  const identity = (path: string): string | false =>
    isFile(path) && `${statSync(path).dev} ${statSync(path).ino}`;
  return (
    isFile(file) &&
    [FILES.database, FILES.turnstile].some((name) => identity(join(store, name)) === identity(file))
  );
}

const FAULTS: Record<NonNullable<Sighting["reason"]>, string> = {
  absent: "is not there, or is no file",
  outside_root: "is outside the root",
  wrong_worktree: "was written in another worktree",
  store_file: "belongs to the store, which is changed by proposals only",
  wrong_hash: "does not have the hash that was given",
};

export function describeFault(path: string, reason: NonNullable<Sighting["reason"]>): string {
  return `${JSON.stringify(path)} ${FAULTS[reason]}.`;
}

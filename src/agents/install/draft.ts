/**
 * Changes to files, gathered before any is made, so that a dry run shows the very ones that a real
 * run makes.
 */

import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { failure, systemCode } from "../../system/errors.ts";
import { replaceFile } from "../../system/files.ts";
import { linkTarget, realPath } from "../../system/paths.ts";
import { ancestors } from "../../system/worktree.ts";
import { refused } from "./syntax.ts";

/** A file's text or a link's target, before and after. Absent means that there is none. */
export interface FileChange {
  kind: "file" | "link";
  path: string;
  before: string | undefined;
  after: string | undefined;
}

export class Draft {
  /**
   * By real path, so that hosts which share a file through a link get one edit on top of the other.
   */
  private readonly pending = new Map<string, FileChange>();

  read(path: string): string | undefined {
    const real = realPath(path);
    const change = this.pending.get(real);
    return change ? change.after : readText(real);
  }

  /** Writes through links, which stay as they are. */
  write(path: string, after: string | undefined): void {
    const real = realPath(path);
    const earlier = this.pending.get(real);
    this.note({
      kind: "file",
      path: real,
      before: earlier ? earlier.before : readText(real),
      after,
    });
  }

  link(path: string, after: string | undefined): void {
    const real = join(realPath(dirname(path)), basename(path));
    this.note({ kind: "link", path: real, before: linkTarget(real), after });
  }

  changes(): FileChange[] {
    return [...this.pending.values()].filter(({ before, after }) => before !== after);
  }

  /** The folders that do not exist yet and that the changes need. */
  newFolders(): string[] {
    const needed = this.changes().flatMap(({ path, after }) =>
      after === undefined ? [] : ancestors(dirname(path)),
    );
    return needed.filter((folder) => !existsSync(folder));
  }

  commit(): void {
    for (const change of this.changes()) make(change);
  }

  private note(change: FileChange): void {
    if (change.before !== change.after) requireWritable(change);
    this.pending.set(change.path, change);
  }
}

function readText(path: string): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (error) {
    if (systemCode(error) === "ENOENT") return undefined;
    throw refused(
      path,
      error instanceof TypeError ? "is not UTF-8 text" : `cannot be read (${systemCode(error)})`,
    );
  }
}

/** A rename would replace even a file that its owner made read-only, so that is asked first. */
function requireWritable({ kind, path, before }: FileChange): void {
  const folder = ancestors(dirname(path)).find((candidate) => existsSync(candidate)) ?? "/";
  try {
    accessSync(`${folder}/.`, constants.W_OK);
    if (kind === "file" && before !== undefined) accessSync(path, constants.W_OK);
  } catch (error) {
    throw refused(path, `cannot be written (${systemCode(error)})`);
  }
}

function make({ kind, path, before, after }: FileChange): void {
  // A running host rewrites its own settings, and what it wrote since we read them must not be
  // lost.
  if (kind === "file" && readText(path) !== before) {
    throw failure(
      "changed_meanwhile",
      `${path} changed just now, and was left as it is.`,
      "Run the command again.",
    );
  }
  if (after === undefined || kind === "link") rmSync(path, { force: true });
  if (after === undefined) return;
  mkdirSync(dirname(path), { recursive: true });
  if (kind === "link") symlinkSync(after, path);
  // Settings may hold tokens, so the file keeps its mode and its owner.
  else replaceFile(path, after, { sync: true, keepAccess: true });
}

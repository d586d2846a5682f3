/**
 * A spare copy of each log in the user's state folder, because `git clean -fdx` deletes an ignored
 * store. It is best effort and unsynced, and catches up whenever it is writable.
 */

import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import { runtime } from "#runtime";
import { type Environment, stateFolder } from "../system/environment.ts";
import { systemCode } from "../system/errors.ts";
import { readIfFile } from "../system/files.ts";
import { identityOf } from "./identity.ts";
import {
  type EventRow,
  type Head,
  hashAt,
  headOf,
  isRedactedSince,
  rowsAfter,
  toLine,
} from "./log.ts";
import { projectOf } from "./moves.ts";
import type { Sql } from "./sql.ts";

/** The note beside a copy: whose it is, and how much of it is known to be whole. */
interface Note extends Head {
  root: string;
  store_id: string;
  goal_id: string;
  bytes: number;
  /** Tells the project's folder under any name. */
  project?: string;
}

export interface Spare extends Note {
  path: string;
}

function spareFolder(env: Environment): string {
  return join(stateFolder(env), "spare");
}

/**
 * Named by the store's own id, and by its place, so that neither a new store nor a duplicate
 * overwrites it.
 */
export function sparePath(env: Environment, storeId: string, root: string): string {
  // The id comes from the log, which anybody may have written.
  const name = /^[\w-]{1,64}$/.test(storeId) ? storeId : runtime.sha256(`${storeId}`).slice(0, 32);
  return join(spareFolder(env), `${name}-${runtime.sha256(root).slice(0, 8)}.jsonl`);
}

export function deleteSpare(path: string): void {
  for (const file of [path, `${path}.note`]) rmSync(file, { force: true });
}

function readNote(path: string): Note | undefined {
  try {
    return JSON.parse(readIfFile(`${path}.note`) ?? "");
  } catch {
    return undefined;
  }
}

/** The copies of every store that this user has written to, the most recently written first. */
export function listSpares(env: Environment): Spare[] {
  const folder = spareFolder(env);
  const paths = (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(".jsonl"))
    .map((name) => join(folder, name))
    .sort((one, other) => statSync(other).mtimeMs - statSync(one).mtimeMs);
  return paths.flatMap((path) => {
    const note = readNote(path);
    return note ? [{ ...note, path }] : [];
  });
}

/** This store's copies that a crash left half written, or without their note. */
export function strandedSpares(env: Environment, storeId: string): string[] {
  const folder = spareFolder(env);
  const start = sparePath(env, storeId, "").replace(/\w{8}\.jsonl$/, "");
  return (existsSync(folder) ? readdirSync(folder) : [])
    .map((name) => join(folder, name))
    .filter((path) => path.startsWith(start) && !path.endsWith(".note") && !readNote(path));
}

/** Call it holding the store's lock. Returns whether the copy is now up to date. */
export function updateSpare(sql: Sql, root: string, env: Environment): boolean {
  try {
    catchUp(sql, root, env);
    return true;
  } catch (error) {
    // A sandbox commonly forbids the home folder. The copy then catches up at a later write.
    if (systemCode(error)?.startsWith("E")) return false;
    throw error;
  }
}

function catchUp(sql: Sql, root: string, env: Environment): void {
  const { store_id, goal_id } = identityOf(sql);
  const path = sparePath(env, store_id, root);
  const head = headOf(sql);
  const kept = usablePart(sql, path);
  if (kept?.seq === head.seq) return;
  if (!kept) mkdirSync(spareFolder(env), { recursive: true, mode: 0o700 });
  // A fresh copy is written aside, so that there is never a moment without one.
  const target = kept ? path : `${path}.draft`;
  if (!kept) writeFileSync(target, "", { mode: 0o600 });
  for (
    let rows = rowsAfter(sql, kept?.seq ?? 0);
    rows.length > 0;
    rows = rowsAfter(sql, (rows.at(-1) as EventRow).seq)
  ) {
    appendFileSync(target, rows.map((row) => `${toLine(row)}\n`).join(""));
  }
  if (!kept) renameSync(target, path);
  const project = kept ? kept.project : folderMark(projectOf(root));
  const note: Note = { root, store_id, goal_id, project, ...head, bytes: statSync(path).size };
  // Written in place: truncating or renaming would make the file system flush it. The note only
  // ever grows.
  writeFileSync(`${path}.note`, JSON.stringify(note), { flag: kept ? "r+" : "w", mode: 0o600 });
  if (!kept) dropFormerCopies(sql, env, note);
}

/** A renamed folder keeps its inode, and one that reuses the number has another birth time. */
function folderMark(folder: string | undefined): string | undefined {
  const stats = folder ? statSync(folder, { throwIfNoEntry: false }) : undefined;
  return stats && `${stats.ino} ${Math.floor(stats.birthtimeMs)}`;
}

/** Where the copy's store belongs, if one of these folders is its project under a new name. */
export function rootNow({ root, project }: Spare, folders: readonly string[]): string {
  const former = projectOf(root);
  if (!project || !former || folderMark(former) === project) return root;
  const now = folders.find((folder) => folderMark(folder) === project);
  return now ? join(now, relative(former, root)) : root;
}

/** The copy from before a move would be offered for restoring, though the new one has it all. */
function dropFormerCopies(sql: Sql, env: Environment, { store_id, root }: Note): void {
  for (const spare of listSpares(env)) {
    const isFormer = spare.store_id === store_id && spare.root !== root && !existsSync(spare.root);
    const isMoved = isFormer && !existsSync(projectOf(spare.root) ?? dirname(spare.root));
    if (!isMoved || hashAt(sql, spare.seq) !== spare.hash) continue;
    for (const file of [spare.path, `${spare.path}.note`]) rmSync(file, { force: true });
  }
}

/** How far the copy can be continued, or undefined if it must be written afresh. */
function usablePart(sql: Sql, path: string): Note | undefined {
  const note = readNote(path);
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (!note || size === undefined) return undefined;
  if (hashAt(sql, note.seq) !== note.hash) {
    // The copy has events that the store lacks. They may be the only ones, so it is set aside.
    const aside = path.replace(
      /\.jsonl$/,
      `-diverged-${note.hash.replace(/\W/g, "").slice(0, 8)}.jsonl`,
    );
    renameSync(path, aside);
    renameSync(`${path}.note`, `${aside}.note`);
    return undefined;
  }
  if (isRedactedSince(sql, note.seq) || size < note.bytes) return undefined;
  if (size > note.bytes) truncateSync(path, note.bytes);
  return note;
}

/**
 * How far each reader has heard: a small file that holds ids and no text. It is in the store's
 * folder, which a hook and a sandboxed shell can both write. Nothing here opens the database.
 */
import { runtime } from "#runtime";
import { StoreFolder } from "../store/folder.ts";
import { FILES } from "../store/layout.ts";
import { type Environment, stateFolder } from "../system/environment.ts";
import { systemCode } from "../system/errors.ts";

export interface Cursor {
  reader: string;
  store_id: string;
  /** The last event that was looked at. Its hash and time find the place in a restored log. */
  seq: number;
  hash: string;
  at: string;
  /** The ids with news still to tell, each with the event after which that begins. */
  owed: Record<string, number>;
  /** `logStamp` as it was then. */
  stamp?: string;
}

export interface RunningReader {
  reader: string;
  /** When it last listened, to the minute. */
  seen_at: string;
}

const MINUTE_MS = 60_000;
export const RUNNING_MS: number = 30 * MINUTE_MS;
const LIFETIME_MS = 30 * 24 * 60 * MINUTE_MS;
/** A turn lasts for one small write, so an older one is a killed process's. */
const TURN_MS = 5000;
const MOST_BYTES = 4 << 20;

const keyOf = (text: string): string => runtime.sha256(text).slice(0, 32);
const fileOf = (reader: string): string => `${FILES.readers}/${keyOf(reader)}`;

/** A copy outlives the store's folder, so that readers go on after `restore`. */
const spares = (env: Environment): StoreFolder => new StoreFolder(stateFolder(env));
const spareOf = (storeId: string, reader: string): string => fileOf(`${storeId} ${reader}`);

/**
 * Differs after any commit. There is none so soon after a commit that the file system could give
 * the next one the same time.
 */
export function logStamp(folder: StoreFolder): string | undefined {
  const stats = folder.stat(FILES.database);
  if (!stats) return undefined;
  const tickMs = stats.ctimeMs % 1000 === 0 ? 2000 : 20;
  if (Math.abs(Date.now() - stats.ctimeMs) < tickMs) return undefined;
  return `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

/** A file that is damaged, or a stranger's, counts as none. */
function parsed(folder: StoreFolder, name: string): Cursor | undefined {
  try {
    const cursor: Cursor = JSON.parse(folder.text(name, MOST_BYTES) ?? "");
    const { reader, store_id, hash, at, seq, owed } = cursor;
    const isSound =
      [reader, store_id, hash, at].every((text) => typeof text === "string") &&
      [seq, ...Object.values(owed)].every(Number.isSafeInteger);
    return isSound ? cursor : undefined;
  } catch {
    return undefined;
  }
}

export function readCursor(folder: StoreFolder, reader: string): Cursor | undefined {
  return parsed(folder, fileOf(reader));
}

export function spareCursor(env: Environment, storeId: string, reader: string): Cursor | undefined {
  return parsed(spares(env), spareOf(storeId, reader));
}

/**
 * True if there is certainly nothing new, at the cost of a few `stat`s and one small read. It also
 * notes that the reader is still running.
 */
export function hasHeardAll(root: string, reader: string): boolean {
  const folder = new StoreFolder(root);
  const cursor = readCursor(folder, reader);
  if (!cursor?.stamp || cursor.stamp !== logStamp(folder)) return false;
  if (Object.keys(cursor.owed).length > 0) return false;
  if (ageOf(folder, fileOf(reader)) > MINUTE_MS) ifAllowed(() => folder.touch(fileOf(reader)));
  return true;
}

/**
 * Puts `next` in the place of `from`, unless another process of this reader was quicker. Only the
 * one that has `moved` it may tell the news in between. It never waits.
 */
export function moveCursor(
  folder: StoreFolder,
  env: Environment,
  from: Cursor | undefined,
  next: Cursor,
): "moved" | "overtaken" | "unwritable" {
  const [name, content] = [fileOf(next.reader), JSON.stringify(next)];
  const turn = `${name}.turn`;
  const outcome = ifAllowed(() => {
    if (ageOf(folder, turn) > TURN_MS) folder.remove(turn);
    if (!folder.create(turn, "")) return "overtaken";
    try {
      if (placeOf(readCursor(folder, next.reader)) !== placeOf(from)) return "overtaken";
      folder.write(name, content);
      return "moved";
    } finally {
      folder.remove(turn);
    }
  });
  if (outcome !== "moved") return outcome ?? "unwritable";
  if (placeOf(from) !== placeOf(next)) ifAllowed(() => saveSpare(env, next));
  if (!from) for (const place of [folder, spares(env)]) ifAllowed(() => clearOld(place));
  return outcome;
}

function saveSpare(env: Environment, cursor: Cursor): void {
  const name = spareOf(cursor.store_id, cursor.reader);
  // Renaming over the old copy would make the file system flush the new one.
  spares(env).remove(name);
  spares(env).write(name, JSON.stringify(cursor));
}

/** The readers that have listened lately on this machine, the latest first. */
export function runningReaders(root: string, withinMs: number = RUNNING_MS): RunningReader[] {
  const folder = new StoreFolder(root);
  return filesIn(folder)
    .flatMap((name) => {
      const seen = folder.stat(name)?.mtime;
      const cursor = seen && Date.now() - seen.getTime() <= withinMs && parsed(folder, name);
      return cursor && fileOf(cursor.reader) === name
        ? { reader: cursor.reader, seen_at: seen.toISOString() }
        : [];
    })
    .sort((one, other) => other.seen_at.localeCompare(one.seen_at));
}

function placeOf(cursor: Cursor | undefined): string {
  return JSON.stringify([cursor?.hash, cursor?.owed]);
}

function filesIn(folder: StoreFolder): string[] {
  return folder.list(FILES.readers).map((name) => `${FILES.readers}/${name}`);
}

/** Readers come one at a time, so looking once a day is enough. */
function clearOld(folder: StoreFolder): void {
  const mark = `${FILES.readers}/cleared`;
  if (ageOf(folder, mark) < 24 * 60 * MINUTE_MS) return;
  folder.write(mark, "");
  for (const name of filesIn(folder)) if (ageOf(folder, name) > LIFETIME_MS) folder.remove(name);
}

export function ageOf(folder: StoreFolder, name: string): number {
  return Math.abs(Date.now() - (folder.stat(name)?.mtimeMs ?? 0));
}

/** A sandbox may forbid either folder, and a disk may be full. Neither may fail a read. */
export function ifAllowed<Result>(change: () => Result): Result | undefined {
  try {
    return change();
  } catch (error) {
    if (!systemCode(error)?.startsWith("E")) throw error;
    return undefined;
  }
}

import {
  chmodSync,
  chownSync,
  closeSync,
  fsyncSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";

export const DRAFT_SUFFIX = ".handoff-draft";

/** A file's content in parts. For a large one, joining them would cost more than writing them. */
export type Pieces = readonly (string | Uint8Array)[];

interface WriteOptions {
  mode?: number;
  /** The new file survives a power cut. */
  sync?: boolean;
  /** A file that is replaced keeps its mode and its owner. */
  keepAccess?: boolean;
  /** The store's lock is held, so one draft name serves, and killed writes leave no pile. */
  locked?: boolean;
}

/** Writes a draft and renames it, so that a reader sees the old file or the new, never a part. */
export function replaceFile(
  path: string,
  content: string | Uint8Array | Pieces,
  { mode = 0o666, sync = false, keepAccess, locked }: WriteOptions = {},
): void {
  const old = keepAccess ? statSync(path, { throwIfNoEntry: false }) : undefined;
  const name = locked ? `${basename(path)}.draft` : crypto.randomUUID() + DRAFT_SUFFIX;
  const draft = join(dirname(path), `.${name}`);
  try {
    if (locked) rmSync(draft, { force: true, recursive: true });
    // Created exclusively, so that a link in the draft's place is never followed.
    const descriptor = openSync(draft, "wx", old ? 0o600 : mode);
    try {
      for (const piece of [content].flat()) writeFileSync(descriptor, piece);
      if (sync) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    if (old) chmodSync(draft, old.mode);
    if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
  if (sync) syncFolder(dirname(path));
}

/** Makes a rename in the folder survive a power cut. */
export function syncFolder(folder: string): void {
  const descriptor = openSync(folder, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}

export function readIfFile(path: string): string | undefined {
  return isFile(path) ? readFileSync(path, "utf8") : undefined;
}

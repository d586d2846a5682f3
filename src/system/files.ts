import {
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

/**
 * A reader sees the old file or the new, never a part. The caller holds the store's lock, so one
 * draft name serves.
 */
export function replaceFile(path: string, content: string | Uint8Array, mode = 0o666): void {
  const draft = join(dirname(path), `.${basename(path)}.draft`);
  try {
    writeFileSync(draft, content, { mode });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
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

/**
 * Replacing a file that somebody may be editing. However late we check it, an edit can land before
 * the rename, or after it through a descriptor that was already open. So the old file is not
 * deleted but moved to a name that says how it looked, and goes only if it still looks like that.
 */
import type { Stats } from "node:fs";
import type { Pieces } from "../system/files.ts";
import { exchange, hasNoWriter } from "../system/inodes.ts";
import type { StoreFolder } from "./folder.ts";

const NAME = /^(.+)\.replaced-(\d+)-(.*)$/;

/** While a replaced file may be open, it stays if it is among the latest few or has been edited. */
const LATEST_KEPT = 6;
/** The mark of a name in which an edit was found. */
const EDITED = "-edited";
/** An edited one goes after this long without a change. */
const QUIET_MS = 3_600_000;

export interface Replaced {
  name: string;
  /** The projection that it was. */
  file: string;
  order: number;
  /** How it looked when all that it held was safe in the log. */
  signature: string;
}

/** Changes with every write to a file, and not with a rename. */
export function signatureOf({ ino, size, mtimeMs }: Stats): string {
  return `${ino}_${size}_${Math.round(mtimeMs * 1000)}`;
}

/** Oldest first. */
export function listReplaced(folder: StoreFolder, files: readonly string[]): Replaced[] {
  return folder
    .list()
    .flatMap((name) => {
      const [, file = "", order, signature = ""] = NAME.exec(name) ?? [];
      if (!files.includes(file)) return [];
      return { name, file, order: Number(order), signature: signature.replace(EDITED, "") };
    })
    .sort((one, other) => one.order - other.order);
}

let lastOrder = 0;

function nextOrder(): number {
  lastOrder = Math.max(lastOrder + 1, Date.now() * 1000);
  return lastOrder;
}

function nameFor(file: string, signature: string, isEdited: boolean): string {
  return `${file}.replaced-${nextOrder()}-${signature}${isEdited ? EDITED : ""}`;
}

/** `signature` is how the present file looked when it was checked. Call it holding the lock. */
export function swapIn(
  folder: StoreFolder,
  file: string,
  content: Pieces,
  signature = "",
  isEdited = false,
): void {
  const next = nameFor(file, signature, isEdited);
  // Under that name a part of a file would pass for an edit, so it gets there whole.
  folder.write(`${file}.next`, content, { locked: true });
  folder.rename(`${file}.next`, next);
  if (folder.has(file) && exchange(folder.path(next), folder.path(file))) return;
  if (folder.link(next, file)) folder.remove(next);
  else {
    // Without an exchange, only an editor's rename between these two calls goes unseen.
    folder.link(file, nameFor(file, signature, isEdited));
    folder.rename(next, file);
  }
}

/** Notes that the edit in a replaced file is in the log, as far as `signature`. */
export function markTakenIn(
  folder: StoreFolder,
  name: string,
  file: string,
  signature: string,
): void {
  folder.rename(name, nameFor(file, signature, true));
}

/** Moves an edit that cannot go into the log to a name of its own, and returns the path. */
export function setAside(folder: StoreFolder, name: string, file: string): string {
  const aside = `${file}.set-aside-${nextOrder()}`;
  folder.rename(name, aside);
  return folder.path(aside);
}

/**
 * Deletes the replaced files that hold nothing new. After a redaction none may stay, since they
 * have the text. Returns whether any has changed.
 */
export function sweepReplaced(
  folder: StoreFolder,
  files: readonly string[],
  isRedacted: boolean,
): boolean {
  let hasChanged = false;
  for (const [age, { name, signature }] of listReplaced(folder, files).reverse().entries()) {
    const isClosed = folder.has(name) && hasNoWriter(folder.path(name));
    // Looked at second, so that a writer's last line is seen.
    const stats = folder.stat(name);
    if (!stats) continue;
    if (signatureOf(stats) !== signature) {
      hasChanged = true;
      continue;
    }
    const isRecent =
      age < LATEST_KEPT || (name.endsWith(EDITED) && Date.now() - stats.mtimeMs < QUIET_MS);
    if (isClosed || isRedacted || !isRecent) folder.remove(name);
  }
  return hasChanged;
}

/** The kept writes as a queue: their order, which go by themselves, and setting one aside. */
import { keptWrites } from "../kept-writes.ts";
import type { Store } from "../store.ts";
import {
  isOwnUnsent,
  saveUnsent,
  type Unsent,
  unsentName,
  unsentPath,
  unsentSchema,
} from "./unsent.ts";

export interface KeptWrite {
  id: string;
  /** Only if this user provably kept it: another's is neither shown nor sent. */
  own?: Unsent;
}

export function readOwn(store: Store, id: string): Unsent | undefined {
  const text = store.folder.text(unsentName(id));
  if (!text || !isOwnUnsent(store, text)) return undefined;
  return unsentSchema.safeParse(JSON.parse(text), { jitless: true }).data;
}

/** Oldest first. A file's own date changes when a repeat or a redaction rewrites it. */
export function keptInOrder(store: Store): KeptWrite[] {
  return keptWrites(store)
    .map((id) => ({ id, own: readOwn(store, id) }))
    .sort((one, other) => (one.own?.kept?.at ?? 0) - (other.own?.kept?.at ?? 0));
}

export function isQueued(unsent: Unsent | undefined): boolean {
  return unsent?.kept?.queued === true && !unsent.failed;
}

export function queuedIds(store: Store): string[] {
  if (store.home !== "git") return [];
  return keptInOrder(store).flatMap(({ id, own }) => (isQueued(own) ? id : []));
}

/** It stays for a person to read, and no longer goes by itself. */
export function setAside(store: Store, id: string, code: string): void {
  const unsent = readOwn(store, id);
  if (unsent)
    saveUnsent(store, id, `${JSON.stringify({ ...unsent, failed: code }, null, 2)}\n`, true);
}

export function asideHint(store: Store, id: string): string {
  const again = `Try it again with \`handoff-steward resend ${id}\``;
  return `${again}, or drop it by deleting ${unsentPath(store, id)}`;
}

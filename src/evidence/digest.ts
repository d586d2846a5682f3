/** A file's state as one word. */
import { createHash } from "node:crypto";
import { closeSync, lstatSync, openSync, readlinkSync, readSync } from "node:fs";
import { basename } from "node:path";
import { ABSENT, FOLDER, UNREADABLE } from "../handoff/record.ts";
import { FILES } from "../store/layout.ts";
import { systemCode } from "../system/errors.ts";

/**
 * Closing any handle to one of SQLite's files would drop this process's lock on it, so they are
 * never opened.
 */
export function isDatabaseFile(path: string): boolean {
  return [FILES.database, FILES.turnstile].some((name) => basename(path).startsWith(name));
}

const buffer = Buffer.allocUnsafe(1 << 18);

/** The SHA-256 of a file, or of where a link points, as git sees it. Links are never followed. */
export function digestOf(path: string): string {
  if (isDatabaseFile(path)) return UNREADABLE;
  try {
    const stats = lstatSync(path.replace(/(?<=.)\/$/, ""));
    if (stats.isDirectory()) return FOLDER;
    if (stats.isSymbolicLink())
      return createHash("sha256").update(readlinkSync(path)).digest("hex");
    return stats.isFile() ? hashContents(path) : UNREADABLE;
  } catch (error) {
    // A name that is not UTF-8 reaches us with replacement characters, and no longer leads to its
    // file.
    const gone =
      ["ENOENT", "ENOTDIR"].includes(systemCode(error) ?? "") && !path.includes("\uFFFD");
    return gone ? ABSENT : UNREADABLE;
  }
}

function hashContents(path: string): string {
  const hash = createHash("sha256");
  const descriptor = openSync(path, "r");
  try {
    for (let size = readSync(descriptor, buffer); size > 0; size = readSync(descriptor, buffer)) {
      hash.update(buffer.subarray(0, size));
    }
  } finally {
    closeSync(descriptor);
  }
  return hash.digest("hex");
}

export function isHash(digest: string): boolean {
  return /^[0-9a-f]{64}$/.test(digest);
}

/** A file's state as one word, by which a later change to it shows. */

import { createHash } from "node:crypto";
import { closeSync, lstatSync, openSync, readlinkSync, readSync } from "node:fs";
import { systemCode } from "../system/errors.ts";
import { isDatabaseFile } from "./files.ts";

/** What stands in place of a file's SHA-256. */
export const ABSENT = "non-existent";
export const FOLDER = "folder";
export const UNREADABLE = "unreadable";

const buffer = Buffer.allocUnsafe(1 << 18);

/** The SHA-256 of a file, or of where a link points, as git sees it. Links are never followed. */
export function digestOf(path: string, store: string | undefined): string {
  if (isDatabaseFile(path)) return UNREADABLE;
  try {
    const stats = lstatSync(path.replace(/(?<=.)\/$/, ""));
    if (stats.isDirectory()) return FOLDER;
    if (stats.isSymbolicLink())
      return createHash("sha256").update(readlinkSync(path)).digest("hex");
    return stats.isFile() && !isDatabaseFile(path, store) ? hashContents(path) : UNREADABLE;
  } catch (error) {
    // A name that is not UTF-8 arrives with replacement characters, and leads to no file.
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

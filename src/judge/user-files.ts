/**
 * The small files in the user's config folder: keys, a server's address, consents. Only the user
 * can read them.
 */

import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { configFolder, type Environment } from "../system/environment.ts";
import { replaceFile } from "../system/files.ts";

export function userFilePath(env: Environment, name: string): string {
  return join(configFolder(env), name);
}

/** A sandbox may forbid the file, which is the same as not having it. */
export function readUserFile(env: Environment, name: string): string | undefined {
  try {
    return readFileSync(userFilePath(env, name), "utf8").trim() || undefined;
  } catch {
    return undefined;
  }
}

export function saveUserFile(env: Environment, name: string, content: string): void {
  const path = userFilePath(env, name);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  replaceFile(path, `${content}\n`, { mode: 0o600 });
}

export function deleteUserFile(env: Environment, name: string): void {
  rmSync(userFilePath(env, name), { force: true });
}

/** How a host, or an agent's shell, starts this program. */
import { delimiter, join } from "node:path";
import { type Environment, variable } from "./environment.ts";
import { isFile } from "./files.ts";

export function isOnPath(env: Environment, executable: string): boolean {
  const folders = variable(env, "PATH")?.split(delimiter) ?? [];
  return folders.some((folder) => folder !== "" && isFile(join(folder, executable)));
}

/** Hosts expand `$NAME` and `{env:NAME}` in their settings, quoted or not. */
export function hostWouldExpand(word: string): boolean {
  return /[${]/.test(word);
}

/**
 * Words as a shell reads them back. The quotes close and reopen after `$` and `{`, which leaves
 * nothing to expand.
 */
export function shellLine(words: readonly string[]): string {
  const quote = (word: string): string =>
    `'${word.replaceAll("'", "'\\''").replace(/[${]/g, "$&''")}'`;
  return words.map((word) => (/^[\w./-]+$/.test(word) ? word : quote(word))).join(" ");
}

/** Finding a program, and spelling a command for the shell. */
import { accessSync, constants } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { type Environment, variable } from "./environment.ts";
import { isFile } from "./files.ts";

/**
 * The first file of this name on PATH. One that we are `toRun` must be executable, and in no
 * relative folder, which would let a cloned repository supply the program.
 */
export function findOnPath(
  env: Environment,
  name: string,
  { toRun = false } = {},
): string | undefined {
  return (variable(env, "PATH")?.split(delimiter) ?? [])
    .filter((folder) => (toRun ? isAbsolute(folder) : folder !== ""))
    .map((folder) => join(folder, name))
    .find(toRun ? isExecutable : isFile);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return isFile(path);
  } catch {
    return false;
  }
}

/** The program and arguments that run a line of shell. */
export function inShell(line: string): [string, ...string[]] {
  return ["/bin/sh", "-c", line];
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

/** Leaving the mark by which quiet.ts spares a session's next hooks all work. */
import { lstatSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { systemCode } from "../system/errors.ts";
import { isFile, replaceFile } from "../system/files.ts";
import { lookOf, type MarkPlace, type QuietMark } from "./quiet.ts";

/** A file's times move in steps, so two changes within one step look like one. */
const FINE_STEP_MS = 20;
const COARSE_STEP_MS = 2000;

const KEPT_MS = 24 * 3600 * 1000;

/** `from` is when the hook began to look. What changed since then, it may have missed. */
export function markQuiet(
  { path, situation }: MarkPlace,
  paths: readonly string[],
  from: number,
  until: number,
): void {
  try {
    const watched = paths.map((file): [string, string] => [file, lookOf(file)]);
    if (paths.some((file) => mayHaveChanged(file, from))) return;
    if (!isFile(path)) makeRoom(dirname(path), from);
    const mark: QuietMark = { situation, watched, from, until };
    replaceFile(path, JSON.stringify(mark), { mode: 0o600 });
  } catch (error) {
    // Without a mark the next hook only takes longer.
    if (!systemCode(error)?.startsWith("E")) throw error;
  }
}

function mayHaveChanged(file: string, since: number): boolean {
  const changed = lstatSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  return changed > since - (changed % 1000 === 0 ? COARSE_STEP_MS : FINE_STEP_MS);
}

function makeRoom(folder: string, now: number): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const old of readdirSync(folder).map((name) => join(folder, name))) {
    const made = statSync(old, { throwIfNoEntry: false })?.mtimeMs ?? now;
    if (now - made > KEPT_MS) rmSync(old, { force: true });
  }
}

/**
 * Proof that this user, and no stranger, put something into a store: an empty file named by its
 * hash in the user's state folder, where a clone cannot reach.
 */
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runtime } from "#runtime";
import { type Environment, stateFolder } from "../system/environment.ts";
import { unlessForbidden } from "../system/errors.ts";

/** What is marked: its kind, then whatever must stay the same. */
export type Marked = readonly [kind: "unsent" | "handoff_dir", ...facts: string[]];

function markPath(env: Environment, marked: Marked): string {
  return join(stateFolder(env), "own", runtime.sha256(JSON.stringify(marked)));
}

export function isOwn(env: Environment, marked: Marked): boolean {
  return existsSync(markPath(env, marked));
}

/** A sandbox commonly forbids the home folder. The thing then counts as anybody's. */
export function markAsOwn(env: Environment, marked: Marked): void {
  const path = markPath(env, marked);
  unlessForbidden(() => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, "");
  });
}

export function unmark(env: Environment, marked: Marked): void {
  unlessForbidden(() => rmSync(markPath(env, marked), { force: true }));
}

/** Fetching other machines' writes in a process of its own: a hook must not wait for a network. */
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runtime } from "#runtime";
import { startDetached } from "../operations/detached.ts";
import { type Environment, stateFolder } from "../system/environment.ts";

/** The least time between two fetches for one store, whichever sessions ask. */
export const FETCH_PAUSE_MS = 15_000;

/** What it brings is told by a later hook. */
export async function fetchInBackground(env: Environment, root: string): Promise<void> {
  const mark = join(stateFolder(env), "quiet", `fetched.${runtime.sha256(root).slice(0, 32)}`);
  try {
    const last = statSync(mark, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Math.abs(Date.now() - last) < FETCH_PAUSE_MS) return;
    mkdirSync(dirname(mark), { recursive: true, mode: 0o700 });
    writeFileSync(mark, root);
  } catch {
    // Nothing would limit the rate, so the replica is left to the next command.
    return;
  }
  // Any reading command catches a replica up first.
  await startDetached(env, root, ["status"]);
}

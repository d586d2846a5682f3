/**
 * What the watchdog remembers of a store between passes. It is kept in a file, so that
 * `watch --once` has it too.
 */

import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runtime } from "#runtime";
import { type Environment, stateFolder } from "../system/environment.ts";
import { replaceFile } from "../system/files.ts";

/** A job that failed waits twice as long each time. */
export interface BackOff {
  failures: number;
  /** In milliseconds since 1970. */
  until: number;
}

export interface Heartbeat {
  /** When the last pass ended. */
  at: string;
  /** The seconds between passes; none for a single pass. */
  interval?: number;
  /** The store, and the number of its last escalation that `--notify` was told of. */
  notified?: { store_id: string; number: number };
  backOff: { judge?: BackOff; notify?: BackOff };
}

function pathOf(env: Environment, root: string): string {
  return join(stateFolder(env), "watch", `${runtime.sha256(root).slice(0, 16)}.json`);
}

export function lastPass(env: Environment, root: string): Heartbeat | undefined {
  try {
    return { backOff: {}, ...JSON.parse(readFileSync(pathOf(env, root), "utf8")) };
  } catch {
    return undefined;
  }
}

/** Best effort: a sandbox may forbid the state folder, and a running watchdog remembers anyway. */
export function recordPass(env: Environment, root: string, heartbeat: Heartbeat): void {
  const path = pathOf(env, root);
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    replaceFile(path, JSON.stringify(heartbeat));
  } catch {
    // `doctor` then reports that it has seen no pass.
  }
}

export { WATCHDOG } from "../operations/detached.ts";

/** The pause after a failure, given how many came before: 2 s, doubling up to five minutes. */
export function backOffMs(failures: number): number {
  return Math.min(2000 * 2 ** failures, 300_000);
}

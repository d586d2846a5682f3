/** How long to wait for another process, and telling one that is stuck from one that is at work. */
import { isBusy } from "./faults.ts";
import type { StoreFolder } from "./folder.ts";
import { FILES } from "./layout.ts";

/** Writers wait rather than fail. Only a paused process keeps a lock this long. */
export const PATIENCE_MS = 120_000;

/** Whoever keeps a lock this long and writes nothing counts as stuck. */
export const STUCK_MS = 1000;

/** Whether to go on waiting for a process that is stuck. The stores of one process share it. */
export interface Patience {
  /** A read blocks its thread while it waits, so this is never so in a server. */
  reads: boolean;
  writes: boolean;
}

/**
 * The wait for one of the locks. It outlasts a call, so that a stuck process costs one wait,
 * however many requests meet it.
 */
export class LockWait {
  private seen: { progress: string; at: number } | undefined;

  constructor(private readonly folder: StoreFolder) {}

  /** Whether an attempt that failed with this error is worth repeating. */
  goesOn(error: unknown, deadline: number, isPatient: boolean): boolean {
    const now = Date.now();
    if (!isBusy(error)) return false;
    const progress = [FILES.database, `${FILES.database}-journal`]
      .map((name) => this.folder.stat(name)?.mtimeMs)
      .join();
    if (this.seen?.progress !== progress) this.seen = { progress, at: now };
    return now < deadline && (isPatient || now - this.seen.at < STUCK_MS);
  }

  end(): void {
    this.seen = undefined;
  }
}

/** A pause grows by its first length for each `SLOWING_MS` waited. */
const SLOWING_MS = 50;
const LONGEST_PAUSE_MS = 200;

/**
 * The longest pause before the next look. A long wait means a crowd, and a crowd that kept looking
 * at full pace would take the processor from the one process that it is waiting for.
 */
export function pauseAfter(waitedMs: number, firstMs: number): number {
  return Math.min(firstMs * (1 + waitedMs / SLOWING_MS), LONGEST_PAUSE_MS);
}

/** Polls instead of blocking in SQLite, so that a server keeps answering reads while it waits. */
export async function poll<Result>(
  goesOn: (error: unknown) => boolean,
  pauseMs: number,
  attempt: () => Result,
): Promise<Result> {
  const start = performance.now();
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (!goesOn(error)) throw error;
      const longest = pauseAfter(performance.now() - start, pauseMs);
      await new Promise((resolve) => setTimeout(resolve, 1 + Math.random() * longest));
    }
  }
}

/** Whether the promise settles in that time. */
export function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    const settled = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    promise.then(settled, settled);
  });
}

/** Waiting for the log to say something. It is polled, since a file watch would drop the lock. */

import { setTimeout as sleep } from "node:timers/promises";
import type { Store } from "../store/store.ts";
import { explain, failure } from "../system/errors.ts";

const POLL_MS = 200;
const CATCH_UP_MS = 1000;

export interface Limits {
  ms: number;
  signal?: AbortSignal;
}

/**
 * Calls `look` until it finds something, and returns undefined when the time is up. No lock is held
 * in between, and nothing is looked at once it is cancelled.
 */
export async function pollUntil<Found>(
  store: Store,
  look: () => Found | undefined,
  { ms, signal }: Limits,
): Promise<Found | undefined> {
  const deadline = performance.now() + ms;
  let catchUpAt = performance.now() + CATCH_UP_MS;
  let hasLooked = false;
  for (;;) {
    if (signal?.aborted)
      throw failure("cancelled", "The wait was cancelled.", "Nothing was lost: wait again.");
    const left = deadline - performance.now();
    try {
      const found = look();
      if (found !== undefined) return found;
      hasLooked = true;
    } catch (error) {
      // A stuck writer is waited out, but "not yet" is never said of a store that was not read.
      if (explain(error).code !== "busy" || (left <= 0 && !hasLooked)) throw error;
    }
    if (left <= 0) return undefined;
    if (performance.now() >= catchUpAt) {
      catchUpAt = performance.now() + CATCH_UP_MS;
      // Not awaited: a replica's home that is away must not hold up the deadline.
      store.catchUp().catch(() => {});
    }
    await sleep(Math.min(POLL_MS, left), undefined, { signal }).catch(() => {});
  }
}

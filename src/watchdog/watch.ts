/**
 * The watch loop. It polls, because on Deno a file watcher on the folder would drop SQLite's lock.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { isStore } from "../store/layout.ts";
import { isArchived } from "../store/locate.ts";
import { listSpares } from "../store/spare.ts";
import type { Store } from "../store/store.ts";
import type { Environment } from "../system/environment.ts";
import { type FailedPass, type Pass, Watcher, type WatchOptions } from "./watcher.ts";

export const DEFAULT_INTERVAL_SECONDS = 5;

/**
 * Every store that this user has written to and not archived. Each has a spare copy, which says
 * where it is.
 */
export function knownRoots(env: Environment): string[] {
  return [...new Set(listSpares(env).map(({ root }) => root))].filter(
    (root) => isStore(root) && !isArchived(root),
  );
}

/**
 * Reports each pass in which something happened, until the signal aborts. Without an interval it
 * makes one round.
 */
export async function* watch(
  stores: () => Store[],
  options: WatchOptions,
): AsyncGenerator<Pass | FailedPass> {
  const { intervalSeconds, signal } = options;
  const watchers = new WeakMap<Store, Watcher>();
  let news = new AbortController();
  // Another machine's write ends the pause between rounds.
  const wake = (): void => news.abort();
  while (!signal.aborted) {
    news = new AbortController();
    for (const store of stores()) {
      const watcher = watchers.get(store) ?? new Watcher(store, options);
      watchers.set(store, watcher);
      if (intervalSeconds !== undefined) await store.follow(wake);
      const report = await watcher.pass();
      if (report) yield report;
    }
    if (intervalSeconds === undefined) return;
    signal.addEventListener("abort", wake);
    if (!signal.aborted)
      await sleep(intervalSeconds * 1000, undefined, { signal: news.signal }).catch(() => {});
    signal.removeEventListener("abort", wake);
  }
}

/** Keeps one store reconciled until the signal aborts. It outlives errors. */
export async function keepWatch(store: Store, options: WatchOptions): Promise<void> {
  for await (const _ of watch(() => [store], {
    intervalSeconds: DEFAULT_INTERVAL_SECONDS,
    ...options,
  }));
}

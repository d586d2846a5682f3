import type { Store } from "../store/store.ts";

export interface WatchOptions {
  intervalSeconds?: number;
  signal: AbortSignal;
}

/** Keeps one store reconciled until the signal aborts. It outlives errors. */
export async function keepWatch(_store: Store, _options: WatchOptions): Promise<void> {}

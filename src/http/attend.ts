/** Keeping a replica fresh for as long as somebody looks at its page. */
import type { Store } from "../store/store.ts";

const CONTACT_MS = 10_000;

/** By store, so that several tabs cost no more than one. */
const contactedAt = new WeakMap<Store, number>();

/**
 * Asks the home for news if that is due, and does not wait. Left alone, a git remote is asked only
 * once in `fetch_seconds`, and a quiet database ever more rarely.
 */
export function attend(store: Store): void {
  // The follower has its own pace for a home that is away.
  if (store.behind || Math.abs(Date.now() - (contactedAt.get(store) ?? 0)) < CONTACT_MS) return;
  contactedAt.set(store, Date.now());
  void store.catchUp(undefined, store.home === "git" ? "now" : "if due");
}

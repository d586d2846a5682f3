/** A git replica's way over to PostgreSQL. */
import { type GitPlace, type Place, placeOf } from "../place.ts";
import type { Store } from "../store.ts";
import type { GitHome } from "./git/home.ts";
import type { Pull } from "./git/seal.ts";

export interface Departure {
  catchUp(): Promise<unknown>;
  seal(): Promise<void>;
  /** Deletes the cache, whose copy of the log no later redaction would reach. */
  forget(): void;
}

/** Nothing, unless going to `place` means leaving a branch. */
export async function departureFor(store: Store, place: Place): Promise<Departure | undefined> {
  const from = placeOf(store.folder);
  if (from?.home !== "git" || place.home === "git") return undefined;
  const { drainBranch, sealBranch } = await import("./git/seal.ts");
  const replica = await store.replica();
  const site = (await replica.home(from)) as GitHome;
  const pull: Pull = (log) => replica.pull(log);
  return {
    catchUp: () => drainBranch(site, pull),
    seal: () => sealBranch(site, pull),
    forget: () => site.cache.discard(),
  };
}

/** Deletes the old cache of a replica that has followed its log from one branch to another. */
export async function forgetBranch(
  store: Store,
  from: Place | undefined,
  to: GitPlace,
): Promise<void> {
  if (from?.home !== "git" || (from.remote === to.remote && from.ref === to.ref)) return;
  // A mark that names no valid place has no cache.
  const site = await (await store.replica()).home(from).catch(() => undefined);
  (site as GitHome | undefined)?.cache.discard();
}

/** A git replica's way over to PostgreSQL. */
import { type Place, placeOf } from "../place.ts";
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

/** Putting a store's log into a home, or putting back what its home has lost. */

import { refusal } from "../../system/errors.ts";
import { damaged } from "../faults.ts";
import { formatOf, raisingRow } from "../format.ts";
import { FORMAT } from "../layout.ts";
import { hashAt, headOf } from "../log.ts";
import { markAsReplica, type Place } from "../place.ts";
import type { Store } from "../store.ts";
import { checkLog } from "../verify.ts";
import { PATIENCE_MS, type Progress } from "./home.ts";
import { departureFor } from "./move.ts";
import { mismatchOf, type SyncState, syncStateOf } from "./sync-state.ts";

/** Returns how many events the home lacked. */
export async function publish(store: Store, place: Place, progress: Progress): Promise<number> {
  const problem = checkLog(store);
  if (problem) throw damaged(store.root, problem);
  const replica = await store.replica();
  const departure = await departureFor(store, place);
  await departure?.catchUp();
  let compared: SyncState;
  const published = await (await replica.home(place)).publish({
    async compare(log) {
      compared = await syncStateOf(store, log);
      const mismatch = mismatchOf(compared, refusal);
      if (mismatch) throw mismatch;
      return compared;
    },
    pull: (log) => replica.pull(log, undefined, progress),
    async adopt() {
      // Only now has the database shown that it fits, and takes this user's writes.
      await departure?.seal();
      await adopt(store, place, compared);
      departure?.forget();
    },
    progress,
  });
  await replica.catchUp(PATIENCE_MS.contact, progress);
  await store.project();
  return published;
}

/**
 * Makes the store a replica, unless it has just written something of its own where the home has
 * other events.
 */
export function adopt(store: Store, place: Place, { log, head, end }: SyncState): Promise<void> {
  return store.database.locked((sql) => {
    if (!store.isReplica && head.seq < end && hashAt(sql, head.seq + 1)) {
      throw refusal(
        `${log.wording.code}_diverged`,
        "The store was written to meanwhile.",
        "Run the command again.",
      );
    }
    markAsReplica(store.root, place);
  });
}

/** Release 0.1.0 would take a git replica for PostgreSQL's, so it must refuse the store first. */
export function raiseFormat(store: Store, author: string): Promise<void> {
  return store.database.locked((sql) => {
    if (store.isReplica || formatOf(sql) >= FORMAT) return;
    store.views.apply(sql, raisingRow(headOf(sql), store.env.now().toISOString(), author));
    sql.exec("COMMIT");
  });
}

/** Putting a store's log into the database, or putting back what the database has lost. */

import { refusal } from "../../system/errors.ts";
import { markAsReplica } from "../create.ts";
import { damaged } from "../faults.ts";
import { identityOf } from "../identity.ts";
import { BEFORE_FIRST, type Head, hashAt, rowsAfter } from "../log.ts";
import type { Store } from "../store.ts";
import { checkLog } from "../verify.ts";
import { batchOf } from "./absorb.ts";
import type { Progress } from "./connection.ts";
import { type Connection, PATIENCE_MS } from "./connection.ts";
import { unreachable } from "./faults.ts";
import { mismatchOf, type SyncState, syncStateOf } from "./sync-state.ts";
import { append, commit, ensureTable, lock } from "./table.ts";

/** One transaction, so nobody joins half a log. Returns how many events the database lacked. */
export async function publish(store: Store, progress: Progress): Promise<number> {
  const problem = checkLog(store);
  if (problem) throw damaged(store.root, problem);
  const replica = await store.replica();
  const published = await replica.link.use(PATIENCE_MS.contact, async (connection) => {
    await ensureTable(connection);
    await lock(connection, store.read(identityOf).goal_id);
    const syncState = await syncStateOf(store, connection, PATIENCE_MS.contact);
    const mismatch = mismatchOf(syncState, refusal);
    if (mismatch) throw mismatch;
    const bulk = await upload(store, connection, syncState, syncState.end, progress);
    // Marked before the commit: after an interruption writes are refused, where they would else go
    // past the database.
    await adopt(store, syncState);
    const end = await upload(store, connection, syncState, bulk, progress);
    await commit(connection);
    return end - syncState.end;
  });
  await replica.catchUp(PATIENCE_MS.contact, progress);
  await store.project();
  return published;
}

/**
 * Makes the store a replica, unless it has just written something of its own where the database has
 * other events.
 */
export function adopt(store: Store, { head, end }: SyncState): Promise<void> {
  return store.database.locked((sql) => {
    if (!store.isReplica && head.seq < end && hashAt(sql, head.seq + 1)) {
      throw refusal(
        "database_diverged",
        "The store was written to meanwhile.",
        "Run the command again.",
      );
    }
    markAsReplica(store.root);
  });
}

/** Sends the events after `from`, and returns the number of the last. */
async function upload(
  store: Store,
  connection: Connection,
  syncState: SyncState,
  from: number,
  progress: Progress,
): Promise<number> {
  for (let seq = from; ; ) {
    const batch = store.read((sql) => {
      const base: Head = { seq, hash: hashAt(sql, seq) ?? BEFORE_FIRST.hash };
      return batchOf(sql, base, rowsAfter(sql, seq));
    });
    if (batch.rows.length === 0) return seq;
    if (!(await append(connection, syncState.goal_id, crypto.randomUUID(), batch)))
      throw unreachable("the connection broke");
    seq += batch.rows.length;
    progress(`Publishing: ${seq} of ${Math.max(seq, syncState.head.seq)} events`);
  }
}

/** How a store's log stands to the database's. The hash chain makes one comparison enough. */

import { failure, type StewardError } from "../../system/errors.ts";
import { count } from "../../text/text.ts";
import type { Access } from "../database.ts";
import type { LocalStore } from "../features.ts";
import { identityOf } from "../identity.ts";
import { type Head, hashAt, headOf } from "../log.ts";
import type { Connection } from "./connection.ts";
import { type Probe, probe } from "./table.ts";

export interface SyncState extends Pick<Probe, "clock" | "end"> {
  goal_id: string;
  /** Where the store's own log ends. */
  head: Head;
  /** `same` means that one log is the beginning of the other. */
  history: "same" | "diverged" | "another store";
}

/** The store is read first, so a database that ends earlier has truly lost events. */
export async function syncStateOf(
  store: LocalStore,
  connection: Connection,
  patienceMs: number,
  access?: Access,
): Promise<SyncState> {
  const { goal_id, head } = store.read(
    (sql) => ({ ...identityOf(sql), head: headOf(sql) }),
    access,
  );
  const { clock, end, first_hash, common_hash } = await probe(
    connection,
    goal_id,
    head.seq,
    patienceMs,
  );
  const has = (seq: number, hash: string | null): boolean =>
    store.read((sql) => hashAt(sql, seq), access) === hash;
  const same = end === 0 || common_hash === head.hash || (end < head.seq && has(end, common_hash));
  return {
    goal_id,
    head,
    clock,
    end,
    history: same ? "same" : has(1, first_hash) ? "diverged" : "another store",
  };
}

/** Why the two logs cannot be joined up, if they cannot. */
export function mismatchOf(
  { goal_id, history }: SyncState,
  make = failure,
): StewardError | undefined {
  if (history === "same") return undefined;
  if (history === "another store") {
    const message =
      `The database holds a different store with the goal id ${goal_id}. ` +
      "The two are not mixed.";
    return make(
      "database_other_store",
      message,
      "Use another database, or put that store beside this one with: " +
        `handoff-steward join ${goal_id} --root NEW_FOLDER`,
    );
  }
  return make(
    "database_diverged",
    `This store and the database each have events of ${goal_id} that the other lacks. ` +
      "Both are kept as they are.",
    "Save this side with `handoff-steward export`, and get the database's with: " +
      `handoff-steward join ${goal_id} --root NEW_FOLDER`,
  );
}

/** Why a replica cannot go on from the database's log, if it cannot. */
export function obstacleOf(syncState: SyncState): StewardError | undefined {
  const { goal_id, head, end } = syncState;
  const mismatch = mismatchOf(syncState);
  if (mismatch || end >= head.seq) return mismatch;
  const cause =
    end === 0
      ? "it is another database, it was emptied, or `share` was interrupted"
      : "it was restored to an earlier point";
  return failure(
    "database_behind",
    `The database lacks ${count(head.seq - end, "event")} ` +
      `of ${goal_id} that this replica has: ${cause}.`,
    "If the address is right, " +
      "put them back from the replica that has most with: handoff-steward share",
  );
}

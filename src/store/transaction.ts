/** Deciding the writes that share one commit, each in a transaction of its own. */

import { StewardError } from "../system/errors.ts";
import { refuseSecrets } from "../text/secrets.ts";
import type { EventBody } from "./events.ts";
import { storeFault } from "./faults.ts";
import { formatOf, raisingRow } from "./format.ts";
import { FORMAT } from "./layout.ts";
import { headOf, nextRow } from "./log.ts";
import type { Sql } from "./sql.ts";
import type { Views } from "./views.ts";

/** A write in progress. Read the views through `sql`; change them only by appending events. */
export interface Transaction {
  readonly sql: Sql;
  readonly author: string;
  readonly now: Date;
  /** Logs the event and folds it, so that the next read sees it. Returns its `seq`. */
  append(body: EventBody, author?: string): number;
}

/**
 * Reads the views, decides, and appends. It is synchronous, so nothing slow can happen under the
 * lock. On a replica it may be run again, so it should have no effect but its events and its
 * result.
 */
export type Decide<Result> = (tx: Transaction) => Result;

export interface QueuedWrite {
  author: string;
  decide: Decide<unknown>;
  /** Decides, but keeps nothing. */
  rehearsal: boolean;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** Tells a writer its result, once the commit is safe. */
export type TellWriter = () => void;

/** What the writes of one group have in common. */
interface Shared {
  sql: Sql;
  views: Views;
  now: Date;
  ownKeys: readonly string[];
}

export function decideGroup(
  group: readonly QueuedWrite[],
  shared: Shared,
  root: string,
): TellWriter[] {
  const { sql } = shared;
  return group.map(({ author, decide, rehearsal, resolve, reject }) => {
    sql.exec("SAVEPOINT write");
    try {
      const result = decide(createTransaction(shared, author, rehearsal));
      sql.exec(rehearsal ? "ROLLBACK TO write; RELEASE write" : "RELEASE write");
      return () => resolve(result);
    } catch (error) {
      // A fault of the database ends the whole group. Anything else concerns one writer.
      if (!(error instanceof StewardError) && storeFault(error, root) !== error) throw error;
      sql.exec("ROLLBACK TO write; RELEASE write");
      return () => reject(error);
    }
  });
}

/** The first event that is kept raises an earlier format. A rehearsal keeps none. */
export function createTransaction(
  { sql, views, now, ownKeys }: Shared,
  author: string,
  rehearsal = false,
): Transaction {
  return {
    sql,
    author,
    now,
    append(body, as = author) {
      refuseSecrets([as, body], ownKeys);
      const at = now.toISOString();
      if (!rehearsal && formatOf(sql) < FORMAT) views.apply(sql, raisingRow(headOf(sql), at, as));
      const row = nextRow(headOf(sql), at, as, body);
      views.apply(sql, row);
      return row.seq;
    },
  };
}

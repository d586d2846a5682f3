import { refuseSecrets } from "../text/secrets.ts";
import type { EventBody } from "./events.ts";
import { formatOf, raisingRow } from "./format.ts";
import { FORMAT } from "./layout.ts";
import { headOf, nextRow } from "./log.ts";
import type { Sql } from "./sql.ts";
import { applyRow } from "./views.ts";

/** A write in progress. Read the views through `sql`; change them only by appending events. */
export interface Transaction {
  readonly sql: Sql;
  readonly author: string;
  readonly now: Date;
  /**
   * Logs the event and folds it at once, so that the next read sees it. Returns its sequence
   * number.
   */
  append(body: EventBody, author?: string): number;
}

/**
 * Reads the views, decides, and appends. It is synchronous, so nothing slow can happen under the
 * lock. On a replica it may be run again, so it should have no effect but its events and its
 * result.
 */
export type Decide<Result> = (tx: Transaction) => Result;

/** The first event that is kept raises an earlier format. A rehearsal keeps none. */
export function createTransaction(
  sql: Sql,
  author: string,
  now: Date,
  ownKeys: readonly string[],
  rehearsal = false,
): Transaction {
  return {
    sql,
    author,
    now,
    append(body, as = author) {
      refuseSecrets([as, body], ownKeys);
      const at = now.toISOString();
      if (!rehearsal && formatOf(sql) < FORMAT) applyRow(sql, raisingRow(headOf(sql), at, as));
      const row = nextRow(headOf(sql), at, as, body);
      applyRow(sql, row);
      return row.seq;
    },
  };
}

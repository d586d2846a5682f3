import { FORMAT } from "./layout.ts";
import { type EventRow, eventOf, type Head, rowWith } from "./log.ts";
import { DamagedRow, type Sql } from "./sql.ts";

export function formatOf(sql: Sql): number {
  return sql.value<number>("PRAGMA user_version") ?? 0;
}

/**
 * The row that brings a log to the present format.
 *
 * Its `type` and `id` are there only to stop release 0.1.0 on a replica, in `join` and in
 * `restore`. That release checks the format of the first event alone and skips events that it does
 * not know, so it would go on deciding from half the facts. But it lets a payload's `type` replace
 * the row's, and calls `id.charAt` when it folds a proposal. The TypeError rolls its transaction
 * back, and quotes our sentence to the user. `eventOf` drops both fields.
 */
export function raisingRow(head: Head, at: string, author: string): EventRow {
  const charAt = `This store is in format ${FORMAT}. Upgrade handoff-steward`;
  const payload = { format: FORMAT, type: "proposal_submitted", id: { charAt } };
  return rowWith(head, { at, type: "format_raised", author, payload: JSON.stringify(payload) });
}

/** The format that the log is in from this row on, if the row names one. */
export function formatNamedBy(row: EventRow): number | undefined {
  if (row.type !== "store_created" && row.type !== "format_raised") return undefined;
  const { format } = eventOf(row) as { format?: unknown };
  if (typeof format === "number" && Number.isInteger(format) && format >= 1) return format;
  throw new DamagedRow(`event ${row.seq} names no format`);
}

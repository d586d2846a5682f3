/** Reading dispatches, and the chains that they form. */

import type { EventOf } from "../../store/events.ts";
import { eventAt } from "../../store/log.ts";
import type { Sql } from "../../store/sql.ts";
import { badInput } from "../../system/errors.ts";
import { numberOf } from "../../text/ids.ts";
import { oneLine } from "../../text/text.ts";
import { type Condition, joined, requireTask } from "../tasks/board.ts";
import type { StoredTask } from "../tasks/fold.ts";

export interface DispatchRecord {
  id: string;
  /** Who must close it: its author, or whoever has taken over from them. */
  dispatcher: string;
  task: StoredTask;
  created: EventOf<"dispatch_created">;
  /** The latest return. */
  returned?: EventOf<"dispatch_returned">;
  closed?: EventOf<"dispatch_closed">;
}

export const UNCLOSED: Condition = ["closed IS NULL"];

/** Oldest first. */
export function dispatchesWhere(sql: Sql, conditions: Condition[], limit = -1): DispatchRecord[] {
  type Row = {
    number: number;
    dispatcher: string;
    created: number;
    returned: number | null;
    closed: number | null;
  };
  const [where, ...values] = joined("AND", conditions);
  return sql
    .all<Row>(`SELECT * FROM dispatches WHERE ${where} ORDER BY number LIMIT ?`, ...values, limit)
    .map((row) => ({
      id: `T-${row.number}`,
      dispatcher: row.dispatcher,
      task: requireTask(sql, `T-${row.number}`),
      created: eventAt<"dispatch_created">(sql, row.created),
      returned: row.returned === null ? undefined : eventAt<"dispatch_returned">(sql, row.returned),
      closed: row.closed === null ? undefined : eventAt<"dispatch_closed">(sql, row.closed),
    }));
}

export function requireDispatch(sql: Sql, id: string): DispatchRecord {
  const [record] = /^T-\d+$/.test(id) ? dispatchesWhere(sql, [["number = ?", numberOf(id)]]) : [];
  if (record) return record;
  const hint = "List them with: handoff-steward dispatch list --all";
  throw badInput("unknown_id", `There is no dispatch ${oneLine(id, 60)}.`, hint);
}

/** From the initiator's dispatch down to this one. Its length is this one's depth. */
export function chainOf(sql: Sql, id: string): DispatchRecord[] {
  const record = requireDispatch(sql, id);
  return [...(record.created.parent ? chainOf(sql, record.created.parent) : []), record];
}

/** Everybody whom the work passed through on its way to this dispatch's recipient. */
export function agentsAbove(sql: Sql, id: string): string[] {
  return [
    ...new Set(chainOf(sql, id).flatMap(({ created, dispatcher }) => [created.author, dispatcher])),
  ];
}

export function countDispatches(sql: Sql, conditions: Condition[]): number {
  const [where, ...values] = joined("AND", conditions);
  return sql.value<number>(`SELECT count(*) FROM dispatches WHERE ${where}`, ...values) ?? 0;
}

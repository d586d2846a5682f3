/** How the log tells what an import wrote, and what has been undone since. */
import { runtime } from "#runtime";
import type { Entry } from "../../document/entry.ts";
import { findRequest } from "../../gate/fold/proposals.ts";
import type { EventBody, LoggedEvent } from "../../store/events.ts";
import { type EventRow, eventOf, headOf } from "../../store/log.ts";
import type { Sql } from "../../store/sql.ts";
import type { Transaction } from "../../store/transaction.ts";
import type { Source } from "../part.ts";

/** A digest of the files, and the event after which the import began. */
export const IMPORT_ID = /^[0-9a-f]{6}-\d{1,12}$/;

const startOf = (id: string): number => Number(id.split("-")[1]);

export function latestImport(sql: Sql): string | undefined {
  const query = `SELECT payload ->> 'import_id' AS id FROM events
    WHERE id IS NOT NULL ORDER BY seq DESC LIMIT 1`;
  return sql.value<string>(query);
}

/** The same files again go on with the latest import, so one undo covers an interrupted one. */
export function importIdFor(sql: Sql, sources: readonly Source[]): string {
  const digest = runtime.sha256(JSON.stringify(sources.map(({ text }) => text))).slice(0, 6);
  const latest = latestImport(sql);
  const goesOn = latest?.startsWith(digest) && !isUndone(sql, latest);
  return latest && goesOn ? latest : `${digest}-${headOf(sql).seq}`;
}

/** The import's proposals, and its events about tasks, oldest first. */
export function eventsOfImport(sql: Sql, id: string): LoggedEvent[] {
  const query = "SELECT * FROM events WHERE seq > ? AND payload ->> 'import_id' = ? ORDER BY seq";
  return sql.all<EventRow>(query, startOf(id), id).map(eventOf);
}

export function hasWritten(sql: Sql, id: string, after: number): boolean {
  const query = "SELECT 1 FROM events WHERE seq > ? AND payload ->> 'import_id' = ? LIMIT 1";
  return sql.value(query, after, id) !== undefined;
}

export function isUndone(sql: Sql, id: string): boolean {
  const query = `SELECT 1 FROM events
    WHERE seq > ? AND type = 'document_changed' AND payload ->> '$.undone.import' = ?`;
  return sql.value(query, startOf(id), id) !== undefined;
}

/** An undo names the proposals that it takes back. It may be long, so it is not parsed here. */
export function isTakenBack(sql: Sql, proposal: string): boolean {
  const query = `SELECT 1 FROM mentions JOIN events USING (seq)
    WHERE id = ? AND type = 'document_changed' AND payload LIKE '{"undone":%'`;
  return sql.value(query, proposal) !== undefined;
}

/** Whether it was an undo that last retired the entry. */
export function wasTakenOut(sql: Sql, { id, version }: Entry): boolean {
  const query = `SELECT 1 FROM mentions JOIN events USING (seq)
    WHERE id = ? AND payload LIKE '{"undone":%' AND payload ->> 'version' = ?`;
  return sql.value(query, id, version) !== undefined;
}

/** A request that was taken back is made anew, under the next free id. */
export function standingRequest(sql: Sql, requestId: string): string {
  for (let round = 0; ; round++) {
    const id = round === 0 ? requestId : `${requestId}+${round}`;
    const earlier = findRequest(sql, id);
    if (!earlier || !isTakenBack(sql, earlier.proposal.id)) return id;
  }
}

type Mark = { import_id: string } | { undoes_import: string };

/** A transaction that puts the mark on each of its events. */
export function marking(tx: Transaction, mark: Mark): Transaction {
  return { ...tx, append: (body, author) => tx.append({ ...body, ...mark } as EventBody, author) };
}

export function markOf(event: LoggedEvent): { import_id?: string; undoes_import?: string } {
  return event as LoggedEvent & Mark;
}

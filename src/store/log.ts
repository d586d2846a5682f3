/** The append-only table of events, and the hash chain through it. */
import { runtime } from "#runtime";
import { isRecord } from "../text/json.ts";
import type { EventBody, EventOf, LoggedEvent, Stamp } from "./events.ts";
import { DamagedRow, parseStored, type Sql } from "./sql.ts";

export const LOG_SCHEMA = `CREATE TABLE events (
  seq INTEGER PRIMARY KEY, at TEXT NOT NULL, type TEXT NOT NULL, author TEXT NOT NULL,
  payload TEXT NOT NULL, payload_hash TEXT NOT NULL, hash TEXT NOT NULL)`;

/**
 * An event as it is stored. The chain covers `payload_hash`, not `payload`, so that a redaction
 * leaves it whole.
 */
export interface EventRow extends Stamp {
  type: string;
  payload: string;
  payload_hash: string;
  hash: string;
}

export interface Head {
  seq: number;
  hash: string;
}

export const BEFORE_FIRST: Head = { seq: 0, hash: "" };

export function headOf(sql: Sql): Head {
  return sql.get<Head>("SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1") ?? BEFORE_FIRST;
}

export function hashAt(sql: Sql, seq: number): string | undefined {
  return sql.value<string>("SELECT hash FROM events WHERE seq = ?", seq);
}

export function isRedactedSince(sql: Sql, seq: number): boolean {
  return sql.value("SELECT 1 FROM events WHERE seq > ? AND type = 'text_redacted'", seq) === 1;
}

export function chainHash(previous: string, row: Omit<EventRow, "hash">): string {
  return runtime.sha256(
    JSON.stringify([previous, row.seq, row.at, row.type, row.author, row.payload_hash]),
  );
}

/** The row that follows `head`. */
export function nextRow(
  head: Head,
  at: string,
  author: string,
  { type, ...body }: EventBody,
): EventRow {
  return rowWith(head, { at, type, author, payload: JSON.stringify(body) });
}

type Unchained = Pick<EventRow, "at" | "type" | "author" | "payload">;

export function rowWith(head: Head, fields: Unchained): EventRow {
  const row = { seq: head.seq + 1, ...fields, payload_hash: runtime.sha256(fields.payload) };
  return { ...row, hash: chainHash(head.hash, row) };
}

export function insertRow(
  sql: Sql,
  { seq, at, type, author, payload, payload_hash, hash }: EventRow,
): void {
  sql.run(
    "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)",
    seq,
    at,
    type,
    author,
    payload,
    payload_hash,
    hash,
  );
}

export function eventOf({ seq, at, type, author, payload }: EventRow): LoggedEvent {
  const body = parseStored<{ format: number }>(payload);
  // The rest of this payload is meant for an earlier release: see `raisingRow`.
  if (type === "format_raised") return { seq, at, type, author, format: body.format };
  const stamp = { seq, at, type, author };
  // The stamp comes first in the JSON, and no payload can replace it.
  return { ...stamp, ...body, ...stamp } as LoggedEvent;
}

export function eventAt<Type extends EventBody["type"]>(sql: Sql, seq: number): EventOf<Type> {
  const row = sql.get<EventRow>("SELECT * FROM events WHERE seq = ?", seq);
  if (!row) throw new DamagedRow(`event ${seq} is missing`);
  return eventOf(row) as EventOf<Type>;
}

/** Few enough that reading them keeps no writer waiting. */
const PAGE = 1000;

export function rowsAfter(sql: Sql, seq: number, limit = PAGE): EventRow[] {
  return sql.all<EventRow>("SELECT * FROM events WHERE seq > ? ORDER BY seq LIMIT ?", seq, limit);
}

/** Every row after `seq`. `fetch` is called for each page, and may open a read of its own. */
export function* pagedRows(fetch: (after: number) => EventRow[], seq = 0): Generator<EventRow> {
  for (let page = fetch(seq); page.length > 0; page = fetch(page.at(-1)?.seq ?? seq)) yield* page;
}

export function allRows(sql: Sql, seq = 0): Generator<EventRow> {
  return pagedRows((after) => rowsAfter(sql, after), seq);
}

/** The row as one line of an export or a spare copy. */
export function toLine({ seq, at, type, author, payload, payload_hash, hash }: EventRow): string {
  const stamp = JSON.stringify({ seq, at, type, author }).slice(0, -1);
  return `${stamp},"payload":${payload},"payload_hash":"${payload_hash}","hash":"${hash}"}`;
}

/** Nothing, unless the line is a whole event. */
export function fromLine(line: string): EventRow | undefined {
  try {
    const { seq, at, type, author, payload, payload_hash, hash } = JSON.parse(line);
    const whole =
      isRecord(payload) &&
      [at, type, author, payload_hash, hash].every((part) => typeof part === "string");
    return whole
      ? { seq, at, type, author, payload: JSON.stringify(payload), payload_hash, hash }
      : undefined;
  } catch {
    return undefined;
  }
}

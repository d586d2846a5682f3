/** What a person has not yet dismissed, counted by position in the log. */
import { type EventRow, eventOf, headOf } from "../store/log.ts";
import type { Sql } from "../store/sql.ts";
import { type Moment, momentOf, WORTH_TELLING } from "./timeline.ts";
import { byUrgency, type NewsRank, rankOfEvent } from "./urgency.ts";

/** Every event up to `after` is dismissed, and so are these later ones. */
export interface VisitMark {
  after: number;
  dismissed: number[];
}

export interface UnseenCount {
  total: number;
  /** Nothing up to this event is left, so a mark can be shortened to it. */
  floor: number;
  /** The document's version at that event. */
  version: number;
}

/** What becomes of a task is also posted as a message or a journal line, and is told only once. */
const UNSEEN = `FROM events WHERE seq > ? AND seq NOT IN (SELECT value FROM json_each(?))
  AND ${WORTH_TELLING}
  AND (type NOT IN ('message_sent', 'journal_added') OR payload ->> 'kind' IN ('message', 'note'))`;

const VERSION_AT = `SELECT payload ->> 'version' FROM events
  WHERE seq <= ? AND type = 'document_changed' ORDER BY seq DESC LIMIT 1`;

export function countUnseen(sql: Sql, { after, dismissed }: VisitMark): UnseenCount {
  type Row = { total: number; first: number | null };
  const query = `SELECT count(*) AS total, min(seq) AS first ${UNSEEN}`;
  const [row] = sql.all<Row>(query, after, JSON.stringify(dismissed));
  const floor = row?.first ? row.first - 1 : headOf(sql).seq;
  return { total: row?.total ?? 0, floor, version: sql.value<number>(VERSION_AT, floor) ?? 0 };
}

/** All of it is ranked before any is cut. Among equals the newest comes first. */
export function mostUrgentUnseen(
  sql: Sql,
  { after, dismissed }: VisitMark,
  limit: number,
): (Moment & { rank: NewsRank })[] {
  const ranked = sql
    .all<EventRow>(`SELECT * ${UNSEEN} ORDER BY seq DESC`, after, JSON.stringify(dismissed))
    .map(eventOf)
    .map((event) => ({ event, rank: rankOfEvent(sql, event) }));
  return byUrgency(ranked, ({ rank }) => rank)
    .slice(0, limit)
    .map(({ event, rank }) => ({ ...momentOf(sql, event), rank }));
}

/** The stretch of the log that a reader has not heard about. */
import type { EventBody, EventOf } from "../store/events.ts";
import { type EventRow, eventOf } from "../store/log.ts";
import type { Sql } from "../store/sql.ts";
import type { Cursor } from "./cursor.ts";

export type Heard = Pick<Cursor, "reader" | "seq" | "owed">;

export class NewsSpan {
  readonly reader: string;
  private readonly start: number;

  constructor(
    readonly sql: Sql,
    private readonly heard: Heard,
    readonly now: Date,
  ) {
    this.reader = heard.reader;
    this.start = Object.values(heard.owed).reduce((one, other) => Math.min(one, other), heard.seq);
  }

  /** The event after which whatever befalls this id is new to the reader. */
  after(id: string): number {
    return this.heard.owed[id] ?? this.heard.seq;
  }

  /** Oldest first. Some may be old news: ask `after` about each id. */
  events<Type extends EventBody["type"]>(...types: Type[]): EventOf<Type>[] {
    const query = `SELECT * FROM events
      WHERE seq > ? AND type IN (SELECT value FROM json_each(?)) ORDER BY seq`;
    const rows = this.sql.all<EventRow>(query, this.start, JSON.stringify(types));
    return rows.map(eventOf) as EventOf<Type>[];
  }
}

/** The ids that events mention: which are taken, and where each appears. */

import type { View } from "./events.ts";
import type { Sql } from "./sql.ts";

const ID = /^(?:[A-Z]-\d{1,12}|goal|current_state)$/;

/** Fields that hold users' own words, or ids that an event only brushes. */
const NOT_MENTIONS = new Set([
  "related",
  "unknown",
  "content",
  "text",
  "key",
  "value",
  "refs",
  "evidence",
  "answers",
]);

function collectIds(value: unknown, found: Set<string>): Set<string> {
  if (typeof value === "string" && value.length < 16 && ID.test(value)) found.add(value);
  if (typeof value !== "object" || value === null) return found;
  for (const [name, inner] of Object.entries(value))
    if (!NOT_MENTIONS.has(name)) collectIds(inner, found);
  return found;
}

export const idsView = {
  events: [],
  schema: `CREATE TABLE counters (letter TEXT PRIMARY KEY, last INTEGER) WITHOUT ROWID;
    CREATE TABLE mentions (id TEXT, seq INTEGER, PRIMARY KEY (id, seq)) WITHOUT ROWID`,
  fold(sql, event) {
    for (const id of collectIds(event, new Set()))
      sql.run("INSERT INTO mentions VALUES (?, ?)", id, event.seq);
  },
} satisfies View;

/** For a fold: this id now exists, and is never given out again. */
export function takeId(sql: Sql, id: string): void {
  sql.run(
    `INSERT INTO counters VALUES (?, ?)
     ON CONFLICT (letter) DO UPDATE SET last = max(last, excluded.last)`,
    id.charAt(0),
    Number(id.slice(2)),
  );
}

/** The next free id with this letter. It stays free until an event that creates it is appended. */
export function nextId(sql: Sql, letter: string): string {
  const last = sql.value<number>("SELECT last FROM counters WHERE letter = ?", letter) ?? 0;
  return `${letter}-${last + 1}`;
}

export function mentionsOf(sql: Sql, id: string): number[] {
  return sql.column<number>("SELECT seq FROM mentions WHERE id = ? ORDER BY seq", id);
}

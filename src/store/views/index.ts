import { allRows, type EventRow, eventOf, headOf, insertRow } from "../log.ts";
import { SEARCH_SCHEMA } from "../search.ts";
import type { Sql } from "../sql.ts";
import { directEditsView } from "./direct-edits.ts";
import { documentView } from "./document.ts";
import { escalationsView } from "./escalations.ts";
import { handoffViews } from "./handoffs.ts";
import { idsView } from "./ids.ts";
import { proposalsView } from "./proposals.ts";
import { settingsView } from "./settings.ts";
import { teamViews } from "./team.ts";
import { unreviewedView } from "./unreviewed.ts";
import type { View } from "./view.ts";

/** Raise it when a table, a fold or the index terms change. A store with other views rebuilds them when opened. */
export const VIEWS_VERSION = 2;

const VIEWS: View[] = [
  settingsView,
  idsView,
  documentView,
  proposalsView,
  unreviewedView,
  escalationsView,
  directEditsView,
  ...handoffViews,
  ...teamViews,
];

/** How far the views have come. */
export interface Folded {
  views: number;
  seq: number;
  hash: string;
}

export function foldedOf(sql: Sql): Folded | undefined {
  return sql.get<Folded>("SELECT * FROM folded");
}

export function viewTables(sql: Sql): string[] {
  return sql.column<string>(
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'events' AND name NOT LIKE 'sqlite%' ORDER BY 1",
  );
}

export function createViews(sql: Sql): void {
  const folded = `CREATE TABLE folded (views INTEGER, seq INTEGER, hash TEXT);
    INSERT INTO folded VALUES (${VIEWS_VERSION}, 0, '')`;
  for (const schema of [folded, SEARCH_SCHEMA, ...VIEWS.map((view) => view.schema)]) sql.exec(schema);
}

/** The views see an event as it comes back from its row, so a live fold and a rebuild cannot differ. */
function fold(sql: Sql, row: EventRow): void {
  const event = eventOf(row);
  for (const view of VIEWS) view.fold(sql, event);
}

function markFolded(sql: Sql, { seq, hash }: Pick<EventRow, "seq" | "hash">): void {
  sql.run("UPDATE folded SET seq = ?, hash = ?", seq, hash);
}

/** Adds a row to the log and to every view. */
export function applyRow(sql: Sql, row: EventRow): void {
  insertRow(sql, row);
  fold(sql, row);
  markFolded(sql, row);
}

export function rebuildViews(sql: Sql): void {
  for (const table of viewTables(sql)) sql.exec(`DROP TABLE "${table}"`);
  createViews(sql);
  for (const row of allRows(sql)) fold(sql, row);
  markFolded(sql, headOf(sql));
}

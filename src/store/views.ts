import { documentView } from "../document/fold.ts";
import { escalationsView } from "../gate/fold/escalations.ts";
import { proposalsView } from "../gate/fold/proposals.ts";
import { unreviewedView } from "../gate/fold/unreviewed.ts";
import { handoffViews } from "../handoff/fold.ts";
import { settingsView } from "../settings/fold.ts";
import { teamViews } from "../team/fold/team.ts";
import { directEditsView } from "./direct-edits.ts";
import { newerViews } from "./faults.ts";
import { formatNamedBy, formatOf, refuseNewer } from "./format.ts";
import { identityView } from "./identity.ts";
import { idsView } from "./ids.ts";
import { FORMAT } from "./layout.ts";
import { allRows, type EventRow, eventOf, headOf, insertRow } from "./log.ts";
import { SEARCH_SCHEMA } from "./search.ts";
import type { Sql } from "./sql.ts";
import type { View } from "./view.ts";

/** Raise it when a table, a fold or the index terms change. Older views are rebuilt on opening. */
export const VIEWS_VERSION = 3;

/** The views of release 0.1.0. A format-1 store keeps them, so that both can use it. */
export const FORMAT_1_VIEWS = 2;

export const VIEWS: View[] = [
  identityView,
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

/** `main` is the file. A `temp` table is this connection's own, and hides one of the same name. */
type Place = "main" | "temp";

export function foldedOf(sql: Sql, place: Place = "main"): Folded | undefined {
  return sql.get<Folded>(`SELECT * FROM ${place}.folded`);
}

/** Views are never rebuilt downward: the release that made them may still be running. */
export function refuseNewerViews({ views }: Folded, root: string): void {
  if (views > VIEWS_VERSION) throw newerViews(root, views, VIEWS_VERSION);
}

export function viewTables(sql: Sql, place: Place = "main"): string[] {
  return sql.column<string>(
    `SELECT name FROM ${place}.sqlite_schema
     WHERE type = 'table' AND name <> 'events' AND name NOT LIKE 'sqlite%' ORDER BY 1`,
  );
}

export function dropViews(sql: Sql, place: Place): void {
  for (const table of viewTables(sql, place)) sql.exec(`DROP TABLE ${place}."${table}"`);
}

export function createIn(sql: Sql, place: Place, schema: string): void {
  if (!schema) return;
  sql.exec(place === "temp" ? schema.replaceAll("CREATE TABLE", "CREATE TEMP TABLE") : schema);
}

/**
 * The views see an event as it comes back from its row, so a live fold and a rebuild cannot differ.
 */
function fold(sql: Sql, row: EventRow): void {
  const event = eventOf(row);
  for (const view of VIEWS) view.fold(sql, event);
}

function markFolded(sql: Sql, { seq, hash }: Pick<EventRow, "seq" | "hash">): void {
  sql.run("UPDATE folded SET seq = ?, hash = ?", seq, hash);
}

/** Adds a row to the log and to every view. One that raises the format rebuilds them. */
export function applyRow(sql: Sql, row: EventRow): void {
  refuseNewer(row, "The log");
  insertRow(sql, row);
  const format = formatNamedBy(row);
  if (format && format > formatOf(sql)) {
    sql.exec(`PRAGMA user_version = ${format}`);
    rebuildViews(sql);
    return;
  }
  fold(sql, row);
  markFolded(sql, row);
}

/** Folds the whole log into the views of its format. Those of a later one stay out of the file. */
export function rebuildViews(sql: Sql, place: Place = "main"): void {
  const format = formatOf(sql);
  dropViews(sql, "temp");
  if (place === "main") dropViews(sql, "main");
  const folded = `CREATE TABLE folded (views INTEGER, seq INTEGER, hash TEXT);
    INSERT INTO folded VALUES (${format < FORMAT ? FORMAT_1_VIEWS : VIEWS_VERSION}, 0, '')`;
  for (const schema of [folded, SEARCH_SCHEMA]) createIn(sql, place, schema);
  for (const view of VIEWS) {
    createIn(sql, (view.format ?? 1) > format ? "temp" : place, view.schema);
  }
  for (const row of allRows(sql)) {
    refuseNewer(row, "The log");
    fold(sql, row);
  }
  markFolded(sql, headOf(sql));
}

/** Folding the log into the views, and making a store's views fit for this release. */
import type { View } from "./events.ts";
import { newerFormat, newerViews, unknownEvent } from "./faults.ts";
import { formatNamedBy, formatOf } from "./format.ts";
import { FORMAT } from "./layout.ts";
import { allRows, type EventRow, eventOf, type Head, headOf, insertRow } from "./log.ts";
import { SEARCH_SCHEMA } from "./search.ts";
import type { Sql } from "./sql.ts";

/** Raise it when a table, a fold or the index terms change. Older views are rebuilt on opening. */
export const VIEWS_VERSION = 5;

/** The views of release 0.1.0. A format-1 store keeps them, so that both can use it. */
const FORMAT_1_VIEWS = 2;

/** The version of the views, and the last event that they have seen. */
interface Folded extends Head {
  views: number;
}

/** `main` is the file. A `temp` table is this connection's own, and hides one of the same name. */
type Place = "main" | "temp";

/** Work that must be done before the views are read. */
export interface Upkeep {
  /** It needs the write lock. */
  changesFile: boolean;
  run(): void;
}

/** Every feature's views, in the order in which they see an event. */
export class Views {
  private readonly types: ReadonlySet<string>;

  constructor(private readonly all: readonly View[]) {
    this.types = new Set(all.flatMap((view) => view.events));
  }

  /** Adds a row to the log and to every view. One that raises the format rebuilds them. */
  apply(sql: Sql, row: EventRow): void {
    this.refuseNewer(row, "The log");
    insertRow(sql, row);
    const format = formatNamedBy(row);
    if (format && format > formatOf(sql)) {
      sql.exec(`PRAGMA user_version = ${format}`);
      this.rebuild(sql);
      return;
    }
    this.fold(sql, row);
    markFolded(sql, row);
  }

  /** Folds the whole log into the views of its format. Later views stay out of the file. */
  rebuild(sql: Sql, place: Place = "main"): void {
    const format = formatOf(sql);
    dropViews(sql, "temp");
    if (place === "main") dropViews(sql, "main");
    const folded = `CREATE TABLE folded (views INTEGER, seq INTEGER, hash TEXT);
    INSERT INTO folded VALUES (${format < FORMAT ? FORMAT_1_VIEWS : VIEWS_VERSION}, 0, '')`;
    for (const schema of [folded, SEARCH_SCHEMA]) createIn(sql, place, schema);
    for (const view of this.all) {
      createIn(sql, (view.format ?? 1) > format ? "temp" : place, view.schema);
    }
    for (const row of allRows(sql)) {
      this.refuseNewer(row, "The log");
      this.fold(sql, row);
    }
    markFolded(sql, headOf(sql));
  }

  /**
   * A format-1 store may still be in use by release 0.1.0, so its file is left alone, and TEMP
   * tables stand in for what it lacks. Nothing is remembered between calls, because a rollback
   * undoes TEMP tables too, and another process may raise the format at any time.
   */
  upkeep(sql: Sql, format: number, { views, hash }: Folded): Upkeep | undefined {
    if (format === FORMAT && views !== VIEWS_VERSION) {
      return { changesFile: true, run: () => this.rebuild(sql) };
    }
    if (format < FORMAT && views !== FORMAT_1_VIEWS) {
      const current = isFoldedAside(sql) && foldedOf(sql, "temp")?.hash === hash;
      return current ? undefined : { changesFile: false, run: () => this.rebuild(sql, "temp") };
    }
    const lacking = this.all.filter((view) => (view.format ?? 1) > format);
    const hasStandIns = viewTables(sql, "temp").length > 0;
    if (lacking.length === 0 ? !hasStandIns : hasStandIns && !isFoldedAside(sql)) return undefined;
    const run = (): void => {
      dropViews(sql, "temp");
      for (const { schema } of lacking) createIn(sql, "temp", schema);
    };
    return { changesFile: false, run };
  }

  refuseUnknownType(row: Pick<EventRow, "seq" | "type">, source: string): void {
    if (!this.types.has(row.type)) throw unknownEvent(source, row.seq, row.type);
  }

  /** Refuses a row that only a later release can fold. `source` says whose it is. */
  refuseNewer(row: EventRow, source: string): void {
    this.refuseUnknownType(row, source);
    const format = formatNamedBy(row) ?? FORMAT;
    if (format > FORMAT) throw newerFormat(source, format);
  }

  /** Views see an event as it is read from its row, so a live fold and a rebuild cannot differ. */
  private fold(sql: Sql, row: EventRow): void {
    const event = eventOf(row);
    for (const view of this.all) view.fold(sql, event);
  }
}

/** Whether TEMP tables hide all of the file's views, which then do not follow the log. */
export function isFoldedAside(sql: Sql): boolean {
  return viewTables(sql, "temp").includes("folded");
}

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

function dropViews(sql: Sql, place: Place): void {
  for (const table of viewTables(sql, place))
    sql.exec(`DROP TABLE ${place}."${table.replaceAll('"', '""')}"`);
}

function createIn(sql: Sql, place: Place, schema: string): void {
  if (!schema) return;
  sql.exec(place === "temp" ? schema.replaceAll("CREATE TABLE", "CREATE TEMP TABLE") : schema);
}

function markFolded(sql: Sql, { seq, hash }: Head): void {
  sql.run("UPDATE folded SET seq = ?, hash = ?", seq, hash);
}

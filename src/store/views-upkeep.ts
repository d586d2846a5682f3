/**
 * Making a store's views fit for this release. A format-1 store may still be in use by release
 * 0.1.0, so its file is left alone, and TEMP tables stand in for what it lacks.
 */
import { FORMAT } from "./layout.ts";
import type { Sql } from "./sql.ts";
import {
  createIn,
  dropViews,
  FORMAT_1_VIEWS,
  type Folded,
  foldedOf,
  rebuildViews,
  VIEWS,
  VIEWS_VERSION,
  viewTables,
} from "./views.ts";

export interface Upkeep {
  /** It needs the write lock. */
  changesFile: boolean;
  run(): void;
}

/** Whether TEMP tables hide all of the file's views, which then do not follow the log. */
export function isFoldedAside(sql: Sql): boolean {
  return viewTables(sql, "temp").includes("folded");
}

/**
 * What must be done before the views are read, if anything. It remembers nothing, because a
 * rollback undoes TEMP tables too, and another process may raise the format at any time.
 */
export function upkeepOf(sql: Sql, format: number, { views, hash }: Folded): Upkeep | undefined {
  if (format === FORMAT && views !== VIEWS_VERSION) {
    return { changesFile: true, run: () => rebuildViews(sql) };
  }
  if (format < FORMAT && views !== FORMAT_1_VIEWS) {
    const current = isFoldedAside(sql) && foldedOf(sql, "temp")?.hash === hash;
    return current ? undefined : { changesFile: false, run: () => rebuildViews(sql, "temp") };
  }
  const lacking = VIEWS.filter((view) => (view.format ?? 1) > format);
  const hasStandIns = viewTables(sql, "temp").length > 0;
  if (lacking.length === 0 ? !hasStandIns : hasStandIns && !isFoldedAside(sql)) return undefined;
  const run = (): void => {
    dropViews(sql, "temp");
    for (const { schema } of lacking) createIn(sql, "temp", schema);
  };
  return { changesFile: false, run };
}

/** Checking a store against its own log, in reads short enough that writers carry on. */

import { runtime } from "#runtime";
import { messageOf, StewardError } from "../system/errors.ts";
import { ChainCheck } from "./chain.ts";
import { ROOMY } from "./database.ts";
import {
  allRows,
  type EventRow,
  eventOf,
  hashAt,
  headOf,
  LOG_SCHEMA,
  pagedRows,
  rowsAfter,
} from "./log.ts";
import { findPlanted } from "./planted.ts";
import { type Scratch, withScratch } from "./scratch.ts";
import { listSpares } from "./spare.ts";
import { Sql } from "./sql.ts";
import type { Store } from "./store.ts";
import { foldedOf, refuseNewerViews, viewTables } from "./views.ts";

export interface StoreProblem {
  /**
   * The `log` can only be restored from a copy. The `views`, and the `file` around a whole log, can
   * be rebuilt.
   */
  part: "log" | "views" | "file";
  problem: string;
}

const LOG_ONLY = { logOnly: true };

/** How much of a table is hashed at a time. */
const DIGEST_CHARACTERS = 1 << 15;

export function rowsOf(store: Store, after = 0): Generator<EventRow> {
  return pagedRows((seq) => store.read((sql) => rowsAfter(sql, seq), LOG_ONLY), after);
}

export function findProblems(store: Store): StoreProblem[] {
  const checks: [StoreProblem["part"], () => string | undefined][] = [
    ["log", () => checkLog(store) ?? checkEnd(store)],
    ["file", () => checkFile(store)],
    ["views", () => withScratch((scratch) => checkViews(store, scratch))],
  ];
  for (const [part, check] of checks) {
    const problem = orDamage(check);
    if (problem) return [{ part, problem }];
  }
  return [];
}

function orDamage(check: () => string | undefined): string | undefined {
  try {
    return check();
  } catch (error) {
    if (error instanceof StewardError && error.code === "damaged") return messageOf(error);
    throw error;
  }
}

export function checkLog(store: Store): string | undefined {
  const chain = new ChainCheck();
  for (const row of rowsOf(store)) {
    const broken = chain.add(row);
    if (broken) return `In steward.db, ${broken.problem}.`;
    store.views.refuseUnknownType(row, `The store at ${store.root}`);
  }
  const broken = chain.finish();
  return broken && `In steward.db, ${broken.problem}.`;
}

/** A chain cannot show that its end was cut off, but the views and the spare copy can. */
function checkEnd(store: Store): string | undefined {
  const spares = listSpares(store.env).filter(
    (spare) => spare.root === store.root && !spare.path.includes("-diverged-"),
  );
  return store.read((sql) => {
    const { seq } = headOf(sql);
    const folded = viewTables(sql).includes("folded") ? foldedOf(sql) : undefined;
    if (folded) refuseNewerViews(folded, store.root);
    if (folded && folded.seq > seq)
      return `The log ends at event ${seq}, but the views have seen ${folded.seq}.`;
    const [first] = rowsAfter(sql, 0, 1).map(eventOf);
    const spare = spares.find(
      ({ store_id }) => first?.type === "store_created" && first.store_id === store_id,
    );
    if (!spare || hashAt(sql, spare.seq) === spare.hash) return undefined;
    return (
      "The spare copy has events that the log lacks: " +
      "the log was put back to an earlier state, or has diverged."
    );
  }, LOG_ONLY);
}

function checkFile(store: Store): string | undefined {
  const planted = store.read((sql) => findPlanted(sql), LOG_ONLY);
  if (planted) return `steward.db holds ${planted}.`;
  const finding = store.read((sql) => sql.value<string>("PRAGMA integrity_check(1)"), LOG_ONLY);
  return finding === "ok" ? undefined : `SQLite finds steward.db corrupt: ${finding}`;
}

/** Folds the log afresh in a database of its own, and compares table by table. */
function checkViews(store: Store, scratch: Scratch): string | undefined {
  const fresh = scratch === "FILE" ? new Sql("") : new Sql(":memory:");
  try {
    fresh.exec(`PRAGMA temp_store = MEMORY; PRAGMA journal_mode = MEMORY; ${ROOMY}`);
    fresh.exec(`${LOG_SCHEMA}; BEGIN`);
    for (const row of rowsOf(store)) store.views.apply(fresh, row);
    const differing = viewTables(fresh).filter((table) => {
      const query = `SELECT * FROM "${table}" ORDER BY ${keyOf(fresh, table)}`;
      const kept = store.read((sql) => {
        for (const row of allRows(sql, headOf(fresh).seq)) store.views.apply(fresh, row);
        return digestOf(sql, query);
      });
      return kept !== digestOf(fresh, query);
    });
    return differing.length > 0
      ? `These views differ from the log: ${differing.join(", ")}.`
      : undefined;
  } finally {
    fresh.close();
  }
}

/** The order in which a table is stored, so that reading it needs no sorting. */
function keyOf(sql: Sql, table: string): string {
  const query = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk";
  return sql.column<string>(query, table).join(", ") || "rowid";
}

function digestOf(sql: Sql, query: string): string {
  let text = "";
  for (const row of sql.each<object>(query)) {
    text += JSON.stringify(row);
    if (text.length > DIGEST_CHARACTERS) text = runtime.sha256(text);
  }
  return runtime.sha256(text);
}

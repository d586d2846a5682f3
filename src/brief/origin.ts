/** Which file an entry was imported from. The log tells, so an entry needs no field for it. */
import type { Entry } from "../document/entry.ts";
import { entryAt, retiredSince } from "../document/queries.ts";
import type { Sql } from "../store/sql.ts";
import { numberOf } from "../text/ids.ts";

export type BriefEntry = Entry & { file?: string };

const IMPORTED = "request_id > 'import:' AND request_id < 'import;'";

/** After this many other proposals, an import is no longer what the store is about. */
const FRESH_PROPOSALS = 20;
const MOST_RETIRED = 60;

export function hasImports(sql: Sql): boolean {
  return sql.value(`SELECT 1 FROM proposals WHERE ${IMPORTED} LIMIT 1`) === 1;
}

export function isFreshImport(sql: Sql): boolean {
  const latest = "SELECT request_id FROM proposals ORDER BY number DESC LIMIT ?";
  return sql.value(`SELECT 1 FROM (${latest}) WHERE ${IMPORTED} LIMIT 1`, FRESH_PROPOSALS) === 1;
}

export function importedFrom(sql: Sql, id: string): string | undefined {
  const made = `SELECT payload ->> 'proposal' FROM mentions JOIN events USING (seq)
    WHERE id = ?1 AND type = 'document_changed' AND payload ->> '$.put[0].id' = ?1
    ORDER BY seq LIMIT 1`;
  const proposal = sql.value<string>(made, id);
  if (!proposal) return undefined;
  const query = `SELECT payload ->> 'summary' FROM proposals JOIN events ON seq = submitted
    WHERE number = ? AND ${IMPORTED}`;
  const summary = sql.value<string>(query, numberOf(proposal));
  return summary?.replace(/(:\d+|, where it was | › ).*/s, "");
}

/** The records that were already out of force when they were imported, in their order. */
export function retiredRecords(sql: Sql): Entry[] {
  return retiredSince(sql, 0, MOST_RETIRED)
    .filter(({ id, version }) => !entryAt(sql, id, version - 1) && importedFrom(sql, id))
    .reverse();
}

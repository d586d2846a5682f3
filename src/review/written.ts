/** How old an entry's words are. Undo and rollback bring old words back, and write none. */
import { sameWords } from "../document/entry.ts";
import { revisionsOf, wordedAt } from "../document/queries.ts";
import type { Sql } from "../store/sql.ts";

function isRestoration(sql: Sql, id: string, version: number): boolean {
  const query = `SELECT 1 FROM mentions JOIN events USING (seq)
    WHERE id = ? AND type = 'document_changed' AND payload ->> 'version' = ?
      AND coalesce(payload ->> 'rollback_to', payload ->> 'reverted', payload ->> 'reopened')
        IS NOT NULL`;
  return sql.value<number>(query, id, version) !== undefined;
}

/** The version in which somebody last wrote the words that a live entry has. */
export function writtenAt(sql: Sql, id: string): number {
  const worded = wordedAt(sql, id);
  if (!isRestoration(sql, id, worded)) return worded;
  const revisions = revisionsOf(sql, id);
  const now = revisions.at(-1);
  const readsAsNow = revisions.map((one) => one.status === "active" && now && sameWords(one, now));
  const written = revisions.findLast(
    ({ version }, at) => readsAsNow[at] && !readsAsNow[at - 1] && !isRestoration(sql, id, version),
  );
  return written?.version ?? worded;
}

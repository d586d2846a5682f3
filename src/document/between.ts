/** What differs between two versions. Only the entries that were touched between them are read. */
import type { Sql } from "../store/sql.ts";
import { type Difference, difference, type Entry } from "./entry.ts";
import { entryAt, idsChangedBetween } from "./queries.ts";

/** `from` may be the later one. */
export function differenceBetween(sql: Sql, from: number, to: number): Difference {
  const touched = idsChangedBetween(sql, Math.min(from, to), Math.max(from, to));
  const liveAt = (version: number): Entry[] =>
    touched
      .flatMap((id) => entryAt(sql, id, version) ?? [])
      .filter(({ status }) => status === "active");
  return difference(liveAt(from), liveAt(to));
}

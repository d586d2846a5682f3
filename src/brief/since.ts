/**
 * The brief's facts, narrowed to the entries that changed after a version that the reader knows.
 */
import { type Entry, sameContent } from "../document/entry.ts";
import { entryAt, findVersion, idsChangedBetween, latestEntry } from "../document/queries.ts";
import { LISTS, type ListSection, sectionOf } from "../document/sections.ts";
import type { Sql } from "../store/sql.ts";
import type { BriefFacts } from "./facts.ts";

/** What came and went in between was never the reader's, so it is left out. */
export function factsSince(sql: Sql, facts: BriefFacts, typed: string | number): BriefFacts {
  const version = findVersion(sql, typed);
  const fresh = new Set<string>();
  const retired: Entry[] = [];
  for (const id of idsChangedBetween(sql, version, facts.meta.version)) {
    const [then, now] = [entryAt(sql, id, version), latestEntry(sql, id) as Entry];
    const known = then?.status === "active" ? then : undefined;
    if (now.status !== "active") retired.push(...(known ? [now] : []));
    else if (!known || !sameContent(known, now) || known.ruled_by !== now.ruled_by) fresh.add(id);
  }
  retired.sort((one, other) => other.version - one.version);
  const bySection = Map.groupBy(fresh, sectionOf);
  const counts = Object.fromEntries(
    LISTS.map((section) => [section, bySection.get(section)?.length ?? 0]),
  ) as Record<ListSection, number>;
  return {
    ...facts,
    since: { version, retired, same: fresh.size + retired.length === 0 },
    goal: fresh.has("goal") ? facts.goal : "",
    current_state: fresh.has("current_state") ? facts.current_state : "",
    counts,
    retiredRecords: undefined,
    challenged: facts.challenged.filter(({ id }) => fresh.has(id)),
    *foremost(section) {
      let left = counts[section];
      for (const entry of facts.foremost(section)) {
        if (!fresh.has(entry.id)) continue;
        yield entry;
        if (--left === 0) return;
      }
    },
  };
}

/** The order of a section in the brief: newest first, but what belongs together reads forwards. */
import type { Entry } from "../document/entry.ts";
import { placeOf, placesOf } from "../document/queries.ts";
import { LIST_SECTIONS, type ListSection } from "../document/sections.ts";
import type { Sql } from "../store/sql.ts";
import { numberOf } from "../text/ids.ts";
import { type BriefEntry, importedFrom } from "./origin.ts";

const PAGE = 10;

/** More steps than these are a backlog and no plan, so the newest matter most. */
const MOST_STEPS = 30;
const SITTING_MS = 60 * 60_000;

function* between(sql: Sql, low: number, high: number, way: "ASC" | "DESC"): Generator<Entry> {
  const query = `SELECT json FROM entries WHERE place BETWEEN ? AND ?
    ORDER BY place ${way} LIMIT ? OFFSET ?`;
  for (let offset = 0; ; offset += PAGE) {
    const entries = sql.json<Entry>(query, low, high, PAGE, offset);
    yield* entries;
    if (entries.length < PAGE) return;
  }
}

/** A file's entries have consecutive ids, so strides that double and then halve find the first. */
function firstOf(last: number, belongs: (number: number) => boolean): number {
  let [first, stride] = [last, 1];
  for (; belongs(first - stride); stride *= 2) first -= stride;
  for (stride /= 2; stride >= 1; stride /= 2) if (belongs(first - stride)) first -= stride;
  return first;
}

/** A section's live entries, with those of each imported file in the file's order. */
export function* filesInOrder(sql: Sql, section: ListSection): Generator<BriefEntry> {
  const idOf = (number: number): string => `${LIST_SECTIONS[section].letter}-${number}`;
  const [bottom, top] = placesOf(section);
  let older = between(sql, bottom, top, "DESC");
  for (let next = older.next(); !next.done; next = older.next()) {
    const { id } = next.value;
    const file = importedFrom(sql, id);
    if (!file) {
      yield next.value;
      continue;
    }
    const first = placeOf(idOf(firstOf(numberOf(id), (n) => importedFrom(sql, idOf(n)) === file)));
    for (const entry of between(sql, first, placeOf(id), "ASC")) yield { ...entry, file };
    older = between(sql, bottom, first - 1, "DESC");
  }
}

function isSameSitting(later: BriefEntry, earlier: BriefEntry): boolean {
  const pause = Date.parse(later.updated_at) - Date.parse(earlier.updated_at);
  return later.author_ref === earlier.author_ref && pause < SITTING_MS;
}

/** Next actions that one author wrote in one sitting are steps, so the first comes first. */
export function* stepsInOrder(entries: Iterable<BriefEntry>): Generator<BriefEntry> {
  let steps: BriefEntry[] = [];
  let previous: BriefEntry | undefined;
  let isBacklog = false;
  const byId = (): BriefEntry[] =>
    steps.sort((one, other) => numberOf(one.id) - numberOf(other.id));
  for (const entry of entries) {
    if (previous && !isSameSitting(previous, entry)) {
      yield* byId();
      [steps, isBacklog] = [[], false];
    }
    previous = entry;
    steps.push(entry);
    isBacklog ||= steps.length > MOST_STEPS;
    if (isBacklog) yield* steps.splice(0);
  }
  yield* byId();
}

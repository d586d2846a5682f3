/** An inverted index of whatever has an id and is live, and the ranking over it. */
import { termsOf } from "../language/terms.ts";
import type { Sql } from "./sql.ts";

export const SEARCH_SCHEMA = `
  CREATE TABLE postings (term TEXT, id TEXT, weight REAL, PRIMARY KEY (term, id)) WITHOUT ROWID;
  CREATE TABLE terms (term TEXT PRIMARY KEY, texts INTEGER) WITHOUT ROWID`;

/** No text has this term. Its row counts the texts in the index. */
const EVERY_TEXT = "";

/**
 * A search reads the rarest terms first and stops at about this many postings, whatever the size of
 * the store.
 */
const POSTINGS_BUDGET = 2000;

const TYPICAL_TERMS = 10;

export function addToIndex(sql: Sql, id: string, text: string): void {
  const { words, themes, characters } = termsOf(text);
  const found = [...words, ...themes, ...characters];
  // As in BM25, a match counts for less in a long text.
  const weight = 2.2 / (1.3 + (0.9 * words.length) / TYPICAL_TERMS);
  sql.run(
    "INSERT INTO postings SELECT value, ?, ? FROM json_each(?)",
    id,
    weight,
    JSON.stringify(found),
  );
  tally(sql, found, 1);
}

/** `text` is what the id was indexed with. */
export function removeFromIndex(sql: Sql, id: string, text: string): void {
  const found = Object.values(termsOf(text)).flat();
  sql.run(
    "DELETE FROM postings WHERE id = ? AND term IN (SELECT value FROM json_each(?))",
    id,
    JSON.stringify(found),
  );
  tally(sql, found, -1);
}

function tally(sql: Sql, found: readonly string[], step: number): void {
  sql.run(
    `INSERT INTO terms SELECT value, ? FROM json_each(?) WHERE true
     ON CONFLICT (term) DO UPDATE SET texts = texts + excluded.texts`,
    step,
    JSON.stringify([EVERY_TEXT, ...found]),
  );
}

/** The first characters of the ids to search among. */
export const AMONG = { lists: "DXQNBCFR", compared: "DXF" } as const;

/** The ids that best match the terms, best first. `among` holds their first characters. */
export function nearest(
  sql: Sql,
  terms: readonly string[],
  among: string,
  limit: number,
): string[] {
  return bestAmong(matchesOf(sql, terms), among, limit);
}

export type Neighbours = (among: string, limit: number) => string[];

/**
 * As `nearest`, for a text. Rival technologies and kindred words count too: notes can clash without
 * sharing a word. The first question makes the one search that answers them all, so ask before the
 * index changes.
 */
export function neighboursOf(sql: Sql, text: string): Neighbours {
  let matches: ScoredId[] | undefined;
  return (among, limit) => {
    const { words, themes } = termsOf(text);
    matches ??= matchesOf(sql, [...words, ...themes]);
    return bestAmong(matches, among, limit);
  };
}

/** In a store of three notes, a word that two have is not yet common. */
const UNSEEN_TEXTS = 10;

/** How rare each of these terms is in the index, from near 0 to 1. */
export function raritiesOf(sql: Sql, terms: Iterable<string>): (term: string) => number {
  const [total, ...known] = sql.all<{ term: string; texts: number }>(
    "SELECT term, texts FROM terms WHERE term IN (SELECT value FROM json_each(?)) ORDER BY term",
    JSON.stringify([EVERY_TEXT, ...terms]),
  );
  const all = (total?.texts ?? 0) + UNSEEN_TEXTS;
  const rarity = (texts: number): number =>
    (Math.log(1 + all / Math.max(texts, 1)) / Math.log(1 + all)) ** 1.5;
  const rarities = new Map(known.map(({ term, texts }) => [term, rarity(texts)]));
  return (term) => rarities.get(term) ?? 1;
}

interface ScoredId {
  id: string;
  score: number;
}

/** Of equals, the newest wins. */
function beats(one: ScoredId, other: ScoredId): boolean {
  if (one.score !== other.score) return one.score > other.score;
  return one.id.length === other.id.length ? one.id > other.id : one.id.length > other.id.length;
}

/** Best first. A few are wanted of a thousand, and sorting them all costs as much as the search. */
function bestAmong(matches: readonly ScoredId[], among: string, limit: number): string[] {
  const best: ScoredId[] = [];
  for (const match of matches) {
    const last = best[limit - 1];
    if ((last && !beats(match, last)) || !among.includes(match.id.charAt(0))) continue;
    best.splice(best.findLastIndex((other) => beats(other, match)) + 1, 0, match);
    if (best.length > limit) best.pop();
  }
  return best.map(({ id }) => id);
}

/** Adding up here takes half as long as GROUP BY. */
function matchesOf(sql: Sql, terms: readonly string[]): ScoredId[] {
  const [total, ...known] = sql.all<{ term: string; texts: number }>(
    `SELECT term, texts FROM terms WHERE texts > 0 AND term IN (SELECT value FROM json_each(?))
     ORDER BY term <> '', texts`,
    JSON.stringify([EVERY_TEXT, ...terms]),
  );
  const matches = new Map<string, ScoredId>();
  let read = 0;
  for (const { term, texts } of known) {
    if (read > 0 && read + texts > POSTINGS_BUDGET) break;
    read += texts;
    const rarity = Math.log(1 + ((total?.texts ?? 0) - texts + 0.5) / (texts + 0.5));
    // Newer ids tend to come first, so that few of the later ones displace them.
    const query = "SELECT id, weight * ? AS score FROM postings WHERE term = ? ORDER BY id DESC";
    for (const posting of sql.all<ScoredId>(query, rarity, term)) {
      const match = matches.get(posting.id);
      if (match) match.score += posting.score;
      else matches.set(posting.id, posting);
    }
  }
  return [...matches.values()];
}

/** Something that a search can find. */
export interface Searchable {
  id: string;
  text: string;
  author_ref: string;
  /** Short fields that count as much as the text, and longer ones that count for less. */
  labels?: string[];
  details: string[];
  retired?: boolean;
}

/** How many candidates a search takes from each place that it looks in. */
export const CANDIDATES = 150;

/**
 * For what the index does not hold. Of rows with the columns `number`, `body` and `found`, it
 * gives the `found` of those whose `body` holds the most terms, and of equals the newest.
 */
export function likeliest(sql: Sql, rows: string, terms: readonly string[]): (string | number)[] {
  if (terms.length === 0) return [];
  // "retri" is the stem of "retry" too. A wildcard in a term only lets more rows through.
  const patterns = terms.map((term) => `%${term.replace(/(?<=..)i$/, "")}%`);
  const hits = patterns.map(() => "(body LIKE ?)").join(" + ");
  const query = `SELECT found FROM (SELECT found, number, ${hits} AS hits FROM (${rows}))
    WHERE hits ORDER BY hits DESC, number DESC LIMIT ?`;
  return sql.column(query, ...patterns, CANDIDATES);
}

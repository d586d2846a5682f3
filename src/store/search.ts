/** An inverted index of whatever has an id and is live, and the ranking over it. */
import { termsOf } from "../language/terms.ts";
import type { Sql } from "./sql.ts";

export const SEARCH_SCHEMA = `
  CREATE TABLE postings (term TEXT, id TEXT, weight REAL, PRIMARY KEY (term, id)) WITHOUT ROWID;
  CREATE TABLE terms (term TEXT PRIMARY KEY, texts INTEGER) WITHOUT ROWID`;

/** No text has this term. Its row counts the texts in the index. */
const EVERY_TEXT = "";

/** A search reads the rarest terms first and stops at about this many postings, whatever the size of the store. */
const POSTINGS_BUDGET = 2000;

const TYPICAL_TERMS = 10;
const SHORTLIST = 64;

export function addToIndex(sql: Sql, id: string, text: string): void {
  const { words, themes, characters } = termsOf(text);
  const found = [...words, ...themes, ...characters];
  // As in BM25, a match counts for less in a long text.
  const weight = 2.2 / (1.3 + (0.9 * words.length) / TYPICAL_TERMS);
  sql.run("INSERT INTO postings SELECT value, ?, ? FROM json_each(?)", id, weight, JSON.stringify(found));
  tally(sql, found, 1);
}

/** `text` is what the id was indexed with. */
export function removeFromIndex(sql: Sql, id: string, text: string): void {
  const found = Object.values(termsOf(text)).flat();
  sql.run("DELETE FROM postings WHERE id = ? AND term IN (SELECT value FROM json_each(?))", id, JSON.stringify(found));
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
export const AMONG = { lists: "DXQNBCFR", document: "DXQNBCFRgc", compared: "DXF" } as const;

/** The ids that best match the words of a text, best first. `among` holds the first characters of the ids wanted. */
export function nearest(sql: Sql, text: string, among: string, limit: number): string[] {
  return rank(sql, termsOf(text).words, among, limit);
}

/** Gives the nearest list entries whose ids begin with one of the characters in `among`, best first. */
export type Neighbours = (among: string, limit: number) => string[];

/**
 * As `nearest`, but rival technologies and kindred words count too: notes can clash without sharing a word.
 * One search, made when first needed, answers most questions, so ask before the index changes.
 */
export function neighboursOf(sql: Sql, text: string): Neighbours {
  const search = (among: string, limit: number): string[] => {
    const { words, themes } = termsOf(text);
    return rank(sql, [...words, ...themes], among, limit);
  };
  let shortlist: string[] | undefined;
  return (among, limit) => {
    shortlist ??= search(AMONG.lists, SHORTLIST);
    const found = shortlist.filter((id) => among.includes(id.charAt(0)));
    return found.length >= limit || shortlist.length < SHORTLIST ? found.slice(0, limit) : search(among, limit);
  };
}

function rank(sql: Sql, terms: readonly string[], among: string, limit: number): string[] {
  const [total, ...known] = sql.all<{ term: string; texts: number }>(
    "SELECT term, texts FROM terms WHERE texts > 0 AND term IN (SELECT value FROM json_each(?)) ORDER BY term <> '', texts",
    JSON.stringify([EVERY_TEXT, ...terms]),
  );
  const rarity: Record<string, number> = Object.create(null);
  let read = 0;
  for (const { term, texts } of known) {
    if (read > 0 && read + texts > POSTINGS_BUDGET) break;
    read += texts;
    rarity[term] = Math.log(1 + ((total?.texts ?? 0) - texts + 0.5) / (texts + 0.5));
  }
  return sql.column<string>(
    `SELECT postings.id FROM json_each(?) AS query CROSS JOIN postings ON postings.term = query.key
     WHERE instr(?, substr(postings.id, 1, 1)) GROUP BY postings.id
     ORDER BY sum(query.value * weight) DESC, length(postings.id) DESC, postings.id DESC LIMIT ?`,
    JSON.stringify(rarity),
    among,
    limit,
  );
}

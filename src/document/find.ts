/** Finding live entries: by id, by what they cite, and by their words. */
import { AMONG, nearest } from "../store/search.ts";
import type { Sql } from "../store/sql.ts";
import { parseId } from "../text/ids.ts";
import type { Entry } from "./entry.ts";
import { latestEntry, liveEntry, placesOf } from "./queries.ts";
import { isTextSection, LIST_SECTIONS, type Section, sectionOf } from "./sections.ts";

/** Each costs a pass over the entries, since the index holds no evidence and no references. */
const MOST_NAMES = 4;
const LONGEST_NAME = 1000;

/** GH-482, #17, src/api.ts: a word with a digit, or with punctuation inside. */
const NAME = /\d|\w[-_./:#@\\]+\w|\//;

/** Best first. What is named exactly comes before what merely shares a word. */
export function findEntries(sql: Sql, query: string, limit: number, section?: Section): Entry[] {
  const words = query.split(/[\s,;，、]+/).map((word) => word.replace(/^[("'`]+|[)"'`.?]+$/g, ""));
  const names = [...new Set(words.filter((word) => NAME.test(word)))];
  const found = new Map<string, Entry>();
  const take = (ids: () => readonly string[]): void => {
    for (const id of found.size < limit ? ids() : []) {
      const entry = (!section || sectionOf(id) === section) && liveEntry(sql, id);
      if (entry) found.set(id, entry);
    }
  };
  const heirs = (typed: string[]): string[] => typed.flatMap((word) => heirOf(sql, word));
  // Without its hyphen, R2 or X86 is more likely a word than an id.
  take(() => heirs(names.filter((name) => name.includes("-"))));
  for (const name of names.slice(0, MOST_NAMES)) take(() => citing(sql, name, limit, section));
  take(() => nearest(sql, query, lettersOf(section), limit));
  take(() => heirs([...names, query]));
  if (!names.includes(query)) take(() => citing(sql, query, limit, section));
  return [...found.values()].slice(0, limit);
}

function lettersOf(section: Section | undefined): string {
  if (!section) return AMONG.document;
  return isTextSection(section) ? section.charAt(0) : LIST_SECTIONS[section].letter;
}

/** The entry with this id or, if that was replaced or done, the one that stands for it now. */
function heirOf(sql: Sql, typed: string): string[] {
  const line = new Set([parseId(typed) ?? typed]);
  // A set is walked also while it grows.
  for (const id of line) {
    const heir = latestEntry(sql, id)?.superseded_by;
    if (heir) line.add(heir);
  }
  return [...line];
}

/** The newest entries whose evidence or references hold the name whole: GH-48 is not GH-482. */
function citing(sql: Sql, typed: string, limit: number, section: Section | undefined): string[] {
  if (typed.length > LONGEST_NAME) return [];
  // SQLite folds the case of ASCII only.
  const name = typed.replace(/^\.\/(?=.)/, "").replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  const edge = (character = ""): string => (/[a-z\d]/.test(character) ? "[^a-z0-9]" : "");
  const whole = `*${edge(name[0])}${name.replace(/[*?[]/g, "[$&]")}${edge(name.at(-1))}*`;
  const inJson = JSON.stringify(name).slice(1, -1);
  const holds = (list: string): string =>
    `EXISTS (SELECT 1 FROM json_each(entries.json, '$.${list}')
       WHERE ' ' || lower(value) || ' ' GLOB ?)`;
  // LIKE only spares most rows the parsing, so a wildcard in the name does no harm there.
  return sql.column<string>(
    `SELECT id FROM entries WHERE place BETWEEN ? AND ? AND json LIKE ?
       AND (${holds("refs")} OR ${holds("evidence")})
     ORDER BY place DESC LIMIT ?`,
    ...(section ? placesOf(section) : [0, Number.MAX_SAFE_INTEGER]),
    `%${inJson}%`,
    whole,
    whole,
    limit,
  );
}

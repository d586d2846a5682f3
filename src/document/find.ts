/** The entries that a search should weigh: by id, by what they cite, and by their words. */
import { CANDIDATES, likeliest, nearest, type Searchable } from "../store/search.ts";
import type { Sql } from "../store/sql.ts";
import type { Entry } from "./entry.ts";
import { latestEntry, placesOf } from "./queries.ts";
import { isTextSection, LIST_SECTIONS, type Section, sectionOf } from "./sections.ts";

const LONGEST_NAME = 1000;

interface EntrySearch {
  terms: readonly string[];
  roles: readonly string[];
  /** Entries that are wanted whatever their words. */
  ids: readonly string[];
  sections: readonly Section[];
  all?: boolean;
  limit: number;
}

export function entryCandidates(sql: Sql, search: EntrySearch): Searchable[] {
  const { terms, roles, ids, sections, all, limit } = search;
  const letters = sections.map(letterOf).join("");
  const within = sections.map((one) => `place BETWEEN ${placesOf(one).join(" AND ")}`);
  const where = within.join(" OR ") || "false";
  // The index holds the text, key, value and scope of what is live. The rest takes a pass.
  const fields = `json_extract(json, '$.basis', '$.reopen_when', '$.environment', '$.alternative',
    '$.evidence', '$.refs')`;
  const live = `SELECT place AS number, ${fields} AS body, id AS found FROM entries WHERE ${where}`;
  const retired = `SELECT version AS number, json AS body, json ->> 'id' AS found FROM revisions
    WHERE NOT live AND (${where})`;
  const found = [
    ...ids,
    ...nearest(sql, [...terms, ...roles], letters, Math.max(limit, CANDIDATES)),
    ...likeliest(sql, live, terms),
    ...(all ? likeliest(sql, retired, terms) : []),
  ];
  return [...new Set(found)]
    .flatMap((id) => latestEntry(sql, String(id)) ?? [])
    .filter(({ id }) => sections.some((section) => section === sectionOf(id)))
    .filter(({ status }) => all || status === "active")
    .map(asSearchable);
}

function asSearchable(entry: Entry): Searchable {
  const { id, text, author_ref, key, value, scope, evidence = [], refs = [] } = entry;
  const { basis, reopen_when, environment, alternative } = entry;
  const given = (fields: (string | undefined)[]): string[] => fields.flatMap((one) => one ?? []);
  return {
    id,
    text,
    author_ref,
    labels: given([key, value, scope]),
    // A path or a reference is found whole, by `citingEntries`: GH-48 is not GH-482.
    details: given([basis, reopen_when, environment, alternative]).concat(
      [...evidence, ...refs].filter((item) => /\s/.test(item)),
    ),
    retired: entry.status !== "active",
  };
}

function letterOf(section: Section): string {
  return isTextSection(section) ? section.charAt(0) : LIST_SECTIONS[section].letter;
}

/** The entry with this id or, if that was replaced or done, the one that stands for it now. */
export function heirOf(sql: Sql, first: string): string[] {
  const line = new Set([first]);
  // A set is walked also while it grows.
  for (const id of line) {
    const heir = latestEntry(sql, id)?.superseded_by;
    if (heir) line.add(heir);
  }
  return [...line];
}

/** The newest entries whose evidence or references hold the name whole: GH-48 is not GH-482. */
export function citingEntries(sql: Sql, typed: string): string[] {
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
    `SELECT id FROM entries WHERE json LIKE ?
       AND (${holds("refs")} OR ${holds("evidence")})
     ORDER BY place DESC LIMIT ?`,
    `%${inJson}%`,
    whole,
    whole,
    CANDIDATES,
  );
}

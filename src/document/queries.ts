/** Reading the document from its views. */

import { DamagedRow, type Sql } from "../store/sql.ts";
import { badInput } from "../system/errors.ts";
import { numberOf } from "../text/ids.ts";
import { oneLine } from "../text/text.ts";
import { assemble, type DocumentMeta, type HandoffDocument } from "./document.ts";
import { type Entry, sameWords } from "./entry.ts";
import { LISTS, type ListSection, SECTIONS, type Section, sectionOf } from "./sections.ts";

const SECTION_SPAN = 2 ** 40;

/** An entry's key in the views. It sorts in reading order. */
export function placeOf(id: string): number {
  const section = sectionOf(id);
  return section ? SECTIONS.indexOf(section) * SECTION_SPAN + numberOf(id) : -1;
}

/** The first and the last place of a section. */
export function placesOf(section: Section): [number, number] {
  const first = SECTIONS.indexOf(section) * SECTION_SPAN;
  return [first, first + SECTION_SPAN - 1];
}

export function currentVersion(sql: Sql): number {
  return sql.value<number>("SELECT max(version) FROM versions") ?? 0;
}

export function versionAtEvent(sql: Sql, seq: number): number {
  const query = `SELECT payload ->> 'version' FROM events
    WHERE seq <= ? AND type = 'document_changed' ORDER BY seq DESC LIMIT 1`;
  return sql.value<number>(query, seq) ?? 0;
}

export function metaOf(sql: Sql, version = currentVersion(sql)): DocumentMeta {
  const meta = sql.get<DocumentMeta>(
    "SELECT goal_id, versions.* FROM store, versions WHERE version = ?",
    version,
  );
  if (!meta) throw new DamagedRow(`version ${version} is missing`);
  return meta;
}

/** Finds a version by its number, or by its `doc_hash` or the start of it. */
export function findVersion(sql: Sql, typed: string | number): number {
  const name = String(typed)
    .trim()
    .toLowerCase()
    .replace(/^v(?=\d+$)/, "");
  const head = currentVersion(sql);
  if (/^(0|[1-9]\d*)$/.test(name) && Number(name) <= head) return Number(name);
  const query = "SELECT max(version) FROM versions WHERE doc_hash GLOB ? GROUP BY doc_hash";
  const matches = /^[0-9a-f]{6,64}$/.test(name) ? sql.column<number>(query, `${name}*`) : [];
  if (matches.length === 1) return matches[0] as number;
  throw badInput(
    "unknown_version",
    `${matches.length > 1 ? "Several versions match" : "There is no version"} ` +
      `${oneLine(name, 70)}.`,
    `Give a number from 0 to ${head}, or at least six characters of a doc_hash.`,
  );
}

export function liveEntry(sql: Sql, id: string): Entry | undefined {
  return sql.json<Entry>("SELECT json FROM entries WHERE place = ?", placeOf(id))[0];
}

/** The entry as it was at a version, live or not. */
export function entryAt(sql: Sql, id: string, version: number): Entry | undefined {
  const query =
    "SELECT json FROM revisions WHERE place = ? AND version <= ? ORDER BY version DESC LIMIT 1";
  return sql.json<Entry>(query, placeOf(id), version)[0];
}

export function latestEntry(sql: Sql, id: string): Entry | undefined {
  return entryAt(sql, id, Number.MAX_SAFE_INTEGER);
}

/** The live entry that stands where this one stood, through any number of replacements. */
export function heirOf(sql: Sql, id: string): Entry | undefined {
  const seen = new Set<string>();
  let entry = latestEntry(sql, id);
  while (entry?.status === "superseded" && !seen.has(entry.id)) {
    seen.add(entry.id);
    entry = latestEntry(sql, entry.superseded_by ?? "");
  }
  return entry?.status === "active" ? entry : undefined;
}

export function requireEntry(sql: Sql, id: string): Entry {
  const entry = latestEntry(sql, id);
  if (!entry) throw unknownId(id);
  return entry;
}

export function unknownId(id: string): Error {
  return badInput(
    "unknown_id",
    `There is no ${oneLine(id, 40)}.`,
    "Find ids with: handoff-steward show",
  );
}

/** Every state that an entry has had, oldest first. */
export function revisionsOf(sql: Sql, id: string): Entry[] {
  return sql.json<Entry>(
    "SELECT json FROM revisions WHERE place = ? ORDER BY version",
    placeOf(id),
  );
}

export function liveEntries(sql: Sql, section: Section): Entry[] {
  return sql.json<Entry>(
    "SELECT json FROM entries WHERE place BETWEEN ? AND ? ORDER BY place",
    ...placesOf(section),
  );
}

/** The live entries of a section, newest first. */
export function newestEntries(sql: Sql, section: Section, limit: number): Entry[] {
  const query = "SELECT json FROM entries WHERE place BETWEEN ? AND ? ORDER BY place DESC LIMIT ?";
  return sql.json<Entry>(query, ...placesOf(section), limit);
}

/** The version since which a live entry has had its present words. */
export function wordedAt(sql: Sql, id: string): number {
  return sql.value<number>("SELECT worded FROM entries WHERE place = ?", placeOf(id)) ?? 0;
}

/** Whether an entry is live in the words that it had at a version, even if it was away between. */
export function readsAsAt(sql: Sql, id: string, version: number): boolean {
  const [then, now] = [entryAt(sql, id, version), liveEntry(sql, id)];
  return then?.status === "active" && now !== undefined && sameWords(then, now);
}

export interface Worded {
  id: string;
  fingerprint: string;
  worded: number;
}

/** The live entries of these sections that got their present words after a version. */
export function wordedSince(sql: Sql, version: number, sections: readonly Section[]): Worded[] {
  const query =
    "SELECT id, fingerprint, worded FROM entries WHERE place BETWEEN ? AND ? AND worded > ?";
  return sections.flatMap((section) => sql.all<Worded>(query, ...placesOf(section), version));
}

export function entryWithFingerprint(sql: Sql, fingerprint: string): Entry | undefined {
  return sql.json<Entry>("SELECT json FROM entries WHERE fingerprint = ? LIMIT 1", fingerprint)[0];
}

export function entriesInSlot(sql: Sql, slot: string): Entry[] {
  return sql.json<Entry>("SELECT json FROM entries WHERE slot = ? ORDER BY place", slot);
}

/** The entries that left the live document after a version, newest first. */
export function retiredSince(sql: Sql, version: number, limit: number): Entry[] {
  const query =
    "SELECT json FROM revisions WHERE NOT live AND version > ? ORDER BY version DESC LIMIT ?";
  return sql.json<Entry>(query, version, limit);
}

export function countEntries(sql: Sql, sections = LISTS): Record<ListSection, number> {
  const query = "SELECT entries FROM section_sizes WHERE section = ?";
  const counts = sections.map((section) => [section, sql.value<number>(query, section) ?? 0]);
  return Object.fromEntries(counts);
}

/** The entries at a version, in reading order. `all` includes those that were no longer live. */
export function entriesAt(sql: Sql, version: number, all = false, only?: Section): Entry[] {
  const places = only ? placesOf(only) : [0, SECTIONS.length * SECTION_SPAN];
  if (!all && version === currentVersion(sql)) {
    const live = "SELECT json FROM entries WHERE place BETWEEN ? AND ? ORDER BY place";
    return sql.json<Entry>(live, ...places);
  }
  const latest = `SELECT json, live, place, max(version) FROM revisions
    WHERE place BETWEEN ? AND ? AND version <= ? GROUP BY place`;
  const query = `SELECT json FROM (${latest}) WHERE live OR ? ORDER BY place`;
  return sql.json<Entry>(query, ...places, version, Number(all));
}

/** With `only`, the other sections are left empty. */
export function documentAt(
  sql: Sql,
  version = currentVersion(sql),
  all = false,
  only?: Section,
): HandoffDocument {
  return assemble(metaOf(sql, version), entriesAt(sql, version, all, only));
}

/** The live rows between two places, rendered and joined, as UTF-8. Nothing if there are none. */
export function renderedRows(
  sql: Sql,
  places: [number, number],
  form: "markdown" | "json",
  separator: string,
): Uint8Array | undefined {
  // Without an index, rows come in the order of `place`. ORDER BY would copy each of them.
  const query = `SELECT CAST(group_concat(${form}, ?) AS BLOB) AS bytes
    FROM entries NOT INDEXED WHERE place BETWEEN ? AND ?`;
  const joined = sql.get<{ bytes: Uint8Array | null }>(query, separator, ...places);
  return joined?.bytes?.length ? joined.bytes : undefined;
}

/** The ids that changed after one version and up to another, in reading order. */
export function idsChangedBetween(sql: Sql, after: number, upTo: number): string[] {
  const query = `SELECT json ->> 'id' FROM revisions WHERE version > ? AND version <= ?
    GROUP BY place ORDER BY place`;
  return sql.column<string>(query, after, upTo);
}

/**
 * The entries that a person ruled on. Within an entry's words a quotation mark is escaped, so only
 * the field matches.
 */
export const RULED = `json GLOB '*"ruled_by":*'`;

/** A section's live entries, newest first. They are read a few at a time, as they are asked for. */
export function* eachNewest(sql: Sql, section: Section, which: "all" | "ruled"): Generator<Entry> {
  const page = 10;
  const query = `SELECT json FROM entries WHERE place BETWEEN ? AND ?
    ${which === "ruled" ? `AND ${RULED}` : ""} ORDER BY place DESC LIMIT ? OFFSET ?`;
  for (let offset = 0; ; offset += page) {
    const entries = sql.json<Entry>(query, ...placesOf(section), page, offset);
    yield* entries;
    if (entries.length < page) return;
  }
}

/** Several versions have one hash after a rollback. This is the one nearest to `near`. */
export function versionWithHash(sql: Sql, hash: string, near: number): number | undefined {
  const query = "SELECT version FROM versions WHERE doc_hash = ? ORDER BY abs(version - ?) LIMIT 1";
  return sql.value<number>(query, hash, near);
}

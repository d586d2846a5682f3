/** Folds the document: its live entries, every state that an entry has had, and its versions. */

import type { Stamp, View } from "../store/events.ts";
import { takeId } from "../store/ids.ts";
import { addToIndex, removeFromIndex } from "../store/search.ts";
import type { Sql } from "../store/sql.ts";
import { type Checkout, checkoutOf } from "../system/refs.ts";
import {
  type Content,
  contentOf,
  EMPTY_DOC_HASH,
  type Entry,
  type EntryStatus,
  fingerprintOf,
  sameWords,
  slotOf,
  toggleInHash,
} from "./entry.ts";
import { renderEntry } from "./markdown.ts";
import { latestEntry, placeOf, RULED } from "./queries.ts";
import { isTextSection, type Section, sectionOf } from "./sections.ts";

export type Placed = Content &
  Checkout &
  Pick<Entry, "id" | "author_ref" | "ruled_by" | "supersedes">;

export interface Retired {
  id: string;
  status: Exclude<EntryStatus, "active">;
  superseded_by?: string;
}

/**
 * What one version does: `put` adds or rewrites entries, then `retire` takes entries out of the
 * live document.
 */
export interface Edit {
  put: Placed[];
  retire: Retired[];
}

export type DocumentEvent = Edit & {
  type: "document_changed";
  version: number;
  proposal?: string;
  escalation?: string;
  rollback_to?: number;
  /** The escalation whose ruling it undoes. */
  reopened?: string;
  /** The one version that it undoes, where that was no ruling. */
  reverted?: number;
  redacted?: string;
  /** The import that it undoes, and the proposals that it takes back. It is the first field. */
  undone?: { import: string; proposals: string[] };
  /** Other authors' decisions that it retires with no ruling, under `replacements: trust`. */
  trusted?: Pick<Entry, "id" | "author_ref">[];
  /** In a first version: the goal that its entries come from, and what people ruled there. */
  inherited?: { from: string; upheld: string[]; compatible: [string, string][] };
  /** The store's judge has not seen the words that it puts. */
  unreviewed?: true;
};

declare module "../store/events.ts" {
  interface Events {
    document: DocumentEvent;
  }
}

export const documentView = {
  events: ["document_changed"],
  // Live entries are kept rendered, so that writing a projection is a concatenation.
  schema: `
    CREATE TABLE entries (
      place INTEGER PRIMARY KEY, id TEXT, worded INTEGER, fingerprint TEXT, slot TEXT,
      markdown TEXT, json TEXT);
    CREATE INDEX entries_by_fingerprint ON entries (fingerprint);
    CREATE INDEX entries_by_slot ON entries (slot) WHERE slot IS NOT NULL;
    CREATE INDEX ruled_entries ON entries (place) WHERE ${RULED};
    CREATE TABLE section_sizes (section TEXT PRIMARY KEY, entries INTEGER) WITHOUT ROWID;
    CREATE TABLE revisions (
      version INTEGER, place INTEGER, live INTEGER, json TEXT, UNIQUE (place, version));
    CREATE INDEX retirements ON revisions (version) WHERE NOT live;
    CREATE TABLE versions (
      version INTEGER PRIMARY KEY, doc_hash TEXT, updated_at TEXT, updated_by TEXT)`,
  fold(sql, event) {
    if (event.type === "document_changed") applyEdit(sql, event, event.version, event);
    if (event.type === "store_created") {
      applyEdit(
        sql,
        { put: [{ id: "goal", text: event.goal, author_ref: event.author }], retire: [] },
        0,
        event,
      );
    }
  },
} satisfies View;

function applyEdit(sql: Sql, edit: Edit, version: number, { at, author }: Stamp): void {
  let hash =
    sql.value<string>("SELECT doc_hash FROM versions WHERE version = ?", version - 1) ??
    EMPTY_DOC_HASH;
  const save = (before: Entry | undefined, after: Entry): void => {
    const live = before?.status === "active" ? before : undefined;
    if (live) hash = toggleInHash(hash, live);
    if (after.status === "active") hash = toggleInHash(hash, after);
    saveRevision(sql, live, after);
  };
  for (const { id, author_ref, ruled_by, supersedes, ...content } of edit.put) {
    if (!isTextSection(id)) takeId(sql, id);
    const standing = {
      status: "active",
      author_ref,
      version,
      updated_at: at,
      ruled_by,
      ...checkoutOf(content),
      supersedes,
    } as const;
    save(latestEntry(sql, id), { id, ...contentOf(content), ...standing });
  }
  for (const { id, ...fate } of edit.retire) {
    const before = latestEntry(sql, id);
    if (before)
      save(before, {
        ...before,
        ...fate,
        version,
        updated_at: at,
        retired_at: at,
        retired_by: author,
      });
  }
  sql.run("INSERT INTO versions VALUES (?, ?, ?, ?)", version, hash, at, author);
}

function saveRevision(sql: Sql, before: Entry | undefined, entry: Entry): void {
  const [place, json, live] = [placeOf(entry.id), JSON.stringify(entry), entry.status === "active"];
  sql.run(
    "INSERT OR REPLACE INTO revisions VALUES (?, ?, ?, ?)",
    entry.version,
    place,
    Number(live),
    json,
  );
  if (before && live && sameWords(before, entry)) {
    sql.run(
      "UPDATE entries SET markdown = ?, json = ? WHERE place = ?",
      renderEntry(entry),
      json,
      place,
    );
    return;
  }
  const section = sectionOf(entry.id) as Section;
  if (live !== (before !== undefined)) resize(sql, section, live ? 1 : -1);
  if (before) {
    sql.run("DELETE FROM entries WHERE place = ?", place);
    removeFromIndex(sql, entry.id, searchableText(before));
  }
  if (!live) return;
  const words = [entry.version, fingerprintOf(section, entry), slotOf(entry) ?? null];
  sql.run(
    "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)",
    place,
    entry.id,
    ...words,
    renderEntry(entry),
    json,
  );
  addToIndex(sql, entry.id, searchableText(entry));
}

function resize(sql: Sql, section: Section, step: number): void {
  const query = `INSERT INTO section_sizes VALUES (?, ?)
    ON CONFLICT DO UPDATE SET entries = entries + excluded.entries`;
  sql.run(query, section, step);
}

export function searchableText({ text, key, value, scope }: Content): string {
  return [text, key, value, scope].filter(Boolean).join("\n");
}

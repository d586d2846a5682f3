/** An editor's buffer may be older than the document. It must bring back nothing that has gone. */
import { FILES } from "../../store/layout.ts";
import type { Sql } from "../../store/sql.ts";
import { ERASED } from "../../text/secrets.ts";
import { decode } from "../../text/text.ts";
import { eraseChallenges } from "../challenge.ts";
import { contentOf, type Entry, fingerprintOf } from "../entry.ts";
import { renderEntry } from "../markdown.ts";
import { currentVersion, entryAt, versionWithHash } from "../queries.ts";
import { isTextSection, sectionOf } from "../sections.ts";
import { taskOn } from "../task-lines.ts";
import { readCanonical } from "./canonical.ts";
import type { Edited, Written } from "./changes.ts";
import { readHandoff, withEntries } from "./handoff.ts";

export function readEdited(file: string, text: string): Edited {
  return file === FILES.canonical ? readCanonical(text) : readHandoff(text);
}

/** Trusts the hash over the version number, which whoever edits by hand tends to raise. */
export function baseOf(sql: Sql, { version, doc_hash = "" }: Edited): number {
  const base = versionWithHash(sql, doc_hash, version ?? 0) ?? version;
  if (base === undefined) throw new Error("It does not say which version it is an edit of.");
  return Math.min(base, currentVersion(sql));
}

/**
 * Tells words that are no news: they went in after the buffer was opened, as when it is saved a
 * second time, or they stand under the id of an entry that had left by then. Only versions before
 * the event `seq` count, so that every process that reads one edit finds the same changes.
 */
export function knownSince(sql: Sql, base: number, seq: number): (written: Written) => boolean {
  const printOf = (entry: Entry): string => fingerprintOf(sectionOf(entry.id) ?? "", entry);
  const query = "SELECT json FROM revisions WHERE version > ? AND version <= ? AND live";
  const last = `SELECT payload ->> 'version' FROM events
    WHERE seq < ? AND type = 'document_changed' ORDER BY seq DESC LIMIT 1`;
  const saved = sql.value<number>(last, seq) ?? 0;
  const later = new Set(sql.json<Entry>(query, base, saved).map(printOf));
  return ({ section, id, content }) => {
    const print = fingerprintOf(section, content);
    const named = id ? entryAt(sql, id, base) : undefined;
    // With its words unchanged, the edit of a live entry is about its details.
    if (named && printOf(named) === print) return named.status !== "active";
    return later.has(print);
  };
}

/** The entries whose words a redaction erased while the document was at `base` or later. */
function redactedSince(sql: Sql, base: number): string[] {
  const query = `SELECT DISTINCT put.value ->> 'id'
    FROM events AS redaction, json_each(redaction.payload, '$.rewritten') AS item,
      events AS changed, json_each(changed.payload, '$.put') AS put
    WHERE redaction.type = 'text_redacted' AND changed.seq = item.value ->> 'seq'
      AND changed.type = 'document_changed' AND instr(put.value, ?)
      AND ? <= (SELECT payload ->> 'version' FROM events
        WHERE seq < redaction.seq AND type = 'document_changed' ORDER BY seq DESC LIMIT 1)`;
  return sql.column<string>(query, ERASED, base);
}

/** Drops the lines that still show a task's title as it was before a redaction. */
function withoutRedactedTasks(sql: Sql, bytes: Buffer): Buffer {
  const query = `SELECT changed.payload ->> 'id'
    FROM events AS redaction, json_each(redaction.payload, '$.rewritten') AS item, events AS changed
    WHERE redaction.type = 'text_redacted' AND changed.seq = item.value ->> 'seq'
      AND changed.type IN ('task_added', 'task_updated') AND instr(changed.payload ->> 'title', ?)`;
  const erased = new Set<string | undefined>(sql.column<string>(query, ERASED));
  if (erased.size === 0) return bytes;
  const lines = bytes.toString("latin1").split("\n");
  const kept = lines.filter((line) => !erased.has(taskOn(line)) || line.includes(ERASED));
  return kept.length === lines.length ? bytes : Buffer.from(kept.join("\n"), "latin1");
}

/** The edit less what was redacted since its file was written. Nothing, if that is unclear. */
export function withoutRedacted(sql: Sql, file: string, bytes: Buffer): Buffer | undefined {
  const screened = withoutRedactedChallenges(sql, file, withoutRedactedTasks(sql, bytes));
  return screened && withoutRedactedEntries(sql, file, screened);
}

function withoutRedactedChallenges(sql: Sql, file: string, bytes: Buffer): Buffer | undefined {
  if (!sql.value("SELECT 1 FROM events WHERE type = 'text_redacted'")) return bytes;
  const query = "SELECT 1 FROM mentions JOIN events USING (seq) WHERE id = ? AND instr(payload, ?)";
  try {
    const text = decode(bytes, file);
    const left = eraseChallenges(text, (from) => sql.value(query, from, ERASED) !== undefined);
    return left === text ? bytes : Buffer.from(left);
  } catch {
    return bytes.includes("challenged") ? undefined : bytes;
  }
}

/**
 * The edit with every entry that was redacted since as the log has it now. Gives nothing if such a
 * text may be in it, and no id says where.
 */
function withoutRedactedEntries(sql: Sql, file: string, bytes: Buffer): Buffer | undefined {
  if (redactedSince(sql, 0).length === 0) return bytes;
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    const edited = readEdited(file, text);
    const base = baseOf(sql, edited);
    const written = edited.entries(new Map());
    const present = new Set(written.map(({ id }) => id));
    const hasNewWords = written.some(({ id, content }) => !id && content.text);
    const erased = new Map<string, Entry>();
    // A number that was raised by hand would hide a redaction, so only the hash can rule one out.
    const vouched = versionWithHash(sql, edited.doc_hash ?? "", base) ?? 0;
    const since = new Set(redactedSince(sql, base));
    for (const id of redactedSince(sql, vouched)) {
      const entry = entryAt(sql, id, base);
      const isErased = entry !== undefined && JSON.stringify(entry).includes(ERASED);
      if (entry && isErased && present.has(id)) erased.set(id, entry);
      else if (since.has(id) && (hasNewWords || isTextSection(id))) {
        // Its id was struck out, or it came from an earlier save of this very buffer.
        if ((isErased && entry.status === "active") || cameFromEdit(sql, id, base))
          return undefined;
      }
    }
    if (erased.size === 0) return bytes;
    if (file === FILES.canonical) return Buffer.from(canonicalWith(text, erased));
    const rendered = new Map([...erased].map(([id, entry]) => [id, renderEntry(entry)]));
    return Buffer.from(withEntries(text, rendered));
  } catch {
    // It cannot be read as entries, so any part of it may be the text.
    return undefined;
  }
}

function cameFromEdit(sql: Sql, id: string, base: number): boolean {
  const query = `SELECT 1 FROM revisions
    WHERE version > ? AND json ->> 'id' = ? AND json ->> 'author_ref' = 'external'`;
  return sql.value(query, base, id) !== undefined;
}

function canonicalWith(text: string, erased: ReadonlyMap<string, Entry>): string {
  const file: unknown = JSON.parse(text, (key, value) => {
    if (isTextSection(key)) return erased.get(key)?.text ?? value;
    const entry = erased.get(value?.id);
    return entry ? { id: entry.id, ...contentOf(entry) } : value;
  });
  return `${JSON.stringify(file, null, 2)}\n`;
}

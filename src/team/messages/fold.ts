/** The inbox, whose messages wait to be read, and the journal, which is for the record. */

import { termsOf } from "../../language/terms.ts";
import type { View } from "../../store/events.ts";
import { takeId } from "../../store/ids.ts";
import { numberOf } from "../../text/ids.ts";
import { type Requested, storedTask } from "../tasks/fold.ts";
import type { Workplace } from "../workplace.ts";

/** A `message` and a `note` are written by hand. The other kinds say what became of a task. */
export type MessageKind =
  "message" | "handoff" | "dispatch" | "return" | "gate_failed" | "cancelled" | "freed";
export type JournalKind = "note" | "done" | "failed" | "cancelled" | "gate_passed" | "gate_failed";

/**
 * `text` holds somebody's words exactly and nothing of ours, so that `redact` finds every copy of
 * them.
 */
interface Post extends Requested {
  id: string;
  text: string;
  task_id?: string;
}

interface Envelope {
  kind: MessageKind;
  to: string;
  receipt_id?: string;
  /** For a tool's name: its sessions that were at work, each of which has a copy of its own. */
  sessions?: string[];
}

export type ChannelEvent =
  | ({ type: "message_sent" } & Envelope & Post)
  // `copies` are those of the `messages` that stay unread for their other readers.
  | { type: "messages_read"; messages: string[]; copies?: string[] }
  | ({ type: "journal_added"; kind: JournalKind } & Post & Workplace);

export const channelsView = {
  events: ["message_sent", "messages_read", "journal_added"],
  // The journal has an index of its own: in the document's, its words would crowd out the gate's
  // candidates.
  schema: `
    CREATE TABLE messages (number INTEGER PRIMARY KEY, address TEXT, sent INTEGER, read INTEGER);
    CREATE INDEX unread ON messages (address) WHERE read IS NULL;
    CREATE TABLE journal (number INTEGER PRIMARY KEY, kind TEXT, task INTEGER, author TEXT,
      added INTEGER);
    CREATE TABLE journal_terms (
      term TEXT, number INTEGER, PRIMARY KEY (term, number)) WITHOUT ROWID`,
  fold(sql, event) {
    if (event.type === "message_sent") {
      takeId(sql, event.id);
      sql.run(
        "INSERT INTO messages VALUES (?, ?, ?, NULL)",
        numberOf(event.id),
        event.to.toLowerCase(),
        event.seq,
      );
    } else if (event.type === "messages_read") {
      for (const id of event.messages)
        sql.run("UPDATE messages SET read = ? WHERE number = ?", event.seq, numberOf(id));
    } else if (event.type === "work_passed_on") {
      for (const id of event.messages) {
        sql.run(
          "UPDATE messages SET address = ? WHERE number = ?",
          event.to.toLowerCase(),
          numberOf(id),
        );
      }
    } else if (event.type === "journal_added") {
      const { id, kind, task_id, text, author, seq } = event;
      const task = task_id ? storedTask(sql, task_id) : undefined;
      const { words, characters } = termsOf(`${task?.title ?? ""}\n${text}`);
      const found = JSON.stringify([...words, ...characters]);
      takeId(sql, id);
      sql.run(
        "INSERT INTO journal VALUES (?, ?, ?, ?, ?)",
        numberOf(id),
        kind,
        task ? numberOf(task.id) : null,
        author,
        seq,
      );
      sql.run(
        "INSERT OR IGNORE INTO journal_terms SELECT value, ? FROM json_each(?)",
        numberOf(id),
        found,
      );
    }
  },
} satisfies View;

/** A message with several readers is read by each for itself. One to all has a row once read. */
export const copiesView = {
  format: 2,
  events: [],
  schema: `CREATE TABLE message_copies (
    reader TEXT, message INTEGER, is_read INTEGER, PRIMARY KEY (reader, message)) WITHOUT ROWID`,
  fold(sql, event) {
    const put = "INSERT OR REPLACE INTO message_copies VALUES (?, ?, ?)";
    if (event.type === "message_sent") {
      for (const session of event.sessions ?? [])
        sql.run(put, session.toLowerCase(), numberOf(event.id), 0);
    } else if (event.type === "messages_read") {
      for (const id of event.copies ?? [])
        sql.run(put, event.author.toLowerCase(), numberOf(id), 1);
    }
  },
} satisfies View;

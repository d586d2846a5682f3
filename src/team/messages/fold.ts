/** The inbox, which is for one recipient, and the journal, which is for everybody. */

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

export type ChannelEvent =
  | ({ type: "message_sent"; kind: MessageKind; to: string; receipt_id?: string } & Post)
  | { type: "messages_read"; messages: string[] }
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

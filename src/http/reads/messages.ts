/** Everybody's messages, and the journal. Looking at a message marks nothing as read. */

import * as z from "zod/mini";
import { atWork } from "../../news/at-work.ts";
import { runningReaders } from "../../news/cursor.ts";
import type { Sql } from "../../store/sql.ts";
import {
  countMessages,
  latestMessages,
  type Message,
  readersOf,
  requireMessage,
} from "../../team/messages/inbox.ts";
import {
  countJournal,
  type JournalEntry,
  listJournal,
  requireJournalEntry,
} from "../../team/messages/journal.ts";
import { Board } from "../../team/tasks/board.ts";
import * as field from "../../text/fields.ts";
import { truncate } from "../../text/text.ts";
import { pageRead } from "./read.ts";

export type ShownPost = (Message & { readers: string[] }) | JournalEntry;

const EXCERPT = 300;

function withReaders(sql: Sql, message: Message): ShownPost {
  return { ...message, readers: readersOf(sql, message) };
}

const listInput = z.object({
  journal: field.flag("The journal, in place of the messages"),
  limit: field.whole("At most this many", 1),
});

/** Newest first, each cut short, and who would hear a new message. */
export const posts = pageRead("posts", listInput, (sql, { journal, limit }, context) => {
  const found: ShownPost[] = journal
    ? listJournal(sql, { limit })
    : latestMessages(sql, limit).map((message) => withReaders(sql, message));
  return {
    rows: found.map((one): ShownPost => ({ ...one, text: truncate(one.text, EXCERPT) })),
    totals: {
      messages: countMessages(sql),
      journal: countJournal(sql),
    },
    at_work: atWork(new Board(sql, context.env.now()), runningReaders(context.store().root)),
  };
});

export const post = pageRead(
  "post",
  z.object({ id: field.id("") }),
  (sql, { id }): ShownPost =>
    id.startsWith("J-") ? requireJournalEntry(sql, id) : withReaders(sql, requireMessage(sql, id)),
);

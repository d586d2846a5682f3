/** Messages as news. Hearing one does not mark it as read, since hearing writes no event. */
import type { Sql } from "../store/sql.ts";
import { EVERYBODY, mailboxesOf } from "../team/address.ts";
import {
  foremostUnread,
  hasRead,
  type Message,
  requireMessage,
  subjectOf,
} from "../team/messages/inbox.ts";
import { storedTask } from "../team/tasks/fold.ts";
import { numberOf } from "../text/ids.ts";
import type { Untold } from "./item.ts";
import type { NewsSpan } from "./span.ts";

const MOST_WAITING = 100;

export function messageNews(span: NewsSpan): Untold[] {
  const { sql, reader } = span;
  const addresses = [...mailboxesOf(reader), EVERYBODY];
  return span.events("message_sent").flatMap(({ id, seq, to, author }): Untold | [] => {
    if (seq <= span.after(id) || author === reader || !addresses.includes(to.toLowerCase()))
      return [];
    const message = requireMessage(sql, id);
    if (hasRead(sql, reader, message) || isOvertaken(sql, message, reader)) return [];
    const { kind, task, text } = message;
    const words = [subjectOf(message), text].filter(Boolean).join(": ");
    const toSeveral = to.toLowerCase() === EVERYBODY || !to.includes(":");
    const item = { seq, personal: true, toSeveral, author_ref: author, text: words, covers: [id] };
    return task && (kind === "cancelled" || kind === "freed")
      ? { ...item, kind: `task_${kind}`, id: task }
      : { ...item, kind: "message", id };
  });
}

/** The reader has since claimed again what was taken from it. */
function isOvertaken(sql: Sql, { kind, task }: Message, reader: string): boolean {
  return kind === "freed" && storedTask(sql, task ?? "")?.holder === reader;
}

/** What a new reader is owed: the messages that were waiting for it. */
export function waitingMessages(sql: Sql, reader: string): Record<string, number> {
  const before = (id: string): number =>
    (sql.value<number>("SELECT sent FROM messages WHERE number = ?", numberOf(id)) ?? 1) - 1;
  const waiting = foremostUnread(sql, reader, MOST_WAITING);
  return Object.fromEntries(waiting.map(({ id }) => [id, before(id)]));
}

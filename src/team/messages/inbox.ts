/** Messages, which wait until their recipient reads them. */

import type { EventOf, Stamp } from "../../store/events.ts";
import { nextId } from "../../store/ids.ts";
import { eventAt } from "../../store/log.ts";
import type { Sql } from "../../store/sql.ts";
import type { Transaction } from "../../store/transaction.ts";
import { badInput } from "../../system/errors.ts";
import type { SqlValue } from "../../system/platform/platform.ts";
import { numberOf } from "../../text/ids.ts";
import { oneLine } from "../../text/text.ts";
import { EVERYBODY, isAddressOf, mailboxesOf } from "../address.ts";
import { type Condition, requireTask } from "../tasks/board.ts";
import type { MessageKind } from "./fold.ts";

export interface Message {
  id: string;
  kind: MessageKind;
  from: string;
  to: string;
  at: string;
  /** The sender's own words, and nothing else. */
  text: string;
  task: string | null;
  receipt: string | null;
  read_by: string | null;
}

export function sendMessage(
  tx: Transaction,
  post: Omit<EventOf<"message_sent">, keyof Stamp | "type" | "id">,
): string {
  if (post.task_id) requireTask(tx.sql, post.task_id);
  const id = nextId(tx.sql, "M");
  tx.append({ type: "message_sent", id, ...post });
  return id;
}

function messagesWhere(sql: Sql, condition: string, ...values: SqlValue[]): Message[] {
  const query = `SELECT sent, author FROM messages LEFT JOIN events ON seq = read
    WHERE ${condition}`;
  return sql
    .all<{ sent: number; author: string | null }>(query, ...values)
    .map(({ sent, author: read_by }) => {
      const {
        id,
        kind,
        author: from,
        to,
        at,
        text,
        task_id,
        receipt_id,
      } = eventAt<"message_sent">(sql, sent);
      return {
        id,
        kind,
        from,
        to,
        at,
        text,
        task: task_id ?? null,
        receipt: receipt_id ?? null,
        read_by,
      };
    });
}

export function requireMessage(sql: Sql, id: string): Message {
  const [message] = /^M-\d+$/.test(id) ? messagesWhere(sql, "number = ?", numberOf(id)) : [];
  if (message) return message;
  const hint = "List them with: handoff-steward inbox list --all";
  throw badInput("unknown_id", `There is no message ${oneLine(id, 60)}.`, hint);
}

/** Everybody's, newest first. */
export function latestMessages(sql: Sql, limit: number): Message[] {
  return messagesWhere(sql, "true ORDER BY number DESC LIMIT ?", limit);
}

export function countMessages(sql: Sql): number {
  return sql.value<number>("SELECT count(*) FROM messages") ?? 0;
}

/** Who has marked it as read. */
export function readersOf(sql: Sql, { id, read_by }: Message): string[] {
  const query = "SELECT reader FROM message_copies WHERE message = ? AND is_read";
  const others = sql
    .column<string>(query, numberOf(id))
    .filter((reader) => !isAddressOf(read_by ?? undefined, reader));
  return read_by ? [...others, read_by] : others;
}

export interface InboxPage {
  /** Includes those that were read. */
  all?: boolean;
  after?: string;
  limit: number;
}

/** What is in a reader's inbox: by its address, as its own copy, or sent to all by another. */
function inboxOf(reader: string, withRead = false): Condition {
  const [own, tool] = mailboxesOf(reader);
  const copies = "SELECT message FROM message_copies WHERE reader = ?";
  const toAll = `SELECT number FROM messages JOIN events ON seq = sent
    WHERE address = '${EVERYBODY}' AND author <> ?`;
  const addressed = "SELECT number FROM messages WHERE address IN (?, ?)";
  const values = [own, tool, own, reader];
  if (withRead) return [`number IN (${addressed} UNION ${copies} UNION ${toAll})`, ...values];
  const unread = `${addressed} AND read IS NULL UNION ${copies} UNION ${toAll}
    EXCEPT ${copies} AND is_read`;
  return [`number IN (${unread})`, ...values, own];
}

/** Whether the reader has read its own copy. Undefined if the message is read once for all. */
function hasReadCopy(sql: Sql, reader: string, { id, to }: Message): boolean | undefined {
  const query = "SELECT is_read FROM message_copies WHERE reader = ? AND message = ?";
  const isRead = sql.value<number>(query, reader.toLowerCase(), numberOf(id));
  return isRead === undefined && !isAddressOf(to, EVERYBODY) ? undefined : isRead === 1;
}

export function hasRead(sql: Sql, reader: string, message: Message): boolean {
  return hasReadCopy(sql, reader, message) ?? message.read_by === reader;
}

/** Oldest first. */
export function messagesFor(sql: Sql, reader: string, { all, after, limit }: InboxPage): Message[] {
  const start = after ? numberOf(requireMessage(sql, after).id) : 0;
  const [inbox, ...values] = inboxOf(reader, all);
  const condition = `${inbox} AND number > ? ORDER BY number LIMIT ?`;
  return messagesWhere(sql, condition, ...values, start, limit).map((message) => {
    const isRead = hasReadCopy(sql, reader, message);
    return isRead === undefined ? message : { ...message, read_by: isRead ? reader : null };
  });
}

/**
 * For a brief. A newcomer has read nothing that was ever sent to all, so those come last, and the
 * latest of them first.
 */
export function foremostUnread(sql: Sql, reader: string, limit: number): Message[] {
  const [inbox, ...values] = inboxOf(reader);
  const order = `address = '${EVERYBODY}', iif(address = '${EVERYBODY}', -number, number)`;
  return messagesWhere(sql, `${inbox} ORDER BY ${order} LIMIT ?`, ...values, limit);
}

export function countUnread(sql: Sql, reader: string): number {
  const [inbox, ...values] = inboxOf(reader);
  return sql.value<number>(`SELECT count(*) FROM messages WHERE ${inbox}`, ...values) ?? 0;
}

/** Marks only those that it returns, so a message that arrives meanwhile is never lost. */
export function readInbox(tx: Transaction, limit: number): Message[] {
  const messages = messagesFor(tx.sql, tx.author, { limit });
  if (messages.length === 0) return [];
  const copies = messages.filter((one) => hasReadCopy(tx.sql, tx.author, one) !== undefined);
  tx.append({
    type: "messages_read",
    messages: messages.map(({ id }) => id),
    ...(copies.length > 0 && { copies: copies.map(({ id }) => id) }),
  });
  return messages.map((message) => ({ ...message, read_by: tx.author }));
}

/** What a message is about, in our words. */
export function subjectOf({ kind, to, task, receipt }: Message): string {
  const subjects: Record<MessageKind, string> = {
    message: [isAddressOf(to, EVERYBODY) && "to all", task && `about ${task}`]
      .filter(Boolean)
      .join(" "),
    handoff: `hands you ${task}`,
    dispatch: `dispatches ${task} to you`,
    return: `returns ${task} with receipt ${receipt}`,
    gate_failed: `failed the gate of ${task}`,
    cancelled: `cancelled ${task}`,
    freed: `freed your claim on ${task}`,
  };
  return subjects[kind];
}

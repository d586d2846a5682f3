/** Messages for one recipient, which wait until it reads them. */

import type { EventOf, Stamp } from "../../store/events.ts";
import { nextId } from "../../store/ids.ts";
import { eventAt } from "../../store/log.ts";
import type { Sql } from "../../store/sql.ts";
import type { Transaction } from "../../store/transaction.ts";
import { badInput } from "../../system/errors.ts";
import { numberOf } from "../../text/ids.ts";
import { oneLine } from "../../text/text.ts";
import { mailboxesOf } from "../address.ts";
import { requireTask } from "../tasks/board.ts";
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

function messagesWhere(sql: Sql, condition: string, ...values: (string | number)[]): Message[] {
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

export interface InboxPage {
  /** Includes those that were read. */
  all?: boolean;
  after?: string;
  limit: number;
}

/** Oldest first. */
export function messagesFor(sql: Sql, reader: string, { all, after, limit }: InboxPage): Message[] {
  const start = after ? numberOf(requireMessage(sql, after).id) : 0;
  const condition =
    `${all ? "" : "read IS NULL AND "}address IN (?, ` +
    "?) AND number > ? ORDER BY number LIMIT ?";
  return messagesWhere(sql, condition, ...mailboxesOf(reader), start, limit);
}

export function countUnread(sql: Sql, reader: string): number {
  const query = "SELECT count(*) FROM messages WHERE read IS NULL AND address IN (?, ?)";
  return sql.value<number>(query, ...mailboxesOf(reader)) ?? 0;
}

/** Marks only those that it returns, so a message that arrives meanwhile is never lost. */
export function readInbox(tx: Transaction, limit: number): Message[] {
  const messages = messagesFor(tx.sql, tx.author, { limit });
  if (messages.length > 0)
    tx.append({ type: "messages_read", messages: messages.map(({ id }) => id) });
  return messages.map((message) => ({ ...message, read_by: tx.author }));
}

/** What a message is about, in our words. */
export function subjectOf({ kind, task, receipt }: Message): string {
  const subjects: Record<MessageKind, string> = {
    message: task ? `about ${task}` : "",
    handoff: `hands you ${task}`,
    dispatch: `dispatches ${task} to you`,
    return: `returns ${task} with receipt ${receipt}`,
    gate_failed: `failed the gate of ${task}`,
    cancelled: `cancelled ${task}`,
    freed: `freed your claim on ${task}`,
  };
  return subjects[kind];
}

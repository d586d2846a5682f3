/** The team's timeline. */

import { termsOf } from "../../language/terms.ts";
import type { EventOf, Stamp } from "../../store/events.ts";
import { nextId } from "../../store/ids.ts";
import { eventAt } from "../../store/log.ts";
import type { Sql } from "../../store/sql.ts";
import type { Transaction } from "../../store/transaction.ts";
import { badInput } from "../../system/errors.ts";
import { numberOf } from "../../text/ids.ts";
import { oneLine } from "../../text/text.ts";
import { reaches } from "../address.ts";
import { among, type Condition, joined, requireTask } from "../tasks/board.ts";
import type { JournalKind } from "./fold.ts";

export interface JournalEntry {
  id: string;
  kind: JournalKind;
  author_ref: string;
  at: string;
  text: string;
  task: string | null;
  /** The task's title. */
  title: string | null;
}

export function addToJournal(
  tx: Transaction,
  post: Omit<EventOf<"journal_added">, keyof Stamp | "type" | "id">,
): string {
  if (post.task_id) requireTask(tx.sql, post.task_id);
  const id = nextId(tx.sql, "J");
  tx.append({ type: "journal_added", id, ...post });
  return id;
}

/** Newest first. */
function entriesWhere(sql: Sql, limit: number, conditions: Condition[]): JournalEntry[] {
  const [where, ...values] = joined("AND", conditions);
  const query = `SELECT added FROM journal WHERE ${where} ORDER BY number DESC LIMIT ?`;
  return sql.column<number>(query, ...values, limit).map((seq) => {
    const { id, kind, author, at, text, task_id: task = null } = eventAt<"journal_added">(sql, seq);
    return {
      id,
      kind,
      author_ref: author,
      at,
      text,
      task,
      title: task && requireTask(sql, task).title,
    };
  });
}

export function requireJournalEntry(sql: Sql, id: string): JournalEntry {
  const [entry] = /^J-\d+$/.test(id) ? entriesWhere(sql, 1, [["number = ?", numberOf(id)]]) : [];
  if (entry) return entry;
  const hint = "List them with: handoff-steward journal list";
  throw badInput("unknown_id", `There is no journal entry ${oneLine(id, 60)}.`, hint);
}

/** Newest first: notes about these tasks, and the author's about none, as few name their task. */
export function latestNotes(
  sql: Sql,
  tasks: readonly string[],
  author: string,
  limit: number,
): JournalEntry[] {
  const about = joined("OR", [
    among("task", tasks.map(numberOf)),
    ["task IS NULL AND author = ?", author],
  ]);
  return entriesWhere(sql, limit, [["kind = 'note'"], about]);
}

export function countJournal(sql: Sql): number {
  return sql.value<number>("SELECT count(*) FROM journal") ?? 0;
}

export interface JournalFilter {
  search?: string;
  task?: string;
  author?: string;
  after?: string;
  limit: number;
}

export function listJournal(
  sql: Sql,
  { search, task, author, after, limit }: JournalFilter,
): JournalEntry[] {
  const conditions: Condition[] = [];
  if (search) conditions.push(matching(search));
  if (task) conditions.push(["task = ?", numberOf(requireTask(sql, task).id)]);
  if (after) conditions.push(["number < ?", numberOf(requireJournalEntry(sql, after).id)]);
  if (author) {
    const authors = sql.column<string>("SELECT DISTINCT author FROM journal");
    conditions.push(
      among(
        "author",
        authors.filter((name) => reaches(author, name)),
      ),
    );
  }
  return entriesWhere(sql, limit, conditions);
}

/**
 * Every word in some form, or the text as typed, which also finds a part of a word and what has no
 * words at all.
 */
function matching(search: string): Condition {
  const wanted = termsOf(search).words;
  const [anyTerm, ...values] = among("term", wanted);
  const everyTerm = `SELECT number FROM journal_terms WHERE ${anyTerm}
    GROUP BY number HAVING count(*) = ?`;
  return joined("OR", [
    [`number IN (${everyTerm})`, ...values, wanted.length],
    ["(SELECT instr(lower(payload ->> 'text'), lower(?)) FROM events WHERE seq = added)", search],
  ]);
}

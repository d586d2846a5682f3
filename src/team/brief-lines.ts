/**
 * The team's part of the session brief. In a line, our words come first, so that cutting it loses
 * only the quotation.
 */

import { codeSpan, escapeInline } from "../document/markdown.ts";
import type { Sql } from "../store/sql.ts";
import type { BriefPart } from "../text/brief-part.ts";
import { oneLine, truncate } from "../text/text.ts";
import { addressesOf } from "./address.ts";
import {
  countDispatches,
  type DispatchRecord,
  dispatchesWhere,
  UNCLOSED,
} from "./dispatches/chain.ts";
import { countUnread, foremostUnread, type Message, subjectOf } from "./messages/inbox.ts";
import { latestNotes } from "./messages/journal.ts";
import { among, Board, type Condition, requireTask } from "./tasks/board.ts";
import { onOfferTo } from "./tasks/list.ts";
import { describeWaits, type Task } from "./tasks/task.ts";

/** The rest of a list is one command away, and the document needs its space too. */
const MOST_LINES = 10;

const MOST_DETAILED = 3;
const MOST_NOTES = 3;

const words = (text: string, most = 400): string => escapeInline(oneLine(truncate(text, most)));
const name = (author: string): string => codeSpan(oneLine(author, 60));

export function teamParts(sql: Sql, reader: string, now: Date, most = MOST_LINES): BriefPart[] {
  if (!sql.value("SELECT EXISTS (SELECT 1 FROM tasks) OR EXISTS (SELECT 1 FROM messages)"))
    return [];
  const board = new Board(sql, now);
  const tasks = (
    title: string,
    command: string,
    line: (task: Task) => string,
    ...where: Condition[]
  ): BriefPart => {
    const lines = board.find(most, ...where).map(line);
    const total = lines.length < most ? lines.length : board.count(...where);
    return { title, lines, total, more: `handoff-steward ${command}` };
  };
  const held: Condition = ["state = 'in_progress' AND holder = ? AND renewed IS NOT NULL", reader];
  const addressed = among("address", addressesOf(reader));
  const ready: Condition[] = [onOfferTo(board, reader), ["holder IS NOT ?", reader]];
  const bounded: Condition[] = [
    ["number IN (SELECT number FROM dispatches WHERE closed IS NULL AND dispatcher <> ?)", reader],
    ["json ->> 'mode' = 'bounded' AND holder IS NOT ?", reader],
    addressed,
    board.has("pending"),
  ];
  const unclosed: Condition[] = [UNCLOSED, ["dispatcher = ?", reader]];
  const parts: BriefPart[] = [
    { ...tasks("Your task", "task list --mine", heldLine, held), leads: true },
    aboutHeld(sql, reader, board.find(MOST_DETAILED, held)),
    {
      title: "Unread messages (clear them with `handoff-steward inbox read`)",
      lines: foremostUnread(sql, reader, MOST_LINES).map(messageLine),
      total: countUnread(sql, reader),
      more: "handoff-steward inbox read",
    },
    {
      title: "Dispatches for you to close",
      lines: dispatchesWhere(sql, unclosed, MOST_LINES).map(dispatchLine),
      total: countDispatches(sql, unclosed),
      more: "handoff-steward dispatch list --mine",
    },
    tasks(
      "Dispatched to you (see `handoff-steward dispatch show ID`)",
      "dispatch list --mine",
      readyLine,
      ...bounded,
    ),
    tasks(
      "Ready work (tasks for `handoff-steward task claim`; next actions are only notes)",
      "task list --ready",
      readyLine,
      ...ready,
    ),
    tasks(
      "Assigned to you, but blocked",
      "task list --mine",
      blockedLine,
      addressed,
      board.has("blocked"),
    ),
    {
      ...tasks(
        "Tasks in progress",
        "task list --status in_progress",
        runningLine,
        board.has("in_progress"),
        ["NOT (holder IS ? AND renewed IS NOT NULL)", reader],
      ),
      weight: 1,
    },
    {
      ...tasks("Blocked tasks", "task list --status blocked", blockedLine, board.has("blocked"), [
        `(${addressed[0]}) IS NOT 1`,
        ...addressed.slice(1),
      ]),
      weight: 1,
    },
    // The plus keeps SQLite to the few unpassed gates, away from the many finished tasks.
    tasks("Gates that have not passed", "task list --status done", gateLine, [
      "gate <> 'passed' AND +state = 'done'",
    ]),
  ];
  return parts.filter(({ lines }) => lines.length > 0);
}

/** What a session needs to go on with its task once its context has been compacted. */
function aboutHeld(sql: Sql, reader: string, held: readonly Task[]): BriefPart {
  const ids = held.map(({ id }) => id);
  const described = ids.flatMap((id) => {
    const { description, last_attempt: last } = requireTask(sql, id);
    return [
      ...(description ? [`${id} description: ${words(description, 1500)}`] : []),
      ...(last?.text
        ? [`${id} last attempt, by ${name(last.author_ref)}: ${words(last.text)}`]
        : []),
    ];
  });
  const notes = ids.length > 0 ? latestNotes(sql, ids, reader, MOST_NOTES) : [];
  const noted = notes.map(
    ({ id, task, author_ref, text }) =>
      `${id} journal${task ? ` of ${task}` : ""}, by ${name(author_ref)}: ${words(text)}`,
  );
  // The latest note stands second, so that a crowded brief keeps it.
  const lines = [...described.slice(0, 1), ...noted, ...described.slice(1)];
  const more = `handoff-steward task show ${ids[0]}`;
  return { title: "About your task", lines, total: lines.length, more, weight: 6 };
}

function heldLine({
  id,
  title,
  claim,
  lease_expires_at: until,
  dispatch,
  waiting_for,
}: Task): string {
  const lease = until
    ? `claim ${claim}, until ${until.slice(0, 16)}Z`
    : "your claim has lapsed: claim it again";
  const blocked = waiting_for.length > 0 ? `; waits for ${describeWaits(waiting_for)}` : "";
  return `${id} (${lease}${dispatch ? "; a dispatch" : ""}${blocked}): ${words(title)}`;
}

function readyLine({ id, title, priority, assignee, reviews, dispatch }: Task): string {
  const notes = [
    priority,
    assignee && (dispatch ? "dispatched to you" : "assigned to you"),
    reviews && `reviews ${reviews}`,
  ];
  return `${id} (${notes.filter(Boolean).join(", ")}): ${words(title)}`;
}

function runningLine({ id, title, holder }: Task): string {
  return `${id}${holder ? ` held by ${name(holder)}` : ""}: ${words(title)}`;
}

function blockedLine({ id, title, waiting_for }: Task): string {
  return `${id} waits for ${describeWaits(waiting_for)}: ${words(title)}`;
}

function gateLine({ id, title, gate }: Task): string {
  return `${id} (done, ${gate === "failed" ? "gate failed" : "review owed"}): ${words(title)}`;
}

function messageLine(message: Message): string {
  const heading = `${message.id} ${name(message.from)} ${subjectOf(message)}`.trimEnd();
  return message.text ? `${heading}: ${words(message.text)}` : heading;
}

function dispatchLine({ id, task, returned }: DispatchRecord): string {
  const state = returned
    ? `returned, so run \`handoff-steward dispatch close ${id}\``
    : "not returned yet";
  return `${id} to ${name(task.assignee ?? "")} (${state}): ${words(task.title)}`;
}

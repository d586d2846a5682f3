/** The tasks and journal notes that a package quotes. */
import type { Sql } from "../store/sql.ts";
import { latestNotes, requireJournalEntry } from "../team/messages/journal.ts";
import { type Board, type Condition, requireTask } from "../team/tasks/board.ts";
import type { Task } from "../team/tasks/task.ts";
import type { Handoff, PackageItem, PackageTask } from "./record.ts";

const MOST_TASKS = 100;
const MOST_NOTES = 5;

export type Work = Pick<Handoff, "tasks" | "journal" | "omitted">;

/** The sender's own tasks come first. A slice leaves the others with the main line. */
export function readWork(board: Board, sender: string, scope: Handoff["handoff_scope"]): Work {
  // A claim that has lapsed, or was freed, is still theirs to tell of until another takes it.
  const theirs = "state IN ('pending', 'in_progress') AND json ->> '$.workers[#-1]' IS ?";
  const open: Condition = [`state NOT IN ('done', 'cancelled') AND NOT (${theirs})`, sender];
  const isWhole = scope === "full-takeover";
  const own = board.find(MOST_TASKS, [theirs, sender]);
  const others = isWhole
    ? [...board.find(MOST_TASKS, open), ...board.latestDone(MOST_TASKS).reverse()]
    : [];
  const tasks = [
    ...own.map((task) => quote(board.sql, task, true)),
    ...others.map((task) => quote(board.sql, task, false)),
  ].sort((one, other) => Number(holds(other, sender)) - Number(holds(one, sender)));
  const ids = own.map(({ id }) => id);
  const journal = latestNotes(board.sql, ids, sender, MOST_NOTES)
    .reverse()
    .map(({ id, author_ref, text }) => ({ id, author_ref, text }));
  const left = isWhole ? board.count(["state <> 'cancelled'"]) - tasks.length : 0;
  return {
    ...(tasks.length > 0 && { tasks }),
    ...(journal.length > 0 && { journal }),
    omitted: left > 0 ? { tasks: left } : {},
  };
}

function holds({ status, worker }: PackageTask, sender: string): boolean {
  return status === "in_progress" && worker === sender;
}

function quote(sql: Sql, task: Task, own: boolean): PackageTask {
  const { id, title, status, holder, assignee, gate } = task;
  const { description, result, result_by, last_attempt } = requireTask(sql, id);
  const isDone = status === "done";
  return {
    id,
    title,
    status,
    worker: (isDone ? result_by : (holder ?? assignee)) ?? undefined,
    waiting_for: task.waiting_for.map((wait) => wait.id),
    gate: gate ?? undefined,
    own,
    ...(isDone ? { result } : { description: description || undefined, text: last_attempt?.text }),
  };
}

/** The same with its words as the log has them now: a redaction may have come since. */
export function requotedWork(sql: Sql, { tasks, journal }: Work): Omit<Work, "omitted"> {
  const task = (quoted: PackageTask): PackageTask => {
    const { title, description, result, last_attempt } = requireTask(sql, quoted.id);
    return {
      ...quoted,
      title,
      description: quoted.description && description,
      result: quoted.result && result,
      text: quoted.text && last_attempt?.text,
    };
  };
  const note = (item: PackageItem): PackageItem => ({
    ...item,
    text: requireJournalEntry(sql, item.id ?? "").text,
  });
  return {
    ...(tasks && { tasks: tasks.map(task) }),
    ...(journal && { journal: journal.map(note) }),
  };
}

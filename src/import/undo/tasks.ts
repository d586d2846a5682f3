/** Cancels the tasks that an import added, and puts back those that it updated. */
import type { LoggedEvent } from "../../store/events.ts";
import { mentionsOf } from "../../store/ids.ts";
import { eventAt } from "../../store/log.ts";
import type { Sql } from "../../store/sql.ts";
import type { Transaction } from "../../store/transaction.ts";
import { type NewTask, storedTask } from "../../team/tasks/fold.ts";
import { numberOf } from "../../text/ids.ts";
import { UNDO_REASON } from "../trackers/result.ts";
import type { LeftAlone } from "./entries.ts";
import { isUndone, markOf } from "./marks.ts";

const NO_PLAN = { description: "", phase: "", assignee: "", refs: [] };

export interface UndoneTasks {
  cancelled: string[];
  restored: string[];
  left: LeftAlone[];
}

function storyOf(sql: Sql, task: string): LoggedEvent[] {
  return mentionsOf(sql, task)
    .map((seq) => eventAt(sql, seq))
    .filter((event) => "id" in event && event.id === task);
}

export function undoTasks(tx: Transaction, importId: string, own: LoggedEvent[]): UndoneTasks {
  const { sql } = tx;
  const ids = own.flatMap((event) =>
    event.type.startsWith("task_") && "id" in event ? String(event.id) : [],
  );
  const stories = new Map([...new Set(ids)].map((id) => [id, storyOf(sql, id)]));
  const isOurs = (event: LoggedEvent): boolean => markOf(event).import_id === importId;
  const isOthers = (event: LoggedEvent): boolean => {
    const { import_id, undoes_import } = markOf(event);
    return !isOurs(event) && !undoes_import && !(import_id && isUndone(sql, import_id));
  };
  const left = new Map<string, string>();
  for (const [id, story] of stories) {
    const later = story.slice(story.findIndex(isOurs)).find(isOthers);
    if (later) left.set(id, `${later.author} ${later.type.replace(/^[a-z]+_/, "")} it`);
  }
  // A cancelled blocker would hold up for good a task that stays.
  const staying = sql.column<string>(
    "SELECT 'T-' || number FROM tasks WHERE state IN ('pending', 'in_progress')",
  );
  const waiters = new Set(staying.filter((id) => left.has(id) || !stories.has(id)));
  for (const waiter of waiters) {
    for (const id of storedTask(sql, waiter)?.blocked_by ?? []) {
      const [added] = stories.get(id) ?? [];
      if (!added || !isOurs(added) || left.has(id)) continue;
      left.set(id, `${waiter} waits for it`);
      waiters.add(id);
    }
  }
  const undone: UndoneTasks = { cancelled: [], restored: [], left: [] };
  for (const [id, story] of [...stories].sort(([a], [b]) => numberOf(a) - numberOf(b))) {
    const why = left.get(id);
    const before = story.slice(0, story.findIndex(isOurs));
    if (why) undone.left.push({ id, why });
    else if (before.length === 0) {
      tx.append({ type: "task_cancelled", id, text: UNDO_REASON });
      undone.cancelled.push(id);
    } else {
      putBack(tx, id, before, story.filter(isOurs));
      undone.restored.push(id);
    }
  }
  return undone;
}

function putBack(tx: Transaction, id: string, before: LoggedEvent[], ours: LoggedEvent[]): void {
  const plans = before.filter(({ type }) => type === "task_added" || type === "task_updated");
  const earlier: NewTask = Object.assign({}, NO_PLAN, ...plans);
  const { title, priority, blocked_by, description, phase, assignee, refs, tracker } = earlier;
  const plan = { title, priority, blocked_by, description, phase, assignee, refs, tracker };
  const touched = Object.entries(plan).filter(([name]) =>
    ours.some((event) => event.type === "task_updated" && name in event),
  );
  if (touched.length > 0) tx.append({ type: "task_updated", id, ...Object.fromEntries(touched) });
  if (ours.every(({ type }) => type === "task_updated")) return;
  const last = before.findLast(({ type }) => type !== "task_updated" && type !== "task_judged");
  if (last?.type === "task_done" || last?.type === "task_cancelled") {
    const { seq, at, author, import_id, ...body } = { ...last, ...markOf(last) };
    tx.append(body);
  } else tx.append({ type: "task_released", id, text: "An import's change was undone." });
}

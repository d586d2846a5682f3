/** News of the reader's tasks. A holder hears of a cancelled or freed one through a message. */
import { reaches } from "../team/address.ts";
import { Board } from "../team/tasks/board.ts";
import { type StoredTask, storedTask } from "../team/tasks/fold.ts";
import { isClosed } from "../team/tasks/task.ts";
import { numberOf } from "../text/ids.ts";
import type { Untold } from "./item.ts";
import type { NewsSpan } from "./span.ts";

const WAITERS = "SELECT 'T-' || task FROM task_edges WHERE blocker = ?";

/** A gate reaches on through finished tasks, but never held up its own review. */
const BEHIND_GATE = `WITH RECURSIVE behind (number) AS (
    SELECT ?1 UNION SELECT task FROM behind JOIN tasks USING (number)
      JOIN task_edges ON blocker = number WHERE state = 'done'
  ) SELECT 'T-' || number FROM behind JOIN tasks USING (number) WHERE reviews IS NOT ?1`;

export function taskNews(span: NewsSpan): Untold[] {
  const { sql, reader } = span;
  const items = new Map<string, Untold>();
  const isAssigned = ({ assignee }: StoredTask): boolean => !!assignee && reaches(assignee, reader);
  for (const event of span.events("task_cancelled", "task_done", "task_judged", "task_updated")) {
    const { seq, author } = event;
    const item = { seq, personal: true, author_ref: author };
    const unheard = (id: string): StoredTask | undefined =>
      seq > span.after(id) && author !== reader ? storedTask(sql, id) : undefined;
    if (event.type === "task_cancelled") {
      const task = unheard(event.id);
      if (task?.state !== "cancelled" || !isAssigned(task) || wasMessaged(span, task.id)) continue;
      const text = `cancelled ${task.id}: ${event.text}`;
      items.set(task.id, { ...item, kind: "task_cancelled", id: task.id, text });
      continue;
    }
    if (event.type === "task_updated" && !(event.blocked_by && dropsBlocker(span, event))) continue;
    const ids =
      event.type === "task_updated"
        ? [event.id]
        : sql.column<string>(
            event.type === "task_judged" ? BEHIND_GATE : WAITERS,
            numberOf(event.id),
          );
    for (const task of ids.flatMap((id) => unheard(id) ?? [])) {
      const { id, holder, title } = task;
      const isOwn = holder ? holder === reader : isAssigned(task) || task.workers.at(-1) === reader;
      if (!isOwn || isClosed(task)) continue;
      if (new Board(sql, span.now).task(id).waiting_for.length > 0) continue;
      const text = `${id} waits for nothing now: ${title}`;
      items.set(id, { ...item, kind: "task_unblocked", id, text });
    }
  }
  return [...items.values()];
}

function wasMessaged(span: NewsSpan, id: string): boolean {
  return span
    .events("message_sent")
    .some(({ kind, task_id, to }) => kind === "cancelled" && task_id === id && to === span.reader);
}

/** Whether an update took away a blocker that is still not done. */
function dropsBlocker({ sql }: NewsSpan, { id, seq }: { id: string; seq: number }): boolean {
  const query = `SELECT payload -> 'blocked_by' AS blockers FROM events
    WHERE seq < ? AND type IN ('task_added', 'task_updated') AND payload ->> 'id' = ?
      AND blockers IS NOT NULL ORDER BY seq DESC LIMIT 1`;
  const [before = []] = sql.json<string[]>(query, seq, id);
  return before.some((blocker) => {
    const task = storedTask(sql, blocker);
    return task?.state !== "done" || (task.gate ?? "passed") !== "passed";
  });
}

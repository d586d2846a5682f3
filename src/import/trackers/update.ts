/** Brings an imported task up to date with what its tracker has changed since the last import. */
import { runtime } from "#runtime";
import type { Transaction } from "../../store/transaction.ts";
import { StewardError } from "../../system/errors.ts";
import { requireTask } from "../../team/tasks/board.ts";
import type { StoredTask, TrackerMark } from "../../team/tasks/fold.ts";
import { updateTask } from "../../team/tasks/plan.ts";
import type { WantedTask } from "./plan.ts";
import { UNDO_REASON } from "./result.ts";

export const PLAN_FIELDS = ["title", "description", "priority", "phase"] as const;

export const digestOf = (text = ""): string => runtime.sha256(text).slice(0, 12);

/** Writes no journal entry, or a first import would bury the journal. */
export function setState(tx: Transaction, id: string, { state, status }: WantedTask): void {
  if (state === "done") tx.append({ type: "task_done", id });
  else if (state === "pending") tx.append({ type: "task_released", id, text: "Opened by import." });
  else tx.append({ type: "task_cancelled", id, text: `Its tracker says: ${status}.` });
}

/** Returns whether the task changed, and the fields in which it stays unlike the tracker's. */
export function updateImported(
  tx: Transaction,
  task: StoredTask & { tracker: TrackerMark },
  wanted: WantedTask,
  mark: TrackerMark,
): { changed: boolean; kept: string[] } {
  const { id, tracker: last } = task;
  const kept: string[] = [];
  const plan: Partial<Pick<WantedTask, (typeof PLAN_FIELDS)[number]>> = {};
  for (const [index, name] of PLAN_FIELDS.entries()) {
    const [here, then, now] = [digestOf(task[name]), last.digests[index], mark.digests[index]];
    if (here === now || then === now) continue;
    if (here === then) Object.assign(plan, { [name]: wanted[name] ?? "" });
    else kept.push(name);
  }
  let changed = Object.keys(plan).length > 0;

  const wasUndone = task.state === "cancelled" && task.cancel_reason === UNDO_REASON;
  const isUntouched = task.state === last.state && (!task.closed_by || task.workers.length === 0);
  const moves = task.state !== wanted.state && (wasUndone || (isUntouched && !task.gate));
  const isOnlyClaimed = task.state === "in_progress" && wanted.state === "pending";
  if (moves) setState(tx, id, wanted);
  else if (task.state !== wanted.state && !isOnlyClaimed)
    kept.push(`${task.state} here, ${wanted.state} there`);
  changed ||= moves;

  const [before, after] = [new Set(last.blockers), new Set(mark.blockers)];
  const blocked_by = [...after.difference(before)];
  const unblock = [...before.difference(after)];
  if (blocked_by.length + unblock.length > 0 && requireTask(tx.sql, id).state !== "done") {
    try {
      changed = updateTask(tx, id, { blocked_by, unblock }) || changed;
    } catch (error) {
      // With what was added here it would close a cycle, or pass by a gate or a ruling.
      if (!(error instanceof StewardError)) throw error;
      kept.push("dependencies");
      mark.blockers = last.blockers;
    }
  }
  if (changed || JSON.stringify(mark) !== JSON.stringify(last))
    tx.append({ type: "task_updated", id, ...plan, tracker: mark });
  return { changed, kept };
}

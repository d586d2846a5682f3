/** Adding tasks and changing what they are, keeping the graph free of cycles. */

import { nextId } from "../../store/ids.ts";
import type { Sql } from "../../store/sql.ts";
import type { Transaction } from "../../store/transaction.ts";
import { badInput, refusal } from "../../system/errors.ts";
import { numberOf } from "../../text/ids.ts";
import { isAddressOf } from "../address.ts";
import { Board, requireTask } from "./board.ts";
import type { NewTask, Priority, StoredTask, TaskPlan } from "./fold.ts";

export const MOST_BLOCKERS = 1000;

/** The fields of a plan, as commands name them. */
export interface Planned {
  description?: string;
  assign?: string;
  priority?: Priority;
  phase?: string;
  blocked_by?: string[];
  ref?: string[];
  gate?: boolean;
}

type Extras = Omit<NewTask, keyof TaskPlan | "gated">;

export function addTask(
  tx: Transaction,
  planned: Planned & { title: string },
  extras: Extras = {},
): string {
  const {
    title,
    description,
    assign: assignee,
    priority = "normal",
    phase,
    ref: refs,
    gate,
  } = planned;
  const { reviews } = extras;
  const blocked_by = checkBlockers(tx.sql, [
    ...(planned.blocked_by ?? []),
    ...(reviews ? [reviews] : []),
  ]);
  const id = nextId(tx.sql, "T");
  if (reviews) putUpForReview(tx, requireTask(tx.sql, reviews), assignee);
  const plan = { title, description, assignee, priority, phase, blocked_by, refs };
  tx.append({ type: "task_added", id, ...plan, gated: gate || undefined, ...extras });
  return id;
}

/** A task that has a review has a gate. */
function putUpForReview(tx: Transaction, work: StoredTask, reviewer: string | undefined): void {
  if (work.workers.some((worker) => isAddressOf(reviewer, worker))) {
    const message = `${reviewer} worked on ${work.id}, so its review must go to somebody else.`;
    throw refusal("own_gate", message, "Name another agent.");
  }
  if (!work.gate) tx.append({ type: "task_updated", id: work.id, gated: true });
}

function checkBlockers(sql: Sql, ids: readonly string[]): string[] {
  const distinct = [...new Set(ids)];
  if (distinct.length > MOST_BLOCKERS) {
    throw badInput(
      "too_large",
      `A task has at most ${MOST_BLOCKERS} blockers.`,
      "Gather some behind one task.",
    );
  }
  return distinct.map((id) => requireTask(sql, id).id);
}

export interface TaskChanges extends Planned {
  title?: string;
  unassign?: boolean;
  unblock?: string[];
}

/** Lists are added to, never replaced, so that two changes made at once both hold. */
export function updateTask(tx: Transaction, id: string, changes: TaskChanges): boolean {
  const task = requireTask(tx.sql, id);
  const { title, description, priority, phase, assign, unassign, ref = [], unblock = [] } = changes;
  if (assign && unassign)
    throw badInput("bad_input", "--assign and --unassign contradict each other.", "Give one.");
  const added = checkBlockers(tx.sql, changes.blocked_by ?? []).filter(
    (one) => !task.blocked_by.includes(one),
  );
  const blocked_by = checkBlockers(tx.sql, [...task.blocked_by, ...added]).filter(
    (one) => !unblock.includes(one),
  );
  const refs = [...new Set([...(task.refs ?? []), ...ref])];
  const wanted = {
    title,
    description,
    priority,
    phase,
    assignee: unassign ? "" : assign,
    blocked_by,
    refs,
  };
  const differs = ([name, value]: [string, unknown]): boolean =>
    value !== undefined &&
    JSON.stringify([value || []].flat()) !==
      JSON.stringify([task[name as keyof TaskPlan] || []].flat());
  const plan: Partial<TaskPlan> = Object.fromEntries(Object.entries(wanted).filter(differs));
  const gated = (changes.gate && !task.gate) || undefined;

  for (const blocker of unblock) checkUnblocking(tx, task, requireTask(tx.sql, blocker));
  for (const blocker of added) refuseCycle(tx.sql, id, blocker);
  if (plan.blocked_by && task.state === "done") {
    throw refusal(
      "already_closed",
      `${id} is done, so what it waited for cannot change.`,
      "Add a new task instead.",
    );
  }
  if (task.mode && plan.assignee !== undefined) {
    const hint =
      `Give it up with \`handoff-steward dispatch close ${id} --abandon\`, ` +
      "and dispatch it anew.";
    throw refusal("is_dispatch", `${id} is a dispatch, which is bound to its recipient.`, hint);
  }
  if (Object.keys(plan).length === 0 && !gated) return false;
  tx.append({ type: "task_updated", id, ...plan, gated });
  return true;
}

/**
 * Dropping a dependency mends a plan. It must not be a way round a person's ruling, or round one's
 * own gate.
 */
function checkUnblocking(tx: Transaction, task: StoredTask, blocker: StoredTask): void {
  if (!task.blocked_by.includes(blocker.id)) return;
  const hint = `See it with: handoff-steward task show ${blocker.id}`;
  if (task.reviews === blocker.id)
    throw refusal("blocked", `${task.id} is the review of ${blocker.id}.`, hint);
  if (blocker.escalation) {
    const message =
      `${blocker.id} failed, and holds its dependants until a person rules on ` +
      `${blocker.escalation}.`;
    throw refusal(
      "blocked",
      message,
      `See it with: handoff-steward escalations ${blocker.escalation}`,
    );
  }
  for (const wait of new Board(tx.sql, tx.now).task(task.id).waiting_for) {
    const { id, gate = "passed", workers } = requireTask(tx.sql, wait.id);
    if (gate === "passed" || !workers.includes(tx.author) || !pathBetween(tx.sql, blocker.id, id))
      continue;
    throw refusal(
      "own_gate",
      `You worked on ${id}, so you cannot take ${task.id} out from behind its gate.`,
      hint,
    );
  }
}

function refuseCycle(sql: Sql, id: string, blocker: string): void {
  const back = pathBetween(sql, blocker, id);
  if (!back) return;
  const path = [id, ...back];
  const message = `That would make a cycle, in which each waits for the next: ${path.join(" → ")}.`;
  throw refusal(
    "cycle",
    message,
    "Drop one of those with: handoff-steward task update ID --unblock ID",
    { path },
  );
}

/** The shortest chain by which `waiter` waits for `awaited`, both included. */
function pathBetween(sql: Sql, waiter: string, awaited: string): string[] | undefined {
  const waitsFor = new Map<string, string | undefined>([[awaited, undefined]]);
  // A map is walked in the order of insertion, also while it grows.
  for (const id of waitsFor.keys()) {
    if (id === waiter) break;
    for (const next of sql.column<string>(
      "SELECT 'T-' || task FROM task_edges WHERE blocker = ?",
      numberOf(id),
    )) {
      if (!waitsFor.has(next)) waitsFor.set(next, id);
    }
  }
  if (!waitsFor.has(waiter)) return undefined;
  const path: string[] = [];
  for (let id: string | undefined = waiter; id; id = waitsFor.get(id)) path.push(id);
  return path;
}

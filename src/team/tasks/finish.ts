/** How an attempt at a task ends: done, handed on, failed, or judged at its gate. */

import { openNotice } from "../../gate/rulings/escalate.ts";
import { settingsOf } from "../../settings/fold.ts";
import { nextId } from "../../store/ids.ts";
import type { Transaction } from "../../store/transaction.ts";
import { badInput, refusal } from "../../system/errors.ts";
import { numberOf } from "../../text/ids.ts";
import { count } from "../../text/text.ts";
import { isAddressOf } from "../address.ts";
import { sendMessage } from "../messages/inbox.ts";
import { addToJournal } from "../messages/journal.ts";
import { requireTask } from "./board.ts";
import { type Held, takeUp } from "./claims.ts";
import type { StoredTask, TaskOutput } from "./fold.ts";
import { addTask, type Planned } from "./plan.ts";

export function finishTask(tx: Transaction, held: Held, output: TaskOutput): void {
  markDone(tx, takeUpPlain(tx, held).id, output);
}

function markDone(tx: Transaction, id: string, output: TaskOutput): void {
  tx.append({ type: "task_done", id, ...output });
  addToJournal(tx, { kind: "done", task_id: id, text: output.result ?? "" });
}

/**
 * Records the outcome, creates and assigns the next task, and links the two. Behind an unpassed
 * gate, that is its review.
 */
export function handOn(
  tx: Transaction,
  held: Held,
  output: TaskOutput,
  next: Planned & { title: string; assign: string },
): string {
  const { id, gate = "passed", priority, phase } = takeUpPlain(tx, held);
  const successor = nextId(tx.sql, "T");
  const plan = {
    ...next,
    priority: next.priority ?? priority,
    phase: next.phase ?? phase,
    blocked_by: [id],
  };
  markDone(tx, id, { ...output, handed_to: successor });
  addTask(tx, plan, { handed_from: id, reviews: gate === "passed" ? undefined : id });
  sendMessage(tx, {
    kind: "handoff",
    to: next.assign,
    task_id: successor,
    text: output.result ?? "",
  });
  return successor;
}

export function failTask(tx: Transaction, held: Held, text?: string): void {
  retryOrEscalate(tx, takeUpPlain(tx, held), text);
}

/** A dispatch ends by its read-back and in no other way. */
function takeUpPlain(tx: Transaction, held: Held): StoredTask {
  const { id } = held;
  if (!requireTask(tx.sql, id).mode) return takeUp(tx, held);
  const message = `${id} is a dispatch: its recipient returns it, and its dispatcher closes it.`;
  throw refusal("is_dispatch", message, `See how with: handoff-steward dispatch show ${id}`);
}

function retryOrEscalate(tx: Transaction, { id, title, retries }: StoredTask, text?: string): void {
  if (retries < settingsOf(tx.sql).max_retries) {
    tx.append({ type: "task_failed", id, status: "pending", text });
    return;
  }
  const dependants =
    tx.sql.value<number>("SELECT count(*) FROM task_edges WHERE blocker = ?", numberOf(id)) ?? 0;
  const facts = `has failed ${count(retries + 1, "time")}, and holds ${count(dependants, "task")}`;
  const { escalation } = openNotice(tx, {
    reason: "task_failed",
    matter: id,
    subject: id,
    detail:
      `${id} ${JSON.stringify(title)} ${facts}. See why with: ` + `handoff-steward task show ${id}`,
    choices: { accept: "Try it again, with fresh retries", reject: "Leave it failed" },
  });
  tx.append({ type: "task_failed", id, status: "failed", text, escalation });
  addToJournal(tx, { kind: "failed", task_id: id, text: text ?? "" });
}

export interface GateVerdict {
  id: string;
  verdict: "passed" | "failed";
  reason?: string;
  rework?: boolean;
}

export function judgeGate(tx: Transaction, { id, verdict, reason, rework }: GateVerdict): void {
  const task = requireTask(tx.sql, id);
  if (verdict === "passed") checkPass(tx, task);
  if (rework) checkRework(task, verdict);
  const post = { task_id: id, text: reason ?? "" };
  tx.append({ type: "task_judged", id, outcome: verdict, text: reason });
  addToJournal(tx, { kind: `gate_${verdict}`, ...post });
  const worker = task.workers.at(-1);
  if (verdict === "failed" && worker) sendMessage(tx, { kind: "gate_failed", to: worker, ...post });
  if (rework) retryOrEscalate(tx, task, reason);
}

function checkPass({ author }: Transaction, { id, state, workers, assignee }: StoredTask): void {
  if (workers.includes(author) || isAddressOf(assignee, author)) {
    const hint = `Ask for a review with: handoff-steward task add "Review ${id}" --reviews ${id}`;
    throw refusal(
      "own_gate",
      `${id} is your own work, ${author}, and nobody passes their own gate.`,
      hint,
    );
  }
  if (state === "done" || state === "in_progress") return;
  throw refusal(
    "nothing_to_pass",
    `${id} is ${state}, so there is no work to pass.`,
    "Judge it once it is done.",
  );
}

function checkRework({ id, state, mode }: StoredTask, verdict: GateVerdict["verdict"]): void {
  if (verdict === "passed")
    throw badInput("bad_input", "--rework goes with a failed verdict.", "Leave it out.");
  if (mode)
    throw refusal(
      "is_dispatch",
      `${id} is a dispatch, which is not reopened.`,
      "Dispatch the rework anew.",
    );
  if (state !== "done")
    throw refusal(
      "not_done",
      `${id} is not done, so it cannot be sent back.`,
      "Leave out --rework.",
    );
}

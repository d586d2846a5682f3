/** Who may work on a task. Every start and end of one passes through here, under the lock. */

import type { Transaction } from "../../store/transaction.ts";
import { refusal, type StewardError } from "../../system/errors.ts";
import { count } from "../../text/text.ts";
import { reaches } from "../address.ts";
import { agentsAbove } from "../dispatches/chain.ts";
import type { Workplace } from "../workplace.ts";
import { Board, requireTask } from "./board.ts";
import type { StoredTask } from "./fold.ts";
import { onOfferTo } from "./list.ts";
import { describeWaits, isClosed, type Task } from "./task.ts";

const NEXT = "Take other work with: handoff-steward task claim";

/**
 * A task as its holder names it. With the number of the claim, a namesake's later claim is not
 * mistaken for it.
 */
export interface Held {
  id: string;
  claim?: number;
}

/** A second claim loses even under the holder's own name, because subagents often share one. */
export function claimTask(tx: Transaction, wanted?: string, place: Workplace = {}): string {
  const board = new Board(tx.sql, tx.now);
  const task = wanted ? board.task(wanted) : board.find(1, onOfferTo(board, tx.author))[0];
  if (!task) throw nothingReady(board);
  const { id, assignee, reviews } = task;
  refuseClosed(requireTask(tx.sql, id));
  if (task.holder) throw heldByAnother(task, "already_claimed");
  refuseBlocked(task);
  if (assignee && !reaches(assignee, tx.author)) {
    const message = `${id} is assigned to ${assignee}, and you are ${tx.author}.`;
    const hint = task.dispatch
      ? NEXT
      : `Reassign it first with: handoff-steward task update ${id} --assign NAME`;
    throw refusal("not_assignee", message, hint, { id, assignee });
  }
  if (reviews && requireTask(tx.sql, reviews).workers.includes(tx.author)) {
    throw refusal("own_gate", `${id} is the review of ${reviews}, which you worked on.`, NEXT);
  }
  if (task.dispatch && agentsAbove(tx.sql, id).includes(tx.author)) {
    const message =
      `${id} came down a chain of dispatches that you, ` + `${tx.author}, are already part of.`;
    throw refusal(
      "chain_revisits",
      message,
      "Its recipient takes it under a name of its own, with --as.",
    );
  }
  tx.append({ type: "task_claimed", id, claim: task.claim + 1, ...place });
  return id;
}

/** The author's own claim, also if it has lapsed, so long as nobody has taken the task since. */
export function requireClaim(tx: Transaction, { id, claim }: Held): StoredTask {
  const stored = requireTask(tx.sql, id);
  refuseClosed(stored);
  if (stored.holder === tx.author && (claim ?? stored.claim) === stored.claim) return stored;
  const task = new Board(tx.sql, tx.now).task(id);
  if (task.holder) throw heldByAnother(task, "not_holder");
  const message = `You do not hold ${id}${claim ? ` by claim ${claim}` : ""}.`;
  throw refusal("not_holder", message, `Claim it with: handoff-steward task claim ${id}`, {
    id,
    holder: null,
  });
}

/** The task whose attempt is to end. If the author could claim it, it is claimed on the way. */
export function takeUp(tx: Transaction, held: Held): StoredTask {
  const task = new Board(tx.sql, tx.now).task(held.id);
  const unclaimed =
    !task.holder && !held.claim && requireTask(tx.sql, held.id).holder !== tx.author;
  if (unclaimed) claimTask(tx, held.id);
  const stored = requireClaim(tx, held);
  refuseBlocked(task);
  return stored;
}

export function releaseTask(tx: Transaction, held: Held, text?: string): void {
  const { id } = requireClaim(tx, held);
  refuseReturned(new Board(tx.sql, tx.now).task(id));
  tx.append({ type: "task_released", id, text });
}

export function refuseReturned({ id, holder, lease_expires_at }: Task): void {
  if (holder && !lease_expires_at) {
    throw refusal(
      "is_dispatch",
      `${id} is returned, and waits for its dispatcher to close it.`,
      NEXT,
    );
  }
}

export function refuseClosed(task: StoredTask): void {
  if (!isClosed(task)) return;
  const { id, state: status, closed_by, closed_at, handed_to, escalation } = task;
  const link = handed_to
    ? `, and handed on as ${handed_to}`
    : escalation
      ? `, and waits in ${escalation}`
      : "";
  const message = `${id} is already ${status}, by ${closed_by} at ${closed_at}${link}.`;
  throw refusal("already_closed", message, `See it with: handoff-steward task show ${id}`, {
    id,
    status,
    closed_by,
  });
}

export function refuseBlocked({ id, waiting_for }: Task): void {
  if (waiting_for.length === 0) return;
  const dropped = waiting_for.find(({ reason }) => reason === "cancelled");
  const hint = dropped
    ? `If it can do without: handoff-steward task update ${id} --unblock ${dropped.id}`
    : NEXT;
  throw refusal("blocked", `${id} is blocked: it waits for ${describeWaits(waiting_for)}.`, hint, {
    id,
    waiting_for,
  });
}

function heldByAnother({ id, holder, claim, lease_expires_at }: Task, code: string): StewardError {
  const until = lease_expires_at ? `until ${lease_expires_at}` : "and waits for its read-back";
  const message = `${id} is held by ${holder} (claim ${claim}) ${until}.`;
  const force = `handoff-steward task release ${id} --force --by NAME`;
  const hint = lease_expires_at ? `${NEXT}. If its holder is gone, a person runs: ${force}` : NEXT;
  return refusal(code, message, hint, { id, holder, claim, lease_expires_at });
}

/** Says enough for a worker to know whether to wait or to stop. */
function nothingReady(board: Board): StewardError {
  const held = board.find(10, board.has("in_progress")).map(({ id, holder }) => ({ id, holder }));
  const open = board.count(["state IN ('pending', 'in_progress')"]);
  const holders = held.map(({ id, holder }) => ` ${id} is held by ${holder}.`).join("");
  const remaining = count(open, "task is", "tasks are");
  const message = `No task is ready for you. ${remaining} open.${holders}`;
  return refusal("nothing_ready", message, "See what waits with: handoff-steward task list", {
    open,
    held,
  });
}

/** Stepping in on a task that somebody else may hold: cancelling it, or freeing its claim. */

import type { Via } from "../../operations/context.ts";
import type { Transaction } from "../../store/transaction.ts";
import { refusal } from "../../system/errors.ts";
import { isAddressOf } from "../address.ts";
import { sendMessage } from "../messages/inbox.ts";
import { addToJournal } from "../messages/journal.ts";
import { Board, requireTask } from "./board.ts";
import { type Held, refuseClosed, refuseReturned } from "./claims.ts";

export function cancelTask(tx: Transaction, id: string, text: string): void {
  const task = requireTask(tx.sql, id);
  refuseClosed(task);
  if (task.mode) {
    const hint = `Give it up with: handoff-steward dispatch close ${id} --abandon`;
    throw refusal("is_dispatch", `${id} is a dispatch, which its dispatcher closes.`, hint);
  }
  tx.append({ type: "task_cancelled", id, text });
  addToJournal(tx, { kind: "cancelled", task_id: id, text });
  if (task.holder && task.holder !== tx.author)
    sendMessage(tx, { kind: "cancelled", to: task.holder, task_id: id, text });
}

/** A takeover keeps the claim's number, so the number alone does not say whose claim is meant. */
export interface MeantClaim extends Held {
  holder?: string;
}

/** Returns who held it. A lapsed claim is freed too: its holder could still finish the task. */
export function forceRelease(
  tx: Transaction,
  { id, claim, holder: meant }: MeantClaim,
  { by, via, text }: { by: string; via: Via; text?: string },
): string {
  const task = requireTask(tx.sql, id);
  const { holder } = task;
  refuseClosed(task);
  if (!holder || (claim ?? task.claim) !== task.claim) {
    const message = `Nobody holds ${id}${claim ? ` by claim ${claim}` : ""}.`;
    throw refusal("not_held", message, `See it with: handoff-steward task show ${id}`, { id });
  }
  if (meant && !isAddressOf(meant, holder)) {
    const message = `${id} is held by ${holder}, not by ${meant}.`;
    const hint = `See it with: handoff-steward task show ${id}`;
    throw refusal("not_held", message, hint, { id, holder });
  }
  refuseReturned(new Board(tx.sql, tx.now).task(id));
  tx.append({ type: "task_released", id, text, forced: { holder, by, via } });
  if (holder !== tx.author)
    sendMessage(tx, { kind: "freed", to: holder, task_id: id, text: text ?? "" });
  return holder;
}

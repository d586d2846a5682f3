/** Closing a dispatch. Only its dispatcher does, and only after checking its receipt. */

import type { Sql } from "../../store/sql.ts";
import type { Transaction } from "../../store/transaction.ts";
import { refusal, type StewardError } from "../../system/errors.ts";
import { checkoutOf } from "../../system/refs.ts";
import { addToJournal } from "../messages/journal.ts";
import { Board } from "../tasks/board.ts";
import { refuseBlocked, refuseClosed } from "../tasks/claims.ts";
import { type DispatchRecord, requireDispatch } from "./chain.ts";
import { logProblems, quotedProblems, type ReceiptProblem } from "./readback.ts";

export interface DispatchClosing {
  id: string;
  receipt?: string;
  remarks?: string;
  abandon?: boolean;
}

/** The dispatch, if it is this author's to close and there is something to close it on. */
export function requireClosable(
  sql: Sql,
  author: string,
  { id, receipt, abandon }: DispatchClosing,
): DispatchRecord {
  const record = requireDispatch(sql, id);
  const { dispatcher, returned } = record;
  refuseClosed(record.task);
  if (author !== dispatcher) {
    const message = `${id} is for its dispatcher, ${dispatcher}, to close, and you are ${author}.`;
    throw refusal("not_dispatcher", message, "If that session is gone, act for it with --as.", {
      id,
      dispatcher,
    });
  }
  if (abandon) return record;
  const problems = quotedProblems(sql, record, receipt);
  if (problems.length > 0) throw unproven(id, problems);
  if (!returned) {
    const hint =
      "Wait for its recipient, or give it up with: " +
      `handoff-steward dispatch close ${id} --abandon`;
    throw refusal(
      "not_returned",
      `${id} has not been returned, so there is nothing to read back.`,
      hint,
      { id },
    );
  }
  if (returned.author === author) {
    throw refusal(
      "own_gate",
      `You returned ${id} yourself, so you cannot read it back.`,
      "Close it with --abandon.",
    );
  }
  return record;
}

export function unproven(id: string, problems: readonly ReceiptProblem[]): StewardError {
  const message =
    `The read-back of ${id} failed, so it stays open. ` +
    `${problems.map((problem) => problem.message).join(" ")}`;
  return refusal(
    "unproven",
    message,
    "Have its recipient mend that and return again, or close it with --abandon.",
    {
      id,
      problems,
    },
  );
}

/** `readBack` is the receipt whose files were found in order, and the checks that passed. */
export function closeDispatch(
  tx: Transaction,
  closing: DispatchClosing,
  readBack: { receipt?: string; checks: string[] },
): void {
  const { id, remarks: text, abandon } = closing;
  const record = requireClosable(tx.sql, tx.author, { ...closing, receipt: readBack.receipt });
  const { returned } = record;
  const outcome = abandon || !returned ? "abandoned" : returned.outcome;
  tx.append({ type: "dispatch_closed", id, outcome, text });
  if (returned && outcome === "done") {
    const problems = logProblems(tx.sql, record, returned);
    if (problems.length > 0) throw unproven(id, problems);
    refuseBlocked(new Board(tx.sql, tx.now).task(id));
    const files = returned.writes.flatMap((write) =>
      "entry" in write ? [] : { path: write.path, sha256: write.sha256 ?? "" },
    );
    tx.append({
      type: "task_done",
      id,
      result: returned.result,
      ...checkoutOf(returned),
      files,
      evidence: readBack.checks,
    });
  } else {
    tx.append({ type: "task_failed", id, status: "failed", text });
  }
  // The entry is the dispatcher's, so it holds the dispatcher's words and not the recipient's.
  addToJournal(tx, { kind: outcome === "done" ? "done" : "failed", task_id: id, text: text ?? "" });
}

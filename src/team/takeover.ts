import type { Transaction } from "../store/transaction.ts";
import { isAddressOf, mailboxesOf, reaches } from "./address.ts";
import { storedTask } from "./tasks/fold.ts";

/** Passes an author's claims, open dispatches and unread messages on. Returns their ids. */
export function passOn(tx: Transaction, from: string, to: string): string[] {
  if (from === to) return [];
  const ids = (letter: string, source: string, ...values: string[]): string[] =>
    tx.sql.column(`SELECT '${letter}-' || number FROM ${source} ORDER BY number`, ...values);

  const claims = ids("T", "tasks WHERE state = 'in_progress' AND holder = ?", from);
  const assigned = "tasks WHERE state NOT IN ('done', 'cancelled') AND address IS NOT NULL";
  const assignments = ids("T", assigned).filter((id) => {
    const { assignee = "" } = storedTask(tx.sql, id) ?? {};
    return (claims.includes(id) || isAddressOf(assignee, from)) && !reaches(assignee, to);
  });
  const dispatches = ids("T", "dispatches WHERE closed IS NULL AND dispatcher = ?", from);
  const leftBehind = mailboxesOf(from).filter((mailbox) => !mailboxesOf(to).includes(mailbox));
  const unread = "messages WHERE read IS NULL AND address IN (SELECT value FROM json_each(?))";
  const messages = ids("M", unread, JSON.stringify(leftBehind));

  const passed = [...new Set([...claims, ...assignments, ...dispatches, ...messages])];
  if (passed.length > 0)
    tx.append({ type: "work_passed_on", from, to, claims, assignments, dispatches, messages });
  return passed;
}

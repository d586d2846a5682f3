/** Making a dispatch: who may hand what to whom, and how deep. */

import { settingsOf } from "../../settings/fold.ts";
import type { Transaction } from "../../store/transaction.ts";
import { refusal } from "../../system/errors.ts";
import { count, oneLine } from "../../text/text.ts";
import { isAddressOf, reaches } from "../address.ts";
import { sendMessage } from "../messages/inbox.ts";
import { Board } from "../tasks/board.ts";
import { takeUp } from "../tasks/claims.ts";
import type { Requested } from "../tasks/fold.ts";
import { addTask, type Planned } from "../tasks/plan.ts";
import {
  agentsAbove,
  chainOf,
  type DispatchRecord,
  dispatchesWhere,
  requireDispatch,
  UNCLOSED,
} from "./chain.ts";
import { PARTS, type PacketPart, TARGETS, type Target } from "./fold.ts";

export interface Order
  extends Record<PacketPart, string>,
    Pick<Planned, "priority" | "blocked_by" | "gate"> {
  to: string;
  mode?: "bounded" | "independent";
  persist?: Target[];
  parent?: string;
  separate?: boolean;
}

/** `root`, relative to the store, is where files count. A sub-dispatch keeps its parent's. */
export function createDispatch(
  tx: Transaction,
  order: Order,
  made: Requested & { nonce: string; root: string },
): string {
  const { to, mode = "bounded", parent, persist = [], priority, blocked_by, gate } = order;
  const { nonce, root, ...requested } = made;
  const above = parent ? takeUpParent(tx, parent) : undefined;
  if (!above) refuseUndeclared(tx, order.separate);
  checkChain(tx, to, above);
  const plan = {
    title: oneLine(order.task, 200),
    assign: to,
    priority: priority ?? above?.task.priority,
    blocked_by,
    gate,
  };
  const id = addTask(tx, plan, { mode, ...requested });
  tx.append({
    type: "dispatch_created",
    id,
    nonce,
    packet: Object.fromEntries(PARTS.map((part) => [part, { text: order[part] }])) as Record<
      PacketPart,
      { text: string }
    >,
    persist: TARGETS.filter((target) => persist.includes(target)),
    parent,
    separate: (order.separate && !parent) || undefined,
    root: above?.created.root ?? root,
  });
  // A bounded subagent is handed its prompt. An independent one has to find it.
  if (mode === "independent") sendMessage(tx, { kind: "dispatch", to, task_id: id, text: "" });
  return id;
}

/** Delegating a part of a dispatch is working on it, so it takes a claim by the usual rules. */
function takeUpParent(tx: Transaction, id: string): DispatchRecord {
  const parent = requireDispatch(tx.sql, id);
  takeUp(tx, { id });
  if (!parent.returned) return parent;
  throw refusal(
    "already_returned",
    `${id} is returned, so nothing more is delegated from it.`,
    "Leave out --parent.",
  );
}

/**
 * Whoever is at work on a dispatch delegates under it. Otherwise its depth and its boundaries would
 * be lost.
 */
function refuseUndeclared({ sql, author, now }: Transaction, separate = false): void {
  const board = new Board(sql, now);
  for (const { id, task } of dispatchesWhere(sql, [UNCLOSED, ["returned IS NULL"]])) {
    const named = task.holder === author || isAddressOf(task.assignee, author);
    if (!named && (separate || !reaches(task.assignee ?? "", author))) continue;
    const { holder, status } = board.task(id);
    if (
      status === "blocked" ||
      (holder ?? author) !== author ||
      agentsAbove(sql, id).includes(author)
    )
      continue;
    const open = `${id} is dispatched to you and not returned`;
    const message = `${open}, so a dispatch of yours must declare it.`;
    const otherwise = named
      ? "or return that one first"
      : "or --separate if it is another session's to do";
    throw refusal("undeclared_parent", message, `Add --parent ${id}, ${otherwise}.`, {
      parent: id,
    });
  }
}

function checkChain({ sql, author }: Transaction, to: string, parent?: DispatchRecord): void {
  const earlier = parent ? agentsAbove(sql, parent.id) : [];
  const chain = [...earlier, author];
  const most = settingsOf(sql).max_dispatch_depth;
  const depth = (parent ? chainOf(sql, parent.id).length : 0) + 1;
  if (depth > most) {
    const message =
      `A chain is at most ${count(most, "dispatch", "dispatches")} deep: ` +
      `${chain.join(" → ")} cannot go on.`;
    throw refusal(
      "too_deep",
      message,
      "Do the work yourself, or return it and say what is needed.",
      { depth, chain },
    );
  }
  // An author may well dispatch to its own tool, meaning a subagent. The claim then keeps the
  // author itself out.
  if (!isAddressOf(to, author) && !earlier.some((agent) => reaches(to, agent))) return;
  const message = `A chain never comes back to an agent: ${[...chain, to].join(" → ")}.`;
  throw refusal(
    "chain_revisits",
    message,
    "Give the recipient a name of its own, such as TOOL:helper.",
    { chain },
  );
}

/** A dispatch as callers see it. */
import { resolve } from "node:path";
import type { Board } from "../tasks/board.ts";
import type { TaskStatus } from "../tasks/task.ts";
import { chainOf, type DispatchRecord } from "./chain.ts";
import type { ClaimedWrite, Target } from "./fold.ts";

/** A row of a list. */
export interface Dispatch {
  id: string;
  title: string;
  state: "open" | "returned" | "closed";
  /** Its status as a task. */
  status: TaskStatus;
  dispatcher: string;
  to: string;
  holder: string | null;
  mode: "bounded" | "independent";
  persist: Target[];
  parent: string | null;
  depth: number;
  created_at: string;
}

export interface Receipt {
  id: string;
  dispatch: string;
  nonce: string;
  author_ref: string;
  at: string;
  outcome: "done" | "failed";
  writes: ClaimedWrite[];
}

export interface DispatchDetail extends Dispatch {
  nonce: string;
  context: string;
  task: string;
  boundaries: string;
  return_format: string;
  /** The boundaries of the dispatches above it, the initiator's first. They all hold. */
  inherited_boundaries: { dispatch: string; author_ref: string; text: string }[];
  /** The folder in which its writes count. */
  root: string;
  /** The recipient's words. Nothing that the dispatcher does can change them. */
  result: string | null;
  receipt: Receipt | null;
  /** The dispatcher's words. */
  remarks: string | null;
  outcome: "done" | "failed" | "abandoned" | null;
}

export function presentDispatch(
  board: Board,
  { id, task, dispatcher, created, returned, closed }: DispatchRecord,
): Dispatch {
  const { status, holder } = board.task(id);
  return {
    id,
    title: task.title,
    state: closed ? "closed" : returned ? "returned" : "open",
    status,
    dispatcher,
    to: task.assignee ?? "",
    holder,
    mode: task.mode ?? "bounded",
    persist: created.persist,
    parent: created.parent ?? null,
    depth: chainOf(board.sql, id).length,
    created_at: created.at,
  };
}

export function rootOf({ created }: DispatchRecord, store: string): string {
  return resolve(store, created.root);
}

export function dispatchDetail(board: Board, id: string, store: string): DispatchDetail {
  const above = chainOf(board.sql, id);
  const record = above.pop() as DispatchRecord;
  const { created, returned, closed } = record;
  return {
    ...presentDispatch(board, record),
    nonce: created.nonce,
    context: created.packet.context.text,
    task: created.packet.task.text,
    boundaries: created.packet.boundaries.text,
    return_format: created.packet.return_format.text,
    inherited_boundaries: above.map(({ created: { id, author, packet } }) => ({
      dispatch: id,
      author_ref: author,
      text: packet.boundaries.text,
    })),
    root: rootOf(record, store),
    result: returned?.result ?? null,
    receipt: returned
      ? {
          id: returned.receipt_id,
          dispatch: id,
          nonce: returned.nonce,
          author_ref: returned.author,
          at: returned.at,
          outcome: returned.outcome,
          writes: returned.writes,
        }
      : null,
    remarks: closed?.text ?? null,
    outcome: closed?.outcome ?? null,
  };
}

/** Choosing among the tasks: pages of a list, and the work that an author could take. */
import { numberOf, parseId } from "../../text/ids.ts";
import { addressesOf } from "../address.ts";
import { agentsAbove } from "../dispatches/chain.ts";
import { among, type Board, type Condition, joined, requireTask } from "./board.ts";
import type { Task, TaskStatus } from "./task.ts";

export interface TaskFilter {
  status?: TaskStatus[];
  ready?: boolean;
  /** Held by this author, or assigned to an address that reaches it. */
  owner?: string;
  phase?: string;
  after?: string;
  limit: number;
}

export interface TaskPage {
  tasks: Task[];
  /** How many match, on all pages. */
  total: number;
  /** What to pass as `after` for the next page, if there is one. */
  next: string | null;
}

export function listTasks(
  board: Board,
  { status, ready, owner, phase, after, limit }: TaskFilter,
): TaskPage {
  const conditions: Condition[] = [];
  if (status?.length)
    conditions.push(
      joined(
        "OR",
        [...new Set(status)].sort().map((one) => board.has(one)),
      ),
    );
  if (ready) conditions.push(board.has("pending"));
  if (owner)
    conditions.push(joined("OR", [["holder = ?", owner], among("address", addressesOf(owner))]));
  if (phase) conditions.push(["lower(json ->> 'phase') = lower(?)", phase]);
  const found = board.find(limit + 1, ...conditions, ...(after ? [following(board, after)] : []));
  const tasks = found.slice(0, limit);
  const last = found.length > limit ? tasks.at(-1)?.id : undefined;
  const total = last || after ? board.count(...conditions) : tasks.length;
  return { tasks, total, next: last ? `${last}@${rankOf(board, last)}` : null };
}

function rankOf({ sql }: Board, id: string): number {
  return (
    sql.value<number>(
      "SELECT rank FROM tasks WHERE number = ?",
      numberOf(requireTask(sql, id).id),
    ) ?? 0
  );
}

/**
 * A cursor carries the place that its task had, so that finishing that task between two pages skips
 * no other.
 */
function following(board: Board, cursor: string): Condition {
  const [, typed = cursor, rank] = /^(.+)@(\d{1,2})$/.exec(cursor) ?? [];
  const id = parseId(typed) ?? typed;
  const present = rankOf(board, id);
  return ["(rank, number) > (?, ?)", rank ? Number(rank) : present, numberOf(id)];
}

/**
 * Ready, and neither somebody else's nor a review of the author's own work.
 * A bounded dispatch is left for the subagent that is given its prompt.
 */
export function onOfferTo(board: Board, author: string): Condition {
  const ownWork = `SELECT 1 FROM tasks AS work, json_each(work.json, '$.workers')
    WHERE work.number = tasks.reviews AND value = ?`;
  const addressed = among("address", addressesOf(author));
  const [where, ...values] = joined("AND", [
    addressed,
    ["closed IS NULL AND json ->> 'mode' = 'independent'"],
  ]);
  const dispatched = board.sql
    .column<number>(
      `SELECT number FROM dispatches CROSS JOIN tasks USING (number) WHERE ${where}`,
      ...values,
    )
    .filter((number) => !agentsAbove(board.sql, `T-${number}`).includes(author));
  return joined("AND", [
    board.has("pending"),
    joined("OR", [["address IS NULL"], addressed]),
    [`reviews IS NULL OR NOT EXISTS (${ownWork})`, author],
    joined("OR", [["number NOT IN (SELECT number FROM dispatches)"], among("number", dispatched)]),
  ]);
}

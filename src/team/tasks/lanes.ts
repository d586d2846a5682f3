/** The board as a person follows it: a lane for each status, and one for returned dispatches. */

import { numberOf } from "../../text/ids.ts";
import type { Board, Condition } from "./board.ts";
import { type Task, WAIT_WORDS, type Wait } from "./task.ts";

export const LANES = [
  "blocked",
  "pending",
  "in_progress",
  "returned",
  "done",
  "failed",
  "cancelled",
] as const;
export type Lane = (typeof LANES)[number];

/** What a task's status alone does not say. */
export interface Standing {
  lane: Lane;
  lapsed: ReturnType<Board["lapseOf"]>;
  /** Those that are stuck, and will not end by waiting, come first. */
  waits: (Wait & { words: string; stuck: boolean })[];
}

/** A returned dispatch is held with no lease, until its dispatcher has read it back. */
export function standingOf(board: Board, task: Task): Standing {
  const waits = task.waiting_for.map((wait) => ({
    ...wait,
    words: WAIT_WORDS[wait.reason],
    stuck: wait.reason !== "not_done" && wait.reason !== "gate_open",
  }));
  return {
    lane: task.holder && !task.lease_expires_at ? "returned" : task.status,
    lapsed: board.lapseOf(task),
    waits: waits.sort((one, other) => Number(other.stuck) - Number(one.stuck)),
  };
}

export function inLane(board: Board, lane: Lane): Condition[] {
  if (lane === "returned") return [board.has("in_progress"), ["renewed IS NULL"]];
  return lane === "in_progress" ? [board.has(lane), ["renewed IS NOT NULL"]] : [board.has(lane)];
}

/** Done tasks come latest first. Elsewhere lapsed claims lead, and then the most urgent. */
export function foremost(board: Board, lane: Lane, limit: number): Task[] {
  if (lane === "done") return board.latestDone(limit);
  const conditions = inLane(board, lane);
  if (lane !== "pending" && lane !== "blocked") return board.find(limit, ...conditions);
  const lapsed = board.find(limit, ...conditions, ["state = 'in_progress'"]);
  return [...lapsed, ...board.find(limit - lapsed.length, ...conditions, ["state = 'pending'"])];
}

/** The unfinished tasks that name this one as a blocker. */
export function waitingFor(id: string): Condition[] {
  return [
    ["number IN (SELECT task FROM task_edges WHERE blocker = ?)", numberOf(id)],
    ["state IN ('pending', 'in_progress')"],
  ];
}

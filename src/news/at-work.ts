import type { Board } from "../team/tasks/board.ts";
import type { RunningReader } from "./cursor.ts";

/** Those who listened lately on this machine, and those who hold a task on any. */
export function atWork(board: Board, running: readonly RunningReader[]): string[] {
  const [held, ...values] = board.has("in_progress");
  const query = `SELECT holder FROM tasks WHERE holder IS NOT NULL AND ${held}`;
  const holders = board.sql.column<string>(query, ...values);
  return [...new Set([...running.map(({ reader }) => reader), ...holders])];
}

/** The tasks in the order in which they can be done, and as a Mermaid flowchart. */
import { numberOf } from "../../text/ids.ts";
import { oneLine } from "../../text/text.ts";
import { among, type Board, type Condition, requireTask } from "./board.ts";
import type { Task, TaskStatus } from "./task.ts";

export interface TaskGraph {
  /** Each after its blockers. `level` is the length of the longest chain that leads to it. */
  tasks: (Task & { level: number })[];
  edges: { from: string; to: string }[];
  /** How many tasks the limit left out. Finished ones are the first to go. */
  omitted: number;
}

export function graphOf(board: Board, limit: number, around?: string): TaskGraph {
  const scope = around ? [relatives(board, around)] : [];
  const found = new Map(board.find(limit, ...scope).map((task) => [task.id, task]));
  const edges = [...found.values()].flatMap(({ id: to, blocked_by }) =>
    blocked_by.filter((from) => found.has(from)).map((from) => ({ from, to })),
  );
  const levels = new Map<string, number>();
  const levelOf = (id: string): number => {
    const blockers = (): string[] =>
      found.get(id)?.blocked_by.filter((from) => found.has(from)) ?? [];
    const level = levels.get(id) ?? Math.max(-1, ...blockers().map(levelOf)) + 1;
    levels.set(id, level);
    return level;
  };
  const tasks = [...found.values()]
    .map((task) => ({ ...task, level: levelOf(task.id) }))
    .sort((one, other) => one.level - other.level || numberOf(one.id) - numberOf(other.id));
  return { tasks, edges, omitted: board.count(...scope) - tasks.length };
}

/** A task, all that it waits for, and all that waits for it. */
function relatives({ sql }: Board, id: string): Condition {
  const query = `WITH RECURSIVE
    above (number) AS (SELECT ? UNION SELECT blocker FROM above JOIN task_edges ON task = number),
    below (number) AS (SELECT ? UNION SELECT task FROM below JOIN task_edges ON blocker = number)
    SELECT number FROM above UNION SELECT number FROM below`;
  const number = numberOf(requireTask(sql, id).id);
  return among("number", sql.column(query, number, number));
}

const FILLS: Record<TaskStatus, string> = {
  pending: "#ddf4ff",
  blocked: "#eaeef2",
  in_progress: "#fff8c5",
  done: "#dafbe1",
  failed: "#ffebe9",
  cancelled: "#f6f8fa",
};

export function toMermaid({ tasks, edges, omitted }: TaskGraph): string {
  const node = (id: string): string => id.replace("-", "");
  // As a numbered entity, no character of a title can end its label or start markup.
  const escaped = (title: string): string =>
    oneLine(title, 60).replace(
      /[^\p{L}\p{M}\p{N} ,.-]/gu,
      (character) => `#${character.codePointAt(0)};`,
    );
  return [
    "flowchart TD",
    ...tasks.map(({ id, title, status, gate }) => {
      return (
        `  ${node(id)}["${id} ` +
        `${escaped(title)}<br>${status}${gate ? `, gate ${gate}` : ""}"]:::${status}`
      );
    }),
    ...edges.map(({ from, to }) => `  ${node(from)} --> ${node(to)}`),
    ...Object.entries(FILLS).map(
      ([status, fill]) => `  classDef ${status} fill:${fill},color:#1f2328`,
    ),
    ...(omitted > 0 ? [`  %% ${omitted} more are left out`] : []),
  ].join("\n");
}

/** Looking at the tasks. */
import * as z from "zod/mini";
import { defineOperation } from "../../operations/operation.ts";
import * as field from "../../text/fields.ts";
import { lines } from "../../text/style.ts";
import type { TaskGraph } from "../tasks/graph.ts";
import { listTasks, type TaskPage } from "../tasks/list.ts";
import { STATUSES, type TaskDetail } from "../tasks/task.ts";
import { readBoard } from "./context.ts";
import * as shared from "./fields.ts";
import { idWidth, moreText, statusText, taskLine, taskText } from "./text.ts";

export const taskList = defineOperation({
  name: "task list",
  summary: "List tasks: the open ones first, then by priority and age",
  examples: ["task list --ready", "task list --mine", "task list --status done,failed --limit 20"],
  input: z.object({
    ready: field.flag("Only those that nothing blocks and nobody holds"),
    mine: field.flag("Only those that you hold, or that are assigned to you"),
    status: shared.several(field.oneOf(STATUSES, ""), `Only these of ${STATUSES.join(", ")}`),
    phase: shared.plan.phase,
    after: shared.after,
    limit: shared.limit(100),
  }),
  access: "read",
  run: ({ mine, limit = 100, ...filter }, context): TaskPage =>
    readBoard(context, (board) =>
      listTasks(board, { ...filter, limit, owner: mine ? context.author : undefined }),
    ),
  text({ tasks, next }, style) {
    const width = idWidth(tasks);
    return (
      lines(
        tasks.map((task) => taskLine(task, style, width)),
        moreText(next, style),
      ) || "No tasks."
    );
  },
});

export const taskShow = defineOperation({
  name: "task show",
  summary: "Show a task, with the results of those before it",
  examples: ["task show T-1"],
  input: z.object({ id: shared.id }),
  positionals: ["id"],
  access: "read",
  run: ({ id }, context): TaskDetail => readBoard(context, (board) => board.detail(id)),
  text: taskText,
});

export const taskGraph = defineOperation({
  name: "task graph",
  summary: "Draw which task waits for which, as text or Mermaid",
  examples: ["task graph", "task graph T-7 --format mermaid"],
  input: z.object({
    id: z.optional(field.id("Only this task, and those before and behind it")),
    format: z.optional(field.oneOf(["text", "mermaid"], "How to draw it")),
    limit: shared.limit(200),
  }),
  positionals: ["id"],
  access: "read",
  document: true,
  async run({ id, format, limit = 200 }, context): Promise<TaskGraph & { mermaid?: string }> {
    const { graphOf, toMermaid } = await import("../tasks/graph.ts");
    const graph = readBoard(context, (board) => graphOf(board, limit, id));
    return format === "mermaid" ? { ...graph, mermaid: toMermaid(graph) } : graph;
  },
  text({ tasks, omitted, mermaid }, style) {
    const width = idWidth(tasks);
    const steps = [...Map.groupBy(tasks, ({ level }) => level)].flatMap(([level, step]) => [
      style.dim(`Step ${level + 1}`),
      ...step.map(({ id, status, title, blocked_by, gate }) => {
        const head =
          `  ${style.bold(id.padEnd(width))}  ${statusText(status, style, 11)}  ` +
          `${style.line(title, 60)}`;
        const blockers = blocked_by.length > 0 ? `  ← ${blocked_by.join(", ")}` : "";
        return `${head}${gate ? `  [gate ${gate}]` : ""}${blockers}`;
      }),
    ]);
    return (
      mermaid ??
      (lines(steps, omitted > 0 && `${omitted} more: raise --limit, or name a task.`) ||
        "No tasks.")
    );
  },
});

export const operations = [taskList, taskShow, taskGraph];

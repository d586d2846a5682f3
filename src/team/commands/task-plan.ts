/** Planning tasks. */
import * as z from "zod/mini";
import { defineOperation } from "../../operations/operation.ts";
import type { Transaction } from "../../store/transaction.ts";
import * as field from "../../text/fields.ts";
import { oneLine } from "../../text/text.ts";
import { Board, requireTask } from "../tasks/board.ts";
import { write } from "./context.ts";
import * as shared from "./fields.ts";
import { resultText, type TaskResult } from "./text.ts";

export function resultOf(tx: Transaction, id: string, message: string): TaskResult {
  return { ...new Board(tx.sql, tx.now).detail(id), message };
}

export const taskAdd = defineOperation({
  name: "task add",
  summary: "Add a task",
  examples: [
    'task add "Implement the REST API" --assign codex --priority high --gate',
    'task add "Deploy" --blocked-by T-1,T-2',
  ],
  input: z.object({
    title: shared.title("The task, in a line"),
    assign: shared.assign,
    blocked_by: shared.blocked_by,
    ...shared.plan,
    reviews: z.optional(field.id("The task whose gate this one judges, and so need not wait for")),
    request_id: shared.request_id,
  }),
  positionals: ["title"],
  access: "write",
  async run(input, context): Promise<TaskResult> {
    const [{ addTask }, { createOnce }] = await Promise.all([
      import("../tasks/plan.ts"),
      import("../requests.ts"),
    ]);
    return write(context, (tx) => {
      const id = createOnce(tx, input, (requested) =>
        addTask(tx, input, { reviews: input.reviews, ...requested }),
      );
      return resultOf(tx, id, `Added ${id}.`);
    });
  },
  text: resultText,
});

export const taskUpdate = defineOperation({
  name: "task update",
  summary: "Change a task's plan",
  details:
    "--blocked-by and --ref add to what is there. " +
    "The status changes only by claim, release, done, fail and cancel.",
  examples: [
    "task update T-3 --priority critical --assign codex",
    "task update T-3 --blocked-by T-2 --unblock T-1",
  ],
  input: z.object({
    id: shared.id,
    title: z.optional(shared.title("The task, in a line")),
    assign: shared.assign,
    unassign: field.flag("Open it to anybody"),
    blocked_by: shared.blocked_by,
    unblock: shared.several(field.id(""), "Tasks that it need no longer wait for"),
    ...shared.plan,
  }),
  positionals: ["id"],
  access: "write",
  async run({ id, ...changes }, context): Promise<TaskResult> {
    const { updateTask } = await import("../tasks/plan.ts");
    return write(context, (tx) => {
      // An empty value is also what a failed `$(cat file)` gives.
      const cleared = changes.description === "" && requireTask(tx.sql, id).description;
      const message = updateTask(tx, id, changes) ? `Changed ${id}.` : "Nothing to change.";
      const result = resultOf(tx, id, message);
      if (!cleared) return result;
      const warning =
        `Cleared the description of ${id}, which was "${oneLine(cleared, 200)}". ` +
        `It is still in: handoff-steward history ${id} --json`;
      return { ...result, warnings: [warning] };
    });
  },
  text: resultText,
});

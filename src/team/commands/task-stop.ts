/** Stopping work on a task that is not finished: giving it back, or dropping it. */
import * as z from "zod/mini";
import type { Context } from "../../operations/context.ts";
import { defineOperation } from "../../operations/operation.ts";
import { badInput } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { requireTask } from "../tasks/board.ts";
import type { MeantClaim } from "../tasks/intervene.ts";
import { isClosed } from "../tasks/task.ts";
import { write } from "./context.ts";
import * as shared from "./fields.ts";
import { resultOf } from "./task-plan.ts";
import { resultText, type TaskResult } from "./text.ts";

export const taskRelease = defineOperation({
  name: "task release",
  summary: "Give a task back, using up no retry",
  examples: [
    'task release T-3 --reason "Out of context; the parser is half done"',
    "task release T-3 --force --by Ada",
  ],
  input: z.object({
    id: shared.id,
    claim: shared.claim,
    reason: z.optional(field.anyText("Why")),
    force: field.flag("Free somebody else's claim; a person's decision, so not over MCP"),
    by: z.optional(field.label("With --force: the person who decides")),
    holder: z.optional(field.label("With --force: only if this author still holds it")),
  }),
  positionals: ["id"],
  access: "write",
  async run({ force, by, reason, ...held }, context): Promise<TaskResult> {
    if (force || by || held.holder)
      return releaseByForce(context, held, { force, by, text: reason });
    const { releaseTask } = await import("../tasks/claims.ts");
    return write(context, (tx) => {
      releaseTask(tx, held, reason);
      return resultOf(tx, held.id, `Released ${held.id}.`);
    });
  },
  text: resultText,
});

async function releaseByForce(
  context: Context,
  held: MeantClaim,
  { force, by, text }: { force?: boolean; by?: string; text?: string },
): Promise<TaskResult> {
  const { id } = held;
  const command = `handoff-steward task release ${id} --force --by NAME`;
  if (context.door === "mcp") {
    const message = "Only a person frees another's claim, so it is not offered over MCP.";
    throw badInput("not_offered", message, `Ask the user to run: ${command}`);
  }
  if (!force && !by) throw badInput("bad_input", "--holder needs --force.", `Run: ${command}`);
  if (!force || !by)
    throw badInput("bad_input", "--force and --by go together.", `Run: ${command}`);
  const { forceRelease } = await import("../tasks/intervene.ts");
  const { via } = context;
  return write(context, (tx) => {
    const holder = forceRelease(tx, held, { by, via, text });
    const task = resultOf(tx, id, `Freed ${id} from ${holder}.`);
    if (!task.assignee || task.dispatch) return task;
    const open = `Open it to anybody with: handoff-steward task update ${id} --unassign`;
    return { ...task, message: `${task.message} It is still for ${task.assignee}. ${open}` };
  });
}

export const taskCancel = defineOperation({
  name: "task cancel",
  summary: "Drop a task that is no longer wanted",
  details: "Its holder gets the reason as a message. What waited for it stays blocked.",
  examples: ['task cancel T-3 --reason "The client dropped CSV export"'],
  input: z.object({ id: shared.id, reason: field.text("Why it is not wanted") }),
  positionals: ["id"],
  access: "write",
  async run({ id, reason }, context): Promise<TaskResult> {
    const { cancelTask } = await import("../tasks/intervene.ts");
    return write(context, (tx) => {
      cancelTask(tx, id, reason);
      const task = resultOf(tx, id, `Cancelled ${id}.`);
      const [first, ...rest] = task.blocks.filter((one) => !isClosed(requireTask(tx.sql, one)));
      if (!first) return task;
      const mend =
        requireTask(tx.sql, first).reviews === id
          ? `task cancel ${first} --reason TEXT`
          : `task update ${first} --unblock ${id}`;
      const more = rest.length > 0 ? ` and ${rest.length} more stay` : " stays";
      const blocked = `${first}${more} blocked. To end that: handoff-steward ${mend}`;
      return { ...task, message: `${task.message} ${blocked}` };
    });
  },
  text: resultText,
});

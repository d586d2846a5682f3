/** Working on tasks: taking one, ending it, and judging it. */

import * as z from "zod/mini";
import { callersWorktree } from "../../operations/checkout.ts";
import type { Context } from "../../operations/context.ts";
import { defineOperation } from "../../operations/operation.ts";
import type { Sql } from "../../store/sql.ts";
import { EXIT, type ExitCode } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { lines } from "../../text/style.ts";
import { requireTask } from "../tasks/board.ts";
import { workplaceOf } from "../workplace.ts";
import { deliver, write } from "./context.ts";
import * as shared from "./fields.ts";
import { resultOf } from "./task-plan.ts";
import { resultText, type TaskResult, taskText } from "./text.ts";

const held = { id: shared.id, claim: shared.claim };
const reason = z.optional(field.anyText("Why"));
const delivery = {
  result: z.optional(field.anyText("What came of it")),
  wrote: shared.wrote,
  check: shared.check,
};
const onOneTask = { positionals: ["id"], access: "write", text: resultText } as const;

export const taskClaim = defineOperation({
  name: "task claim",
  summary: "Take a task, or the most urgent one that is ready",
  details:
    "Of several claims at once, one wins; the others exit 4 and learn who holds it. " +
    "A claim lapses lease_seconds after its holder's last write.",
  examples: ["task claim", "task claim T-3"],
  input: z.object({ id: z.optional(shared.id) }),
  ...onOneTask,
  async run(input, context): Promise<TaskResult> {
    const { claimTask } = await import("../tasks/claims.ts");
    const claimed = await write(context, (tx) => {
      const task = resultOf(tx, claimTask(tx, input.id, workplaceOf(context)), "");
      const { id, claim, dispatch, reviews } = task;
      const verdict = reviews
        ? `Judge with: handoff-steward task gate ${reviews} passed|failed. `
        : "";
      const next = dispatch
        ? `Read its packet with: handoff-steward dispatch show ${id}`
        : `${verdict}Finish with: handoff-steward task done ${id} --claim ${claim} --result TEXT`;
      return { ...task, message: `${id} is yours. ${next}` };
    });
    return withAbsentInputs(claimed, context);
  },
  text: (result, style) =>
    lines(
      taskText(result, style),
      result.message,
      result.warnings?.map((warning) => style.warn(`Warning: ${style.line(warning, 2000)}`)),
    ),
});

/** Git is started after the lock is released, and only for inputs that name a commit. */
async function withAbsentInputs(task: TaskResult, context: Context): Promise<TaskResult> {
  const inputs = context
    .store()
    .read((sql) => task.blocked_by.map((id) => requireTask(sql, id)))
    .filter(({ state, commit }) => state === "done" && commit);
  const top = inputs.length > 0 && callersWorktree(context);
  if (!top) return task;
  const [{ Git }, { absentInputs }] = await Promise.all([
    import("../../system/git.ts"),
    import("../tasks/absent-inputs.ts"),
  ]);
  const absent_inputs = absentInputs(new Git(context.env, top), inputs);
  if (absent_inputs.length === 0) return task;
  const warnings = [...(task.warnings ?? []), ...absent_inputs.map(({ message }) => message)];
  return { ...task, absent_inputs, warnings };
}

/** Finishing a task passes no gate, neither its own nor that of the task which it reviews. */
function verdictOwed(sql: Sql, id: string): string {
  const { gate = "passed", reviews } = requireTask(sql, id);
  if (gate !== "passed")
    return ` Work behind it waits until somebody else runs: handoff-steward task gate ${id} passed`;
  if (!reviews || requireTask(sql, reviews).gate !== "open") return "";
  return ` Your verdict is still owed: handoff-steward task gate ${reviews} passed|failed`;
}

export const taskDone = defineOperation({
  name: "task done",
  notOverHttp: ["wrote", "check"],
  summary: "Finish a task",
  details:
    "It is refused while the task is blocked or somebody else's, if a file is not there, " +
    "and if a check fails.",
  examples: ['task done T-1 --result "Five endpoints" --wrote src/api.ts --check "npm test"'],
  input: z.object({ ...held, ...delivery }),
  ...onOneTask,
  async run(input, context): Promise<TaskResult> {
    const { finishTask } = await import("../tasks/finish.ts");
    return deliver(context, input, (tx, delivered) => {
      finishTask(tx, input, delivered);
      return resultOf(tx, input.id, `${input.id} is done.${verdictOwed(tx.sql, input.id)}`);
    });
  },
});

export const taskHandoff = defineOperation({
  name: "task handoff",
  notOverHttp: ["wrote", "check"],
  summary: "Finish a task and assign the next one, in one step",
  details:
    "It returns the new task, which inherits the priority and the phase. " +
    "If this task's gate has not passed, the new one is its review.",
  examples: [
    'task handoff T-1 --to qa --title "QA the REST API" --result "Five endpoints; ' +
      'paging is untested"',
  ],
  input: z.object({
    ...held,
    to: field.label("Whom the next task is for"),
    title: shared.title("The next task, in a line"),
    ...delivery,
    ...shared.plan,
  }),
  ...onOneTask,
  async run({ to: assign, ...input }, context): Promise<TaskResult> {
    const { handOn } = await import("../tasks/finish.ts");
    return deliver(context, input, (tx, delivered) => {
      const next = handOn(tx, input, delivered, { ...input, assign });
      return resultOf(tx, next, `${input.id} is done, and handed on as ${next}.`);
    });
  },
});

function heldOrDone({ escalation }: TaskResult): ExitCode {
  return escalation ? EXIT.held : EXIT.done;
}

function afterFailure(task: TaskResult): TaskResult {
  const { id, escalation, retries, max_retries } = task;
  const message = escalation
    ? `${id} has no retries left, and holds its dependants until a person rules: ` +
      `handoff-steward escalations ${escalation}`
    : `${id} is on offer again: retry ${retries} of ${max_retries}.`;
  return { ...task, message: `${task.message} ${message}`.trim() };
}

export const taskFail = defineOperation({
  name: "task fail",
  summary: "Report a failed attempt",
  details:
    "The task is offered again up to max_retries times. " +
    "After that it waits for a person, and this exits 3.",
  examples: ['task fail T-3 --reason "The fixture server never starts"'],
  input: z.object({ ...held, reason }),
  ...onOneTask,
  async run(input, context): Promise<TaskResult> {
    const { failTask } = await import("../tasks/finish.ts");
    return write(context, (tx) => {
      failTask(tx, input, input.reason);
      return afterFailure(resultOf(tx, input.id, ""));
    });
  },
  exit: heldOrDone,
});

export const taskGate = defineOperation({
  name: "task gate",
  summary: "Pass or fail somebody else's task",
  details:
    "A failed gate holds all work behind the task until a later verdict passes it. " +
    "Nobody passes their own gate.",
  examples: ["task gate T-1 passed", 'task gate T-1 failed --reason "DELETE returns 500" --rework'],
  input: z.object({
    id: shared.id,
    verdict: field.oneOf(["passed", "failed"], "The verdict"),
    reason,
    rework: field.flag("With failed: send the finished task back, which uses a retry"),
  }),
  ...onOneTask,
  positionals: ["id", "verdict"],
  async run(input, context): Promise<TaskResult> {
    const { judgeGate } = await import("../tasks/finish.ts");
    return write(context, (tx) => {
      judgeGate(tx, input);
      const task = resultOf(tx, input.id, `The gate of ${input.id} has ${input.verdict}.`);
      return input.rework ? afterFailure(task) : task;
    });
  },
  exit: heldOrDone,
});

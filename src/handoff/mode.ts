/** A mode is a name for some pairs of scope and task. Each pair asks something of the sender. */
import { badInput } from "../system/errors.ts";
import type { Handoff } from "./record.ts";
import type { HandoffRequest } from "./request.ts";

export type HandoffTerms = Pick<
  Handoff,
  "mode" | "handoff_scope" | "receiver_task" | "write_authorized"
>;

const MODES_HINT =
  "Mode 1 is full-takeover with implement-and-close, " +
  "mode 2 is scoped-slice with implement-and-close or " +
  "diagnose-or-review-only, and mode 3 is plan-to-bugfix with either scope.";

export function termsOf(request: HandoffRequest, warnings: string[]): HandoffTerms {
  const receiver_task =
    request.receiver_task ?? (request.mode === "3" ? "plan-to-bugfix" : "implement-and-close");
  const diagnosis = receiver_task === "diagnose-or-review-only";
  // Only a slice merges back, so a forgotten mode must not turn one into a takeover.
  const meansSlice =
    request.mode === "2" || diagnosis || (request.merge_back !== undefined && request.mode !== "1");
  const handoff_scope = request.handoff_scope ?? (meansSlice ? "scoped-slice" : "full-takeover");
  const fix = receiver_task === "plan-to-bugfix";
  const slice = handoff_scope === "scoped-slice";
  const mode = fix ? 3 : slice ? 2 : diagnosis ? null : 1;
  if (request.mode && Number(request.mode) !== mode) {
    throw badInput(
      "bad_mode",
      `Mode ${request.mode} is not ${handoff_scope} with ${receiver_task}.`,
      MODES_HINT,
    );
  }
  if (diagnosis && request.write_authorized === "yes") {
    const hint = "To have it fixed too, use --receiver-task implement-and-close or plan-to-bugfix.";
    throw badInput("bad_mode", "A diagnosis grants no writing.", hint);
  }
  if (slice && !request.merge_back) {
    const hint = 'Say when it may return to the main line: --merge-back "The encoder tests pass"';
    throw badInput("bad_mode", "A slice needs merge-back criteria.", hint);
  }
  if (fix && !request.evidence_chain?.length) {
    const hint = "Give each step from the symptom to the cause with --evidence-chain.";
    throw badInput("bad_mode", "A fix plan needs its evidence chain.", hint);
  }
  if (fix && !request.write_authorized) {
    warnings.push(
      "A fix plan grants no writing unless you say --write-authorized yes, " +
        "so this package is read-only.",
    );
  }
  const write_authorized = request.write_authorized ?? (fix || diagnosis ? "no" : "yes");
  return { mode, handoff_scope, receiver_task, write_authorized };
}

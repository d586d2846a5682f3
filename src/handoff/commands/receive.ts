/** The receiver's side: verify, accept, close. */
import * as z from "zod/mini";
import { settleEditsFor } from "../../gate/open.ts";
import { defineOperation, type Operation } from "../../operations/operation.ts";
import { EXIT } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { lines, type Style } from "../../text/style.ts";
import { count } from "../../text/text.ts";
import { type Accepted, acceptHandoff } from "../accept.ts";
import { type Closed, closeHandoff } from "../close.ts";
import { describeDrift } from "../drift.ts";
import { find } from "../find.ts";
import { evidenceField } from "../request.ts";
import { type VerifiedHandoff, verifyHandoff } from "../verify.ts";
import {
  callerOf,
  fileLines,
  LOCAL_DOORS,
  overHttp,
  rerunFields,
  targetFields,
  warningLines,
} from "./shared.ts";

function findings(
  { id, ok, drift, worktree, check, unverified }: VerifiedHandoff,
  style: Style,
): string {
  const where = style.line(worktree, 4096);
  return lines(
    ok
      ? `${style.good(`${id} matches`)} ${where}`
      : `${style.bad(`${id} has drifted`)} in ${where}`,
    drift.map((one) => `  ${style.line(describeDrift(one), 4096)}`),
    check && `Check ${check.status.replace("_", " ")}: ${style.line(check.value, 4096)}`,
    check?.status === "failed" && check.result && `    | ${style.quote(check.result)}`,
    unverified.length > 0 &&
      `${count(unverified.length, "completed claim is", "completed claims are")} unverified.`,
  );
}

export const handoffVerify = defineOperation({
  name: "handoff verify",
  summary: "Compare a package's snapshot with this worktree",
  details:
    "It needs the file alone, and exits 4 on drift. " +
    "Read a package's commands before you let it run them.",
  examples: ["handoff verify H-1", "handoff verify HANDOFF.md --run-check"],
  input: z.object({ ...targetFields, ...rerunFields }),
  positionals: ["target"],
  access: "read",
  doors: LOCAL_DOORS,
  run(input, context): Promise<VerifiedHandoff> {
    const caller = callerOf(context, input.target);
    return verifyHandoff(caller, find(caller, input.target, input.encoding), input);
  },
  text: (result, style) => lines(findings(result, style), warningLines(result.warnings, style)),
  exit: ({ ok }) => (ok ? EXIT.done : EXIT.refused),
});

export const handoffAccept = defineOperation({
  name: "handoff accept",
  summary: "Verify a handoff and take it over",
  details:
    "Of several who accept at once, one wins and the rest exit 4. " +
    "Drift also exits 4, and nothing is accepted.",
  examples: [
    "handoff accept H-1",
    "handoff accept HANDOFF.md --apply-patch",
    "handoff accept H-1 --despite-drift",
  ],
  input: z.object({
    ...targetFields,
    despite_drift: field.flag("Accept all the same, pausing the drifted files"),
    apply_patch: field.flag("Apply the uncommitted changes that the package carries"),
    ...rerunFields,
  }),
  positionals: ["target"],
  access: "write",
  doors: LOCAL_DOORS,
  async run(input, context): Promise<Accepted> {
    const caller = callerOf(context, input.target);
    await settleEditsFor(context, caller.store);
    return acceptHandoff(caller, find(caller, input.target, input.encoding), input);
  },
  text(result, style) {
    const sender =
      `Sender: ${style.line(result.sender)}, in ` + `${style.line(result.sender_worktree, 4096)}`;
    const opening = [findings(result, style), ...warningLines(result.warnings, style), sender];
    if (!result.accepted) {
      return lines(
        opening,
        "Not accepted. Tell the user, or go on without the drifted files: --despite-drift",
      );
    }
    return lines(
      opening,
      `${style.good("Accepted.")} ${result.handoff_scope}, ` +
        `${result.receiver_task}.` +
        (result.may_write ? "" : style.warn(" Read-only: change no file.")),
      fileLines("Patched", result.patched, style),
      fileLines("Yours to write", result.writable, style),
      fileLines("Paused, because they drifted", result.paused, style),
      fileLines("Read-only", result.read_only, style),
      fileLines("Avoid", result.avoid, style),
      result.inherited.length > 0 && `Now yours: ${result.inherited.join(", ")}`,
      result.merge_back && `Merge back when: ${style.quote(result.merge_back)}`,
      `${style.bold("Next action:")} ` +
        `${style.quote(result.next_action ?? "none was recorded; read the package.")}`,
    );
  },
  exit: ({ accepted }) => (accepted ? EXIT.done : EXIT.refused),
});

export const handoffClose = defineOperation({
  name: "handoff close",
  summary: "End a handoff, and release its files",
  details:
    "Done is refused, with exit 4, if a file given as evidence is missing or differs, " +
    "or a command fails.",
  examples: [
    "handoff close H-1 --run-check --evidence src/encoder.ts",
    "handoff close H-2 --outcome cancelled",
  ],
  input: z.object({
    ...targetFields,
    outcome: z.optional(
      field.oneOf(["done", "cancelled"], "By default done, or cancelled if nobody accepted it"),
    ),
    summary: z.optional(field.text("How it ended")),
    evidence: evidenceField,
    ...rerunFields,
    run_check: field.flag("Run the package's check, which must pass"),
  }),
  positionals: ["target"],
  access: "write",
  doors: LOCAL_DOORS,
  async run(input, context): Promise<Closed> {
    const caller = callerOf(context, input.target);
    await settleEditsFor(context, caller.store);
    return closeHandoff(caller, find(caller, input.target, input.encoding), input);
  },
  text({ id, outcome, already_closed, closed_by, verified, released, merge_back }, style) {
    const how = outcome === "done" && !verified ? "done, without evidence" : outcome;
    if (already_closed) return `${id} is already closed (${how}), by ${style.line(closed_by)}.`;
    return lines(
      `${style.good(`${id} is closed`)}: ${how}. ` +
        `${count(released.length, "file is", "files are")} released.`,
      outcome === "done" && merge_back && `Merge back when: ${style.quote(merge_back)}`,
    );
  },
});

/** The same operation without the fields that run a command. */
function overMcp(operation: Operation): Operation {
  const shape = Object.entries(operation.input.shape).filter(
    ([name]) => !Object.hasOwn(rerunFields, name),
  );
  return {
    ...operation,
    examples: [],
    input: z.strictObject(Object.fromEntries(shape)),
    doors: ["mcp"],
  };
}

export const remoteReceipts = [
  ...[handoffVerify, handoffAccept, handoffClose].map(overMcp),
  overHttp(handoffVerify),
  overHttp(handoffAccept, ["despite_drift"]),
  overHttp(handoffClose, ["outcome", "summary"]),
];

/** The tools that change the document. None of them rules: that is for a person. */

import * as z from "zod/mini";
import { filterFields } from "../../document/filter.ts";
import { remove } from "../../gate/commands/propose.ts";
import { dispute, withdraw } from "../../gate/commands/rule.ts";
import { submit } from "../../gate/commands/submit.ts";
import type { Verdict } from "../../gate/verdict.ts";
import { init } from "../../goals/commands.ts";
import { Context } from "../../operations/context.ts";
import { review } from "../../review/commands.ts";
import { badInput } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { isRecord } from "../../text/json.ts";
import { withOffer } from "../ask/offer.ts";
import { isProject, refuseHomeAsProject } from "../caller.ts";
import { nested } from "../flat-proposal.ts";
import { check, OUTPUT, perform, performAll, presented, type Tool } from "../tool.ts";

/** Within the section, or only the entry that is named besides. */
async function removeMatching(given: Record<string, unknown>, context: Context): Promise<Verdict> {
  const {
    section,
    content,
    base_version: base,
    author,
    branch,
    summary,
    request_id,
    dry_run,
  } = nested(given);
  const ids = [(isRecord(content) && content.id) || section];
  const input = { ids, base, author, branch, summary, request_id, dry_run };
  return (await performAll(remove, input, context))[0] as Verdict;
}

export const submitProposal: Tool = {
  name: "submit_proposal",
  description:
    "Record a decision, finding or progress. Name what it overrides in content.replaces. " +
    "Read the result's check. If held, tell the user.",
  access: "write",
  input: z.extend(z.partial(submit.published as z.ZodMiniObject, { content: true }), {
    ...OUTPUT.shape,
    ...filterFields,
  }),
  notes: {
    operation: "Default append. replace: content.id and .with. Others: base_version, content.id",
  },
  async run({ output, ...given }, context) {
    const form = check(OUTPUT, { output });
    if (given.operation === "remove" && (given.author || given.branch))
      return presented(submit, withOffer(await removeMatching(given, context), context), form);
    const proposal = { ...nested(given), author_ref: context.author };
    return presented(submit, withOffer(await perform(submit, proposal, context), context), form);
  },
};

export const initStore: Tool = {
  name: "init_store",
  description: "Start a store for a goal, if the user wants one.",
  access: "write",
  input: z.omit(init.input as z.ZodMiniObject, { from: true }),
  async run(given, context) {
    refuseHomeAsProject(context);
    // Given a project, the store goes to its .handoff folder, where the other tools look for it.
    const inProject = context.root !== undefined && isProject(context.root);
    const variables = { ...context.env.variables, HANDOFF_STORE: undefined };
    const unnamed = { ...context.caller, root: undefined, env: { ...context.env, variables } };
    return perform(init, given, inProject ? new Context(unnamed) : context);
  },
};

export const disputeEntries: Tool = {
  name: "dispute",
  description: "Ask a person about two clashing ids, withdraw your E-n, or dismiss a finding.",
  access: "write",
  input: z.partial(
    z.extend(dispute.input, {
      withdraw: field.id("An escalation of your own"),
      dismiss: field.id("The id in a finding of review"),
      kind: field.label("That finding's kind"),
    }),
  ),
  async run({ withdraw: id, dismiss, kind, ...pair }, context) {
    if (dismiss !== undefined) {
      if (id || pair.first || pair.second)
        throw badInput("bad_input", "Give dismiss and kind alone.", "Call it once for each.");
      return { dismissed: (await perform(review, { dismiss, kind }, context)).dismissed };
    }
    if (id === undefined) return withOffer(await perform(dispute, pair, context), context);
    if (pair.first || pair.second)
      throw badInput(
        "bad_input",
        "Give two entries or withdraw, not both.",
        "Call it once for each.",
      );
    return perform(withdraw, { id }, context);
  },
};

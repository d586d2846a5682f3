/** The tools that change the document. None of them rules: that is for a person. */
import * as z from "zod/mini";
import { dispute, withdraw } from "../../gate/commands/rule.ts";
import { submit } from "../../gate/commands/submit.ts";
import { init } from "../../goals/commands.ts";
import { Context } from "../../operations/context.ts";
import { badInput } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { isProject, refuseHomeAsProject } from "../caller.ts";
import { nested } from "../flat-proposal.ts";
import { check, OUTPUT, perform, presented, type Tool } from "../tool.ts";

export const submitProposal: Tool = {
  name: "submit_proposal",
  description:
    "Record a decision, finding or progress in the shared handoff. " +
    "If action is escalate it is held: " +
    "tell the user, do not resend. Check related for clashes.",
  access: "write",
  input: z.extend(submit.published as z.ZodMiniObject, OUTPUT.shape),
  notes: { operation: "Default append; others need base_version and, in a list, content.id" },
  async run({ output, ...given }, context) {
    const form = check(OUTPUT, { output });
    const proposal = { ...nested(given), author_ref: context.author };
    return presented(submit, await perform(submit, proposal, context), form);
  },
};

export const initStore: Tool = {
  name: "init_store",
  description: "Start a store for a goal, if the user wants one.",
  access: "write",
  input: init.input,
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
  description:
    "Ask a person about two live entries (ids) that contradict. Or withdraw your own E-n.",
  access: "write",
  input: z.partial(z.extend(dispute.input, { withdraw: field.id("An escalation of your own") })),
  async run({ withdraw: id, ...pair }, context) {
    if (id === undefined) return perform(dispute, pair, context);
    if (pair.first || pair.second)
      throw badInput(
        "bad_input",
        "Give two entries or withdraw, not both.",
        "Call it once for each.",
      );
    return perform(withdraw, { id }, context);
  },
};

/** `--by NAME`, which makes a change a person's own. */
import * as z from "zod/mini";
import type { Proposal } from "../../document/proposal.ts";
import type { Context } from "../../operations/context.ts";
import { badInput } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";

export const byField = {
  by: z.optional(field.label("The person whose own change this is; it is logged as their ruling")),
};

export function withRuling(proposal: Proposal, by: string | undefined, context: Context): Proposal {
  if (by === undefined) return proposal;
  if (context.door === "mcp") {
    throw badInput(
      "ruling_not_allowed",
      "Only a person rules, and not through this tool.",
      "Send it again without `by`.",
    );
  }
  return { ...proposal, ruling: { by, via: context.via } };
}

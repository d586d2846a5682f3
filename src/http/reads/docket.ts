import * as z from "zod/mini";
import * as field from "../../document/fields.ts";
import { oneLine } from "../../document/text.ts";
import { requireEscalation } from "../../gate/resolve.ts";
import { caseView } from "../../operations/case-view.ts";
import { briefOf, type EscalationBrief } from "../../store/briefs.ts";
import { listEscalations, openEscalationIds } from "../../store/views/escalations.ts";
import { pageRead } from "./read.ts";

const input = z.object({
  id: z.optional(field.id("The one to lay out; by default the oldest")),
  limit: field.whole("", 1),
});

function rowOf({ id, reason, opened_at, opened_by, proposal, target, conflicts, message }: EscalationBrief): {
  [Name in "id" | "reason" | "opened_at" | "opened_by" | "headline"]: string;
} {
  const headline = oneLine(proposal?.text ?? target?.text ?? conflicts[0]?.text ?? message, 140);
  return { id, reason, opened_at, opened_by, headline };
}

/** The open escalations in brief, and one of them in full. */
export const docket = pageRead("docket", input, (sql, { id, limit }) => {
  const open = openEscalationIds(sql);
  const chosen = id ?? open[0];
  const brief = chosen ? briefOf(sql, requireEscalation(sql, chosen)) : undefined;
  return {
    open,
    rows: listEscalations(sql, { limit }).map((record) => rowOf(briefOf(sql, record))),
    chosen: brief && { brief, ...caseView(brief) },
  };
});

import * as z from "zod/mini";
import { listEscalations, openEscalationIds } from "../../gate/fold/escalations.ts";
import { caseView, reasonLabel } from "../../gate/rulings/case-view.ts";
import { briefOf, type EscalationBrief } from "../../gate/rulings/escalation-brief.ts";
import { requireEscalation } from "../../gate/rulings/resolve.ts";
import * as field from "../../text/fields.ts";
import { oneLine } from "../../text/text.ts";
import { pageRead } from "./read.ts";

const input = z.object({
  id: z.optional(field.id("The one to lay out; by default the oldest")),
  limit: field.whole("", 1),
});

type Row = Record<"id" | "reason" | "opened_at" | "opened_by" | "headline", string>;

function headlineOf({ proposal, target, conflicts, message }: EscalationBrief): string {
  if (proposal?.operation === "remove") return `Remove ${target?.id}: ${target?.text}`;
  return proposal?.text ?? target?.text ?? conflicts[0]?.text ?? message;
}

function rowOf(brief: EscalationBrief): Row {
  const { id, reason, opened_at, opened_by } = brief;
  return {
    id,
    reason: reasonLabel(reason),
    opened_at,
    opened_by,
    headline: oneLine(headlineOf(brief), 140),
  };
}

/** The open escalations in brief, and one of them in full. */
export const docket = pageRead("docket", input, (sql, { id, limit }) => {
  const open = openEscalationIds(sql);
  const chosen = id ?? open[0];
  const brief = chosen ? briefOf(sql, requireEscalation(sql, chosen)) : undefined;
  return {
    open,
    rows: listEscalations(sql, { limit }).map((record) => rowOf(briefOf(sql, record))),
    chosen: brief && { brief, reason: reasonLabel(brief.reason), ...caseView(sql, brief) },
  };
});

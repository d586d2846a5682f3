/** What a closed case's ruling did, and whether that still holds. */
import { entryAt } from "../../document/queries.ts";
import type { EventOf } from "../../store/events.ts";
import type { Sql } from "../../store/sql.ts";
import { changeBefore, type EscalationRecord } from "../fold/escalations.ts";
import { closedSides, fateOf, type Side, type Sides, sideOf } from "./case-sides.ts";
import { briefOf } from "./escalation-brief.ts";

export interface ClosedCase extends Sides {
  /** What the ruling put into the document, where that is not simply the proposed words. */
  enacted?: Side;
}

export function closedCase(
  sql: Sql,
  record: EscalationRecord,
  closing: EventOf<"escalation_closed">,
): ClosedCase {
  const last = changeBefore(sql, closing.seq);
  const { id, proposal } = record.escalation;
  const isOwn = last?.escalation === id || (proposal && last?.proposal === proposal);
  const change = isOwn && closing.outcome !== "rejected" ? last : undefined;
  const left = last?.version ?? 0;
  const brief = briefOf(sql, record, change ? left - 1 : left);
  const sides = closedSides(sql, brief, left);
  if (!change) return sides;
  const placed = change.put[0] && entryAt(sql, change.put[0].id, left);
  if (!placed || brief.successor) return sides;
  const isAmended = closing.outcome === "amended";
  const since = fateOf(sql, placed);
  if (!isAmended && placed.text === brief.proposal?.text) {
    const challenger = sides.challenger && { ...sides.challenger, since };
    return { ...sides, challenger };
  }
  const enacted = sideOf(placed, isAmended ? "Went live, as amended" : "Went live", since);
  return { ...sides, enacted };
}

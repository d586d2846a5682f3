/** Ruling on a case, or taking a ruling back, only if it is still what the person was shown. */
import type { Sql } from "../../store/sql.ts";
import { refusal } from "../../system/errors.ts";
import { findEscalation, requireEscalation } from "../fold/escalations.ts";
import type { Gate } from "../gate.ts";
import { showCase } from "./case-view.ts";
import { asItStands, settleAsShown } from "./rehearsal.ts";
import { resolve } from "./resolve.ts";
import { type Ruling, type RulingResult, revisionOfRuling } from "./ruling.ts";

export function caseChanged(id: string, next?: string): Error {
  return refusal(
    "case_changed",
    `${id} has changed since it was shown, so nothing was applied.`,
    next ?? `Read it again with: handoff-steward escalations ${id}`,
  );
}

/** The revision is checked in the transaction that would apply the ruling. `next` is the hint. */
export function resolveShown(
  gate: Gate,
  ruling: Ruling,
  revision: string,
  next?: string,
): Promise<RulingResult> {
  return resolve(gate, ruling, (tx, _, escalation, ...rest) => {
    const { id } = escalation;
    const isSame =
      findEscalation(tx.sql, id) && showCase(gate.store, tx.sql, id).view.revision === revision;
    if (!isSame) throw caseChanged(ruling.id, next);
    const shown = asItStands(gate.store, tx.sql, escalation);
    return settleAsShown(shown)(tx, gate, escalation, ...rest);
  });
}

export function requireRuling(sql: Sql, id: string, revision: string): void {
  const { closing } = requireEscalation(sql, id);
  if (!closing || revisionOfRuling(id, closing.seq) !== revision) throw caseChanged(id);
}

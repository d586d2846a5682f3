/** A person's own change: it goes live at once, and is logged as a case that they ruled on. */
import type { Proposal } from "../../document/proposal.ts";
import { currentVersion } from "../../document/queries.ts";
import { nextId } from "../../store/ids.ts";
import type { Transaction } from "../../store/transaction.ts";
import { type Escalation, findEscalation, wasUpheld } from "../fold/escalations.ts";
import { commitPlan, leaves, type Plan } from "../plan.ts";

export interface Committed {
  entry?: string;
  /** The case that records the ruling. It is logged after the decision, by `logRuling`. */
  ruled?: Escalation;
}

/** `twin` is a waiting case about the same change, which this ruling then answers. */
export function commitRuled(
  tx: Transaction,
  plan: Plan,
  { by }: NonNullable<Proposal["ruling"]>,
  { twin, matter, unreviewed }: { twin?: Escalation; matter: string; unreviewed?: true },
): Committed {
  const { sql } = tx;
  const ruled: Escalation = twin ?? {
    id: nextId(sql, "E"),
    kind: "proposal",
    reason: "one_step",
    version: currentVersion(sql),
    conflicts: [],
    matter,
    proposal: plan.proposal.id,
  };
  const before = currentVersion(sql);
  const proposal = { ...plan.proposal, id: ruled.proposal ?? plan.proposal.id };
  const cause = { escalation: ruled.id, ruled_by: by, unreviewed };
  const entry = commitPlan(tx, { ...plan, proposal }, cause);
  const isRepeat =
    !twin &&
    currentVersion(sql) === before &&
    (!plan.target || plan.target.ruled_by !== undefined || wasUpheld(sql, plan.target.id));
  return isRepeat ? { entry } : { entry, ruled };
}

export function logRuling(tx: Transaction, plan: Plan, { entry, ruled }: Committed): void {
  const { ruling } = plan.proposal;
  if (!ruled || !ruling) return;
  const { id, proposal } = ruled;
  if (!findEscalation(tx.sql, id)) {
    tx.append({ type: "escalation_opened", ...ruled }, plan.proposal.author_ref);
  }
  // Words that stood already get no new version, and so no `ruled_by`.
  const upheld = plan.duplicate && entry && !leaves(plan.proposal) ? [entry] : undefined;
  tx.append(
    { type: "escalation_closed", id, outcome: "accepted", proposal, entry, ...ruling, upheld },
    ruling.by,
  );
}

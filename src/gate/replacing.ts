/** Declared replacements: what they may name, whose word they need, and the cases that they end. */
import { type Entry, sameContent } from "../document/entry.ts";
import type { Proposal } from "../document/proposal.ts";
import { heirOf, requireEntry } from "../document/queries.ts";
import { isCompared, sectionOf } from "../document/sections.ts";
import type { Settings } from "../settings/fold.ts";
import type { Sql } from "../store/sql.ts";
import type { Transaction } from "../store/transaction.ts";
import { badInput } from "../system/errors.ts";
import { type Escalation, openEscalationsAbout, wasUpheld } from "./fold/escalations.ts";
import { findProposal, pairKey, type Recorded } from "./fold/proposals.ts";
import { type Plan, planChange } from "./plan.ts";

/** Refuses ids that name nothing, and a `replace` whose two sides are not both live. */
export function checkReplaced(sql: Sql, { target = "", replaces = [], successor }: Proposal): void {
  for (const id of replaces) requireEntry(sql, id);
  if (!successor) return;
  const sides = [requireEntry(sql, target), requireEntry(sql, successor)];
  const gone = sides.find(({ status }) => status !== "active");
  if (!gone || (gone.id === target && gone.superseded_by === successor)) return;
  const heir = heirOf(sql, gone.id)?.id;
  const [old, fresh] = gone.id === target ? [heir, successor] : [target, heir];
  throw badInput(
    "not_live",
    `${gone.id} is no longer live${heir ? `: ${heir} stands in its place` : ""}.`,
    heir && old !== fresh
      ? `If you mean that one: handoff-steward replace ${old} --with ${fresh}`
      : `See it with: handoff-steward show ${gone.id}`,
  );
}

function isRuled(sql: Sql, { id, ruled_by }: Entry): boolean {
  return ruled_by !== undefined || wasUpheld(sql, id);
}

/** The decisions of other authors among those that the plan says it replaces. */
export function othersDecisions({ replaced, proposal }: Plan): Entry[] {
  return replaced.filter(
    ({ id, author_ref }) => sectionOf(id) === "decisions" && author_ref !== proposal.author_ref,
  );
}

/** Naming an entry must not be a way around a person's ruling on it, even under `trust`. */
export function needsPerson(sql: Sql, plan: Plan, { replacements }: Settings): boolean {
  if (plan.replaced.some((entry) => isCompared(sectionOf(entry.id)) && isRuled(sql, entry)))
    return true;
  return replacements !== "trust" && othersDecisions(plan).length > 0;
}

function heldIn(sql: Sql, { proposal = "" }: Escalation): Recorded | undefined {
  return findProposal(sql, proposal)?.proposal;
}

/**
 * Whether a case about the same words is about the same change: it already asks for all that this
 * plan replaces or, if the plan is a person's ruling, for no more than that grants.
 */
export function isSameChange(sql: Sql, holder: Escalation, { proposal, replaced }: Plan): boolean {
  const asked = heldIn(sql, holder)?.replaces ?? [];
  if (proposal.successor) return true;
  if (proposal.ruling) return asked.every((id) => proposal.replaces?.includes(id));
  return replaced.every(({ id }) => asked.includes(id));
}

/** A case that waits only for approval does not stop someone who needs none, such as the owner. */
export function mayOvertake(sql: Sql, holder: Escalation, plan: Plan, settings: Settings): boolean {
  if (holder.reason !== "settled" || plan.proposal.ruling) return false;
  return plan.replaced.length > 0 && !needsPerson(sql, plan, settings);
}

/** The author's own cases about the same words, which this fuller proposal takes over from. */
export function outdoneCases(sql: Sql, { proposal }: Plan, cases: Escalation[]): Escalation[] {
  if (!proposal.replaces || proposal.ruling) return [];
  return cases.filter((held) => heldIn(sql, held)?.author_ref === proposal.author_ref);
}

/**
 * Closes the cases in which a replacement has left a person nothing to choose: a dispute between
 * its two sides, and a proposal of the same `matter` that would now change nothing.
 */
export function clearMoot(tx: Transaction, plan: Plan, winner: string, matter: string): void {
  if (plan.replaced.length === 0) return;
  const { sql } = tx;
  const isFulfilled = (holder: Escalation): boolean => {
    const held = heldIn(sql, holder);
    if (!held) return false;
    const { duplicate, replaced, target, content } = planChange(sql, held);
    return duplicate && replaced.length === 0 && (!target || sameContent(target, content));
  };
  const moot = [
    ...plan.replaced.flatMap(({ id }) => openEscalationsAbout(sql, pairKey(id, winner))),
    ...openEscalationsAbout(sql, matter).filter(isFulfilled),
  ];
  for (const { id, proposal } of moot)
    tx.append({ type: "escalation_closed", id, outcome: "cleared", proposal, entry: winner });
}

/**
 * The routing table: a pure function from facts and answers to an action. The first row that
 * matches wins.
 */
import type { Answers } from "../judge/judge.ts";
import type { Settings } from "../settings/fold.ts";
import type { Action, Reason } from "./fold/proposals.ts";

/** Why the judge's answers are missing or do not cover the live document. */
export type Silence = "judge_unavailable" | "judge_refused" | "contended";

export interface Facts {
  duplicate: boolean;
  alreadyHeld: boolean;
  editConflict: boolean;
  keyConflict: boolean;
  settled: boolean;
  silence?: Silence;
  /** The likeliest conflict with a live entry, other than the one being replaced. */
  conflictProbability: number;
  stale: boolean;
  /** Code merged the change with others made since its base. */
  merged: boolean;
  answers: Omit<Answers, "conflicts">;
}

export interface Route {
  action: Action;
  reason: Reason;
}

export function route(facts: Facts, limits: Settings): Route {
  const { update_kind: kind, merge_risk: risk, still_applies, resolution } = facts.answers;
  const hold = (reason: Reason): Route => ({ action: "escalate", reason });
  const unsure = (answer?: { confidence: number }): boolean =>
    answer !== undefined && answer.confidence < limits.confidence_floor;
  const score = risk?.score ?? 0;

  if (facts.duplicate) return { action: "field_merge", reason: "duplicate" };
  if (facts.alreadyHeld) return hold("already_held");
  if (facts.editConflict) return hold("edit_conflict");
  if (facts.keyConflict) return hold("conflict");
  if (facts.settled) return hold("settled");
  if (facts.silence) return hold(facts.silence);
  if (facts.conflictProbability > limits.conflict_probability) return hold("conflict");
  if (kind?.choice === "unrelated" && !unsure(kind))
    return { action: "reject", reason: "unrelated" };
  if (facts.stale && (still_applies ?? 1) < limits.still_applies_floor)
    return { action: "reject", reason: "outdated" };
  if (unsure(kind) || unsure(risk)) return hold("uncertain");
  if (score <= limits.auto_commit_max_risk) {
    return facts.merged
      ? { action: "field_merge", reason: "merged" }
      : { action: "auto_commit", reason: "compatible" };
  }
  const mayPick = score <= limits.field_select_max_risk;
  if (mayPick && resolution && resolution.confidence >= limits.field_select_min_confidence) {
    if (resolution.choice === "accept_proposed")
      return { action: "field_merge", reason: "selected" };
    if (resolution.choice === "keep_existing") return { action: "reject", reason: "kept_existing" };
  }
  return hold("needs_human");
}

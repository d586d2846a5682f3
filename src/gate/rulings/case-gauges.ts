/** The judge's answers about a case, as shares to draw. */
import { MOST_MARKED } from "./case-sides.ts";
import type { Conflict, EscalationBrief } from "./escalation-brief.ts";

export interface Gauge {
  label: string;
  /** From 0 to 1. */
  share: number;
  note?: string;
}

const CHOICE_LABELS: Record<string, string> = {
  new_info: "Is new information",
  supersedes: "Supersedes an entry",
  correction: "Corrects an entry",
  unrelated: "Is unrelated to the goal",
  needs_human: "Needs a person",
  keep_existing: "Should be turned down",
  accept_proposed: "Should be accepted",
};

export function gaugesOf({ kind, reason, conflicts, answers = {} }: EscalationBrief): Gauge[] {
  const clash = ({ id, probability, why }: Conflict): Gauge => ({
    label: `Contradicts ${id}`,
    share: probability,
    note: why,
  });
  if (kind === "dispute") {
    // A dispute that somebody raised has a reason, but no probability.
    return reason === "dispute"
      ? []
      : conflicts.slice(-1).map((side) => ({ ...clash(side), label: "They contradict" }));
  }
  const { merge_risk, still_applies, update_kind, resolution } = answers;
  const gauges = conflicts.slice(0, MOST_MARKED).map(clash);
  if (merge_risk) {
    gauges.push({
      label: "Risk in merging",
      share: merge_risk.score / 2,
      note: `${merge_risk.score.toFixed(2)} of 2`,
    });
  }
  if (still_applies !== undefined) gauges.push({ label: "Still applies", share: still_applies });
  for (const answer of [update_kind, resolution]) {
    if (!answer) continue;
    const probabilities: Partial<Record<string, number>> = answer.probabilities ?? {};
    const share = probabilities[answer.choice] ?? answer.confidence;
    gauges.push({ label: CHOICE_LABELS[answer.choice] ?? answer.choice, share });
  }
  return gauges;
}

/** An escalation laid out for a person, the same on the page and in the terminal: its sides, and a key for each ruling. */
import type { Content, Entry } from "../document/entry.ts";
import { markDifferences, type Piece, unmarked } from "../document/marks.ts";
import { titleOf } from "../document/sections.ts";
import type { Ruling } from "../gate/ruling.ts";
import type { Conflict, EscalationBrief, Proposed } from "../store/briefs.ts";

export interface Side extends Partial<Content> {
  id: string;
  /** "In the document", "Proposed for Decisions". */
  role: string;
  author_ref: string;
  /** Its text, with the words marked that the other side lacks. */
  pieces: Piece[];
  updated_at?: string;
  ruled_by?: string;
  summary?: string;
}

export interface Choice {
  key: string;
  does: string;
  answer: Pick<Ruling, "accept" | "reject" | "supersede" | "coexist">;
}

export interface Gauge {
  label: string;
  /** From 0 to 1. */
  share: number;
  note?: string;
}

export interface CaseView {
  /** What the document says now, and what stands against it. A notice may have neither. */
  standing: Side[];
  challenger?: Side;
  gauges: Gauge[];
  choices: Choice[];
  /** The ways to accept other words than those proposed. */
  amendments: Choice[];
}

/** A proposal may clash with hundreds of entries. Only this many have their words compared. */
const MOST_MARKED = 10;

export function caseView(brief: EscalationBrief): CaseView {
  return { ...sidesOf(brief), gauges: gaugesOf(brief), choices: choicesOf(brief), amendments: amendmentsOf(brief) };
}

function sideOf(entry: Entry | Proposed, role: string): Side {
  return { ...entry, role, pieces: unmarked(entry.text ?? "") };
}

function roleOf({ operation, section, target }: Proposed): string {
  if (operation === "append") return `Proposed for ${titleOf(section)}`;
  return { update: `Proposed for ${target}`, remove: `Asks to remove ${target}`, done: `Says that ${target} is done` }[
    operation
  ];
}

function sidesOf({
  kind,
  proposal,
  target,
  conflicts,
  removes = [],
}: EscalationBrief): Pick<CaseView, "standing" | "challenger"> {
  const entries = [...(target ? [target] : []), ...conflicts.filter(({ id }) => id !== target?.id)];
  const standing = [
    ...entries.map((entry) => sideOf(entry, entry.status === "active" ? "In the document" : `Since ${entry.status}`)),
    ...removes.map((entry) => sideOf(entry, "Would be removed")),
  ];
  const challenger = kind === "dispute" ? standing.pop() : proposal && sideOf(proposal, roleOf(proposal));
  if (!challenger?.text) return { standing, challenger };
  // Backwards, so that the challenger ends up marked against the first of them.
  for (const side of standing.slice(0, MOST_MARKED).reverse()) {
    if (side.text) [side.pieces, challenger.pieces] = markDifferences(side.text, challenger.text);
  }
  return { standing, challenger };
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

function gaugesOf({ kind, reason, conflicts, answers = {} }: EscalationBrief): Gauge[] {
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
    gauges.push({ label: "Risk in merging", share: merge_risk.score / 2, note: `${merge_risk.score.toFixed(2)} of 2` });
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

function named(ids: readonly string[]): string {
  return ids.length > 3 ? `${ids.length} entries` : ids.join(", ");
}

function isRemoval({ proposal }: EscalationBrief): boolean {
  return proposal?.operation === "remove" || proposal?.operation === "done";
}

function choicesOf(brief: EscalationBrief): Choice[] {
  const { kind, status, conflicts, commands } = brief;
  if (status === "closed") return [];
  const ids = conflicts.map(({ id }) => id);
  if (kind === "dispute") {
    const keeps = ids.map((winner, index): Choice => {
      const supersede = ids.filter((id) => id !== winner);
      return { key: String(index + 1), does: `Keep ${winner}, drop ${named(supersede)}`, answer: { supersede } };
    });
    return [...keeps, { key: "b", does: "Let both stand", answer: { coexist: true } }];
  }
  const [keep = "", accept = ""] = commands.map(({ does }) => does);
  if (kind === "notice" || ids.length === 0 || isRemoval(brief)) {
    const coexist = kind === "proposal" && ids.length > 0;
    return [
      { key: "k", does: keep, answer: { reject: true } },
      { key: "a", does: coexist ? "Accept it" : accept, answer: { accept: true, coexist } },
    ];
  }
  return [
    { key: "k", does: `Keep ${named(ids)}`, answer: { reject: true } },
    { key: "a", does: `Accept, superseding ${named(ids)}`, answer: { accept: true, supersede: ids } },
    { key: "b", does: ids.length > 1 ? "Let all stand" : "Let both stand", answer: { accept: true, coexist: true } },
  ];
}

function amendmentsOf(brief: EscalationBrief): Choice[] {
  if (brief.status === "closed" || !brief.proposal || isRemoval(brief)) return [];
  const ids = brief.conflicts.map(({ id }) => id);
  if (ids.length === 0) return [{ key: "a", does: "Accept these words", answer: {} }];
  return [
    { key: "a", does: `Accept, superseding ${named(ids)}`, answer: { supersede: ids } },
    { key: "b", does: `Accept beside ${named(ids)}`, answer: { coexist: true } },
  ];
}

/** An escalation laid out for a person, the same on the page and in the terminal. */
import { type Content, type Entry, sameWords } from "../../document/entry.ts";
import { latestEntry } from "../../document/queries.ts";
import { titleOf } from "../../document/sections.ts";
import type { Sql } from "../../store/sql.ts";
import { oneLine } from "../../text/text.ts";
import { markDifferences, type Piece, unmarked } from "../../text/word-marks.ts";
import { type Choices, choicesOf } from "./case-choices.ts";
import type { Conflict, EscalationBrief, Proposed } from "./escalation-brief.ts";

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
  /** A side is shown as it was when the escalation was briefed. This says what has become of it. */
  since?: string;
}

export interface Gauge {
  label: string;
  /** From 0 to 1. */
  share: number;
  note?: string;
}

export interface CaseView extends Choices {
  /** More about why it waits, where there is more. */
  detail?: string;
  /** What the document says now, and what stands against it. A notice may have neither. */
  standing: Side[];
  challenger?: Side;
  gauges: Gauge[];
}

/** A proposal may clash with hundreds of entries. Only this many have their words compared. */
const MOST_MARKED = 10;

export function caseView(sql: Sql, brief: EscalationBrief): CaseView {
  const detail = brief.reason === "dispute" ? brief.conflicts.at(-1)?.why : brief.detail;
  return { detail, ...sidesOf(sql, brief), gauges: gaugesOf(brief), ...choicesOf(brief) };
}

function fateOf(sql: Sql, then: Entry): string | undefined {
  const now = latestEntry(sql, then.id) ?? then;
  if (now.status === "active")
    return sameWords(then, now) ? undefined : `Since changed to: ${oneLine(now.text, 300)}`;
  const successor = now.superseded_by ? latestEntry(sql, now.superseded_by) : undefined;
  const by = successor ? ` by ${successor.id}: ${oneLine(successor.text, 300)}` : ".";
  return `Since ${now.status}${by}`;
}

function sideOf(entry: Entry | Proposed, role: string): Side {
  return { ...entry, role, pieces: unmarked(entry.text ?? "") };
}

function roleOf({ operation, section, target }: Proposed, others: number): string {
  if (operation === "append") return `Proposed for ${titleOf(section)}`;
  return {
    update: `Proposed for ${target}`,
    remove: `Asks to remove ${target}${others > 0 ? ` and ${others} more` : ""}`,
    done: `Says that ${target} is done`,
  }[operation];
}

function sidesOf(sql: Sql, brief: EscalationBrief): Pick<CaseView, "standing" | "challenger"> {
  const { kind, status, proposal, target, conflicts, removes = [], opened_at } = brief;
  const { replaces = [], successor } = brief;
  const entrySide = (entry: Entry, role: string): Side => {
    const since = status === "open" ? fateOf(sql, entry) : undefined;
    return { ...sideOf(entry, since || status === "closed" ? "Was in the document" : role), since };
  };
  const entries = [...(target ? [target] : []), ...conflicts.filter(({ id }) => id !== target?.id)];
  const standing = [
    ...entries.map((entry) => entrySide(entry, "In the document")),
    ...replaces.map((entry) => entrySide(entry, "Would be replaced")),
    ...removes.map((entry) => entrySide(entry, "Would be removed")),
  ];
  const challenger =
    kind === "dispute"
      ? standing.pop()
      : successor
        ? entrySide(successor, `Would replace ${target?.id}`)
        : proposal && {
            ...sideOf(proposal, roleOf(proposal, removes.length)),
            updated_at: opened_at,
          };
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

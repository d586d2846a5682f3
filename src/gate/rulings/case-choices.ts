/**
 * The rulings that an escalation takes, each with the key that gives it on the page and in the
 * terminal.
 */

import type { EscalationBrief } from "./escalation-brief.ts";
import type { Ruling } from "./ruling.ts";

export interface RulingChoice {
  key: string;
  does: string;
  answer: Pick<Ruling, "accept" | "reject" | "supersede" | "coexist">;
}

export interface Choices {
  choices: RulingChoice[];
  /** The ways to accept other words than those proposed. */
  amendments: RulingChoice[];
}

export function choicesOf(brief: EscalationBrief): Choices {
  return brief.ruling
    ? { choices: [], amendments: [] }
    : { choices: rulingsOf(brief), amendments: amendmentsOf(brief) };
}

function named(ids: readonly string[]): string {
  return ids.length > 3 ? `${ids.length} entries` : ids.join(", ");
}

function isRemoval({ proposal }: EscalationBrief): boolean {
  return proposal?.operation === "remove" || proposal?.operation === "done";
}

function rulingsOf(brief: EscalationBrief): RulingChoice[] {
  const { kind, conflicts, commands } = brief;
  const ids = conflicts.map(({ id }) => id);
  if (kind === "dispute") {
    const keeps = ids.map((winner, index): RulingChoice => {
      const supersede = ids.filter((id) => id !== winner);
      return {
        key: String(index + 1),
        does: `Keep ${winner}, drop ${named(supersede)}`,
        answer: { supersede },
      };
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
    {
      key: "a",
      does: `Accept, superseding ${named(ids)}`,
      answer: { accept: true, supersede: ids },
    },
    {
      key: "b",
      does: ids.length > 1 ? "Let all stand" : "Let both stand",
      answer: { accept: true, coexist: true },
    },
  ];
}

function amendmentsOf(brief: EscalationBrief): RulingChoice[] {
  if (!brief.proposal || isRemoval(brief)) return [];
  const ids = brief.conflicts.map(({ id }) => id);
  if (ids.length === 0) return [{ key: "a", does: "Accept these words", answer: {} }];
  return [
    { key: "a", does: `Accept, superseding ${named(ids)}`, answer: { supersede: ids } },
    { key: "b", does: `Accept beside ${named(ids)}`, answer: { coexist: true } },
  ];
}

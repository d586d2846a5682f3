/**
 * The rulings that an escalation can still take, each with the key that gives it on the page and in
 * the terminal, and with what it would do.
 */
import { isTextSection, titleOf } from "../../document/sections.ts";
import { type ChoiceResult, changesNothing } from "./case-result.ts";
import { type EscalationBrief, entriesOf, isLeaving } from "./escalation-brief.ts";
import type { RulingAnswer } from "./rehearsal.ts";
import type { Ruling } from "./ruling.ts";

export interface RulingChoice {
  key: string;
  does: string;
  answer: Pick<Ruling, "accept" | "reject" | "supersede" | "coexist">;
  result: ChoiceResult;
}

export interface Choices {
  choices: RulingChoice[];
  /** The ways to accept other words than those proposed. `YOUR_WORDS` stands for them. */
  amendments: RulingChoice[];
}

type Candidate = Omit<RulingChoice, "result">;

export const YOUR_WORDS = "[your words]";

/** Each has a digit for its key. */
const MOST_SINGLED_OUT = 9;

/** `brief` has its entries as they are now. `tryOut` gives nothing for what cannot be done. */
export function choicesOf(
  brief: EscalationBrief,
  tryOut: (answer: RulingAnswer) => ChoiceResult | undefined,
): Choices {
  const ids = brief.conflicts.filter(({ status }) => status === "active").map(({ id }) => id);
  // A notice that removes nothing acts outside the document, as when it retries a task.
  const actsOutside = brief.kind === "notice" && !brief.removes?.length;
  const possible = (candidates: Candidate[], amend?: Ruling["amend"]): RulingChoice[] =>
    candidates.flatMap((candidate) => {
      const result = tryOut({ ...candidate.answer, amend });
      const isIdle = result && candidate.answer.accept && !actsOutside && changesNothing(result);
      return result && !isIdle ? { ...candidate, result } : [];
    });
  const choices = possible(brief.kind === "dispute" ? sidesToTake(ids) : rulingsOf(brief, ids));
  const [only] = choices;
  if (only && choices.length === 1) only.does = "Close the case, changing nothing";
  return { choices, amendments: possible(amendmentsOf(brief, ids), { text: YOUR_WORDS }) };
}

/** Why a case offers less than it did, if it does. */
export function whatIsLeft(brief: EscalationBrief, { choices }: Choices): string | undefined {
  const gone = entriesOf(brief).flatMap(({ id, status }) => (status === "active" ? [] : id));
  const said = [
    gone.length > 0 && `${named(gone)} ${gone.length > 1 ? "are" : "is"} no longer live.`,
    choices.length === 1 && "No ruling on it as it stands would change the document.",
  ];
  return said.filter(Boolean).join(" ") || undefined;
}

function named(ids: readonly string[]): string {
  return ids.length > 3 ? `${ids.length} entries` : ids.join(", ");
}

function sidesToTake(ids: string[]): Candidate[] {
  const both = { key: "b", does: "Let both stand", answer: { coexist: true } };
  if (ids.length < 2) return [{ ...both, key: "k" }];
  const keeps = ids.map((winner, index): Candidate => {
    const supersede = ids.filter((id) => id !== winner);
    return {
      key: String(index + 1),
      does: `Keep ${winner}, drop ${named(supersede)}`,
      answer: { supersede },
    };
  });
  return [...keeps, both];
}

/** The text that the proposal's lines would be added to, if that is what it asks. */
export function extendedText({ proposal }: EscalationBrief): string | undefined {
  return proposal?.operation === "append" && isTextSection(proposal.section)
    ? `the ${titleOf(proposal.section).toLowerCase()}`
    : undefined;
}

function singledOut(ids: string[], answer: Candidate["answer"]): Candidate[] {
  return (ids.length > 1 ? ids.slice(0, MOST_SINGLED_OUT) : []).map((id, index) => ({
    key: String(index + 1),
    does: `Accept, superseding only ${id}`,
    answer: { ...answer, supersede: [id], coexist: true },
  }));
}

function rulingsOf(brief: EscalationBrief, ids: string[]): Candidate[] {
  const { kind, commands } = brief;
  if (kind === "notice" || ids.length === 0 || isLeaving(brief.proposal)) {
    const [keep = "", accept = "Accept it"] = commands.map(({ does }) => does);
    const coexist = kind === "proposal" && ids.length > 0;
    const text = extendedText(brief);
    return [
      { key: "k", does: keep, answer: { reject: true } },
      { key: "a", does: text ? `Add it to ${text}` : accept, answer: { accept: true, coexist } },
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
    ...singledOut(ids, { accept: true }),
  ];
}

function amendmentsOf(brief: EscalationBrief, ids: string[]): Candidate[] {
  if (!brief.proposal || isLeaving(brief.proposal)) return [];
  if (ids.length === 0) {
    const text = extendedText(brief);
    const does = text ? `Add these words to ${text}` : "Accept these words";
    return [{ key: "a", does, answer: {} }];
  }
  return [
    { key: "a", does: `Accept, superseding ${named(ids)}`, answer: { supersede: ids } },
    { key: "b", does: `Accept beside ${named(ids)}`, answer: { coexist: true } },
    ...singledOut(ids, {}),
  ];
}

/**
 * What Jev is asked. The state holds only the goal and the change; whatever a question compares it
 * with stands inside that question, because a long state blurs the answers. The cautious option
 * comes first, as Jev leans that way.
 */
import type { Question } from "@typesafe-ai/sdk";
import type { Section } from "../../document/sections.ts";
import { truncate } from "../../text/text.ts";
import type { Candidate, Case, Statement } from "../judge.ts";

export type Questions = Record<string, Question>;

/**
 * Context is cut to this length. The statement and the entries that it is checked against are
 * always sent whole.
 */
const CONTEXT_CHARACTERS = 1200;
const NEIGHBOURS = 5;

export const UPDATE_KINDS = {
  new_info:
    "It adds or tidies something about this project: a decision, finding, question, task, " +
    "note or progress.",
  supersedes: "It replaces or retires something that was recorded about this project earlier.",
  correction: "It corrects a mistake in something that was recorded about this project.",
  unrelated: "It has nothing to do with this project or the work on it.",
};

export const SECTION_MEANINGS: Record<Section, string> = {
  notes: "Background or advice that fits nowhere else.",
  decisions: "A choice that has been made, or a rule to follow.",
  evidence_log: "A fact that was observed, measured or verified.",
  dead_ends: "An approach that was tried and ruled out.",
  open_questions: "A question that has no answer yet.",
  next_actions: "Work that is still to be done.",
  blockers: "Something that stops the work.",
  completed: "Work that is finished.",
  current_state: "A summary of where the work stands now.",
  goal: "What the whole project is meant to achieve.",
};

export const RISK_LEVELS = [
  "Compatible: it stands beside the existing entries without confusing a reader, " +
    "or there are none.",
  "Overlapping: it gives a somewhat different account of the same point as an existing entry.",
  "Contradictory: it and an existing entry cannot both be true.",
] as const;

export const RESOLUTIONS = {
  needs_human: "It is a real choice between alternatives, which a person should make.",
  keep_existing: "The existing entries already cover it, or are more accurate.",
  accept_proposed:
    "The change is more accurate or more complete, and nothing is lost by taking it.",
};

const OPERATIONS: Record<Case["operation"], string> = {
  append: "add this text",
  update: "put this text in place of an earlier one",
  remove: "remove this text, which is no longer needed",
  done: "mark this item as finished",
};

function spell({ text, key, value, scope }: Statement): string {
  return [text, key && value && `(${key} = ${value})`, scope && `(applies to: ${scope})`]
    .filter(Boolean)
    .join(" ");
}

export function stateOf({
  goal,
  operation,
  statement,
}: Case): Record<string, string | Record<string, string>> {
  return {
    goal: truncate(goal, CONTEXT_CHARACTERS),
    proposed_change: {
      action: OPERATIONS[operation],
      section: statement.section,
      text: spell(statement),
    },
  };
}

export function conflictId({ id }: Candidate): string {
  return `conflict_${id}`;
}

export function conflictQuestion({ statement }: Case, candidate: Candidate): Question {
  const revives = candidate.section === "dead_ends" && statement.section !== "dead_ends";
  const ask = revives
    ? "Does `proposed_change.text` choose or plan the approach that this dead end rules out?"
    : "Does `proposed_change.text` contradict this entry?";
  const yes = revives
    ? "It takes up the approach that was ruled out."
    : "The two cannot both hold at the same time.";
  return {
    type: "noul",
    instructions: `${ask}\n${candidate.section}: ${JSON.stringify(spell(candidate))}`,
    criteria: {
      true: yes,
      false:
        "It adds detail, restates it, reports later progress, or has another subject or scope.",
    },
  };
}

export function kindQuestion({ replaces }: Case): Question {
  const earlier = replaces
    ? `\nThe earlier text: ${JSON.stringify(truncate(replaces, CONTEXT_CHARACTERS))}`
    : "";
  const instructions =
    "A team keeps shared notes about its work toward `goal`. " +
    "What kind of update is `proposed_change`?";
  return { type: "choice", instructions: instructions + earlier, criteria: UPDATE_KINDS };
}

export function questionsFor(judgeCase: Case): Questions {
  // A proposal that is still undecided may never go live, so it must not raise the risk.
  const live = judgeCase.candidates.filter(({ id }) => !id.startsWith("P-")).slice(0, NEIGHBOURS);
  const quoted = live
    .map((entry) => `\n- ${JSON.stringify(truncate(spell(entry), CONTEXT_CHARACTERS))}`)
    .join("");
  const existing = `\nExisting entries:${quoted || " none."}`;
  const changes = judgeCase.changedSince.map((change) => `\n- ${change}`).join("");
  const overlap = "If `proposed_change` overlaps the existing entries, what should happen?";
  const stale =
    "Does `proposed_change` still apply after these changes, " +
    `which its author had not seen?${changes}`;
  return {
    update_kind: kindQuestion(judgeCase),
    target_section: {
      type: "choice",
      instructions: "Which section of the notes does `proposed_change.text` belong in?",
      criteria: SECTION_MEANINGS,
    },
    merge_risk: {
      type: "score",
      instructions: `How does \`proposed_change\` sit with the existing entries?${existing}`,
      criteria: RISK_LEVELS,
    },
    resolution: {
      type: "choice",
      instructions: `${overlap}${existing}`,
      criteria: RESOLUTIONS,
    },
    ...(changes && { still_applies: { type: "noul", instructions: stale } }),
    ...conflictQuestions(judgeCase, judgeCase.candidates),
  };
}

export function conflictQuestions(judgeCase: Case, candidates: readonly Candidate[]): Questions {
  return Object.fromEntries(
    candidates.map((candidate) => [conflictId(candidate), conflictQuestion(judgeCase, candidate)]),
  );
}

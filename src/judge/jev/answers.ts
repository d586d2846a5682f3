/**
 * Reading Jev's answers, which the SDK does not check. Confidence is computed from the
 * probabilities, because compatible servers each mean something else by theirs.
 */
import * as z from "zod/mini";
import type { Answers, Case, Choice, Score } from "../judge.ts";
import {
  conflictId,
  RESOLUTIONS,
  RISK_LEVELS,
  SECTION_MEANINGS,
  UPDATE_KINDS,
} from "./questions.ts";

export type RawAnswers = Record<string, unknown>;

const probability = z.number().check(z.gte(0), z.lte(1));
const probabilities = z.record(z.string(), probability);
const noulAnswer = z.object({ type: z.literal("noul"), noul: probability });
const choiceAnswer = z.object({ type: z.literal("choice"), choice: z.string(), probabilities });
const scoreAnswer = z.object({ type: z.literal("score"), score: z.number(), probabilities });

/** Figures come rounded to two decimals, so their sum may be off by a little. */
const ROUNDING = 0.06;

function malformed(id: string): Error {
  return new Error(`Jev's answer to ${id} is missing or malformed.`);
}

function read<Answer>(schema: z.ZodMiniType<Answer>, answers: RawAnswers, id: string): Answer {
  const result = schema.safeParse(answers[id]);
  if (!result.success) throw malformed(id);
  return result.data;
}

/** The probabilities in the order of `labels`, scaled to sum to one. */
function distribution(
  given: Record<string, number>,
  labels: readonly string[],
  id: string,
): number[] {
  const values = labels.map((label) => given[label] ?? 0);
  const total = values.reduce((sum, value) => sum + value, 0);
  if (Math.abs(total - 1) > ROUNDING) throw malformed(id);
  return values.map((value) => value / total);
}

function rounded(value: number): number {
  return Math.round(value * 1000) / 1000;
}

function readChoice<Label extends string>(
  answers: RawAnswers,
  id: string,
  options: Record<Label, string>,
): Choice<Label> {
  const answer = read(choiceAnswer, answers, id);
  const labels = Object.keys(options) as Label[];
  const spread = distribution(answer.probabilities, labels, id);
  const [top, even] = [Math.max(...spread), 1 / labels.length];
  const chosen = spread[labels.indexOf(answer.choice as Label)];
  if (chosen === undefined || top - chosen > ROUNDING) throw malformed(id);
  return {
    choice: answer.choice as Label,
    confidence: rounded((top - even) / (1 - even)),
    probabilities: Object.fromEntries(
      labels.map((label) => [label, answer.probabilities[label] ?? 0]),
    ) as Record<Label, number>,
  };
}

function readScore(answers: RawAnswers, id: string, levels: number): Score {
  const answer = read(scoreAnswer, answers, id);
  const spread = distribution(
    answer.probabilities,
    Array.from({ length: levels }, (_, level) => String(level)),
    id,
  );
  const expected = (measure: (level: number) => number): number =>
    spread.reduce((sum, p, level) => sum + p * measure(level), 0);
  const likeliest = spread.indexOf(Math.max(...spread));
  const widest =
    spread.reduce((sum, _, level) => sum + Math.abs(level - (levels - 1) / 2), 0) / levels;
  if (answer.score < 0 || answer.score > levels - 1) throw malformed(id);
  return {
    score: rounded(expected((level) => level)),
    confidence: rounded(Math.max(0, 1 - expected((level) => Math.abs(level - likeliest)) / widest)),
    probabilities: spread.map(rounded),
  };
}

export function readAnswers(judgeCase: Case, answers: RawAnswers): Answers {
  const noul = (id: string): number => read(noulAnswer, answers, id).noul;
  return {
    conflicts: Object.fromEntries(
      judgeCase.candidates.map((one) => [one.id, { probability: noul(conflictId(one)) }]),
    ),
    update_kind: readChoice(answers, "update_kind", UPDATE_KINDS),
    target_section: readChoice(answers, "target_section", SECTION_MEANINGS),
    merge_risk: readScore(answers, "merge_risk", RISK_LEVELS.length),
    resolution: readChoice(answers, "resolution", RESOLUTIONS),
    still_applies: judgeCase.changedSince.length > 0 ? noul("still_applies") : undefined,
  };
}

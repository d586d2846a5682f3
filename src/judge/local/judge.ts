/**
 * The judge that needs no key or network. It finds blunt clashes by rule, and answers no other
 * question.
 */
import { plain } from "../../document/entry.ts";
import { COMPARED_SECTIONS, type Section } from "../../document/sections.ts";
import type { Answers, Case, ConflictAnswer, InstantJudge, Statement } from "../judge.ts";
import { footing, noteOf, type ParsedNote } from "./note.ts";
import { type Clause, isSubstantial } from "./reading.ts";
import { differentAmount } from "./rules/amount.ts";
import { revivedDeadEnd } from "./rules/dead-end.ts";
import { denial } from "./rules/denial.ts";
import { otherLiteral } from "./rules/literal.ts";
import { opposite, reversedOrder } from "./rules/opposite.ts";
import { retirement } from "./rules/retirement.ts";
import { otherAnswer, rivalTechnology } from "./rules/rival.ts";
import { type NoteRule, pairsOf, type Rule } from "./rules/rule.ts";
import { areStrangers, sideOf } from "./subject.ts";

const RULES: readonly Rule[] = [
  denial,
  differentAmount,
  opposite,
  reversedOrder,
  rivalTechnology,
  otherAnswer,
];
const NOTE_RULES: readonly NoteRule[] = [otherLiteral, retirement];
const PLANS: readonly Section[] = ["decisions", "next_actions"];
const CLAIMS: readonly Section[] = COMPARED_SECTIONS.filter((section) => section !== "dead_ends");

/**
 * Reading is most of the cost. Past the nearest few candidates, only one that shares words as
 * written is read.
 */
const ALWAYS_READ = 3;
const PAIRS_WEIGHED = 24;
const NO_CLASH: ConflictAnswer = { probability: 0 };

/** A batch or a server meets the same entries again and again. */
const READINGS_KEPT = 2000;
const readings = new Map<string, ParsedNote>();

function readOnce(text: string): ParsedNote {
  if (readings.size >= READINGS_KEPT) readings.clear();
  const reading = readings.get(text) ?? noteOf(text);
  readings.set(text, reading);
  return reading;
}

export function createLocalJudge(): InstantJudge {
  return {
    name: "local",
    instant: true,
    weigh({ statement, candidates }: Case): Answers {
      const answer = (candidate: Statement, rank: number): ConflictAnswer => {
        const rules = rulesFor(statement, candidate);
        if (
          !rules ||
          (rank >= ALWAYS_READ && !sharesWords(readOnce(statement.text), candidate.text))
        )
          return NO_CLASH;
        return likeliest(rules(readOnce(statement.text), readOnce(candidate.text)));
      };
      return {
        conflicts: Object.fromEntries(candidates.map((one, rank) => [one.id, answer(one, rank)])),
      };
    },
  };
}

type Comparison = (ours: ParsedNote, theirs: ParsedNote) => ConflictAnswer[];

/** Progress notes and questions settle nothing, so no rule runs on them. */
function rulesFor(ours: Statement, theirs: Statement): Comparison | undefined {
  if (ours.scope && theirs.scope && plain(ours.scope) !== plain(theirs.scope)) return undefined;
  if (PLANS.includes(ours.section) && theirs.section === "dead_ends")
    return (plan, deadEnd) => revivedDeadEnd(plan.clauses, deadEnd.clauses);
  if (ours.section === "dead_ends" && theirs.section === "decisions")
    return (deadEnd, plan) => revivedDeadEnd(plan.clauses, deadEnd.clauses);
  const sections = [ours.section, theirs.section];
  // What a dead end tried is no choice of its own, but a finding may deny its outcome.
  if (sections.includes("dead_ends") && sections.includes("evidence_log"))
    return applying([denial]);
  const areClaims = sections.every((section) => CLAIMS.includes(section));
  return areClaims ? applying(RULES, NOTE_RULES) : undefined;
}

/**
 * A glance at a text that has not been read: whether it has the beginnings of most words of some
 * clause.
 */
function sharesWords(ours: ParsedNote, text: string): boolean {
  const theirs = text.toLowerCase();
  return ours.clauses.some(({ items }) => {
    const words = items.filter((item) => isSubstantial(item) && !item.roles && !item.quantity);
    const found = words.filter(({ text }) => theirs.includes(text.slice(0, 5).toLowerCase()));
    return found.length > 0 && found.length >= Math.min(0.6 * words.length, 3);
  });
}

function applying(rules: readonly Rule[], noteRules: readonly NoteRule[] = []): Comparison {
  return (ours, theirs) => [
    ...nearestPairs(ours.clauses, theirs.clauses).flatMap(([our, their]) => {
      const [one, other] = [sideOf(our, their), sideOf(their, our)];
      const found = areStrangers(one, other) ? [] : rules.flatMap((rule) => rule(one, other));
      return found.map(({ probability, why }) => ({
        probability: probability * footing(ours, theirs, [one, other]),
        why,
      }));
    }),
    ...noteRules.flatMap((rule) => rule(ours.clauses, theirs.clauses)),
  ];
}

/** The pairs of claims that have most in common. A pair with nothing in common cannot clash. */
function nearestPairs(ours: readonly Clause[], theirs: readonly Clause[]): [Clause, Clause][] {
  const claims = (clauses: readonly Clause[]): Clause[] => clauses.filter(({ aside }) => !aside);
  const scored = pairsOf(claims(ours), claims(theirs)).map((pair) => ({
    pair,
    shared: overlapOf(...pair),
  }));
  return scored
    .filter(({ shared }) => shared > 0)
    .sort((one, other) => other.shared - one.shared)
    .slice(0, PAIRS_WEIGHED)
    .map(({ pair }) => pair);
}

function overlapOf(one: Clause, other: Clause): number {
  let shared = 0;
  for (const topic of one.topics) if (other.topics.has(topic)) shared++;
  return shared && shared / (one.topics.size + other.topics.size);
}

function likeliest(found: readonly ConflictAnswer[]): ConflictAnswer {
  const best = found.reduce(
    (one, other) => (other.probability > one.probability ? other : one),
    NO_CLASH,
  );
  return { ...best, probability: Math.round(best.probability * 100) / 100 };
}

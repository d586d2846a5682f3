/** The judge that needs no key or network. It finds blunt clashes by rule, and answers no other question. */
import { plain } from "../../document/entry.ts";
import { COMPARED_SECTIONS, type Section } from "../../document/sections.ts";
import type { Case, ConflictAnswer, InstantJudge, Statement } from "../judge.ts";
import { type Clause, read } from "./reading.ts";
import { differentAmount } from "./rules/amount.ts";
import { revivedDeadEnd } from "./rules/dead-end.ts";
import { denial } from "./rules/denial.ts";
import { opposite, reversedOrder } from "./rules/opposite.ts";
import { otherAnswer, rivalTechnology } from "./rules/rival.ts";
import { pairsOf, type Rule } from "./rules/rule.ts";
import { sideOf } from "./subject.ts";

const RULES: readonly Rule[] = [denial, differentAmount, opposite, reversedOrder, rivalTechnology, otherAnswer];
const PLANS: readonly Section[] = ["decisions", "next_actions"];
const CLAIMS: readonly Section[] = COMPARED_SECTIONS.filter((section) => section !== "dead_ends");

const PAIRS_WEIGHED = 24;

/** A batch meets the same entries again and again. */
const READINGS_KEPT = 2000;

type Reader = (text: string) => Clause[];

export function createLocalJudge(): InstantJudge {
  const readings = new Map<string, Clause[]>();
  const readOnce: Reader = (text) => {
    if (readings.size >= READINGS_KEPT) readings.clear();
    const reading = readings.get(text) ?? read(text);
    readings.set(text, reading);
    return reading;
  };
  return {
    name: "local",
    instant: true,
    weigh: ({ statement, candidates }: Case) => ({
      conflicts: Object.fromEntries(
        candidates.map((candidate) => [candidate.id, likeliest(clashes(statement, candidate, readOnce))]),
      ),
    }),
  };
}

/** Progress notes and questions settle nothing, so no rule runs on them. */
function clashes(ours: Statement, theirs: Statement, read: Reader): ConflictAnswer[] {
  if (ours.scope && theirs.scope && plain(ours.scope) !== plain(theirs.scope)) return [];
  if (PLANS.includes(ours.section) && theirs.section === "dead_ends")
    return revivedDeadEnd(read(ours.text), read(theirs.text));
  if (ours.section === "dead_ends" && theirs.section === "decisions")
    return revivedDeadEnd(read(theirs.text), read(ours.text));
  const sections = [ours.section, theirs.section];
  // What a dead end tried is no choice of its own, but a finding may deny its outcome.
  const isOutcome = sections.includes("dead_ends") && sections.includes("evidence_log");
  if (!isOutcome && !sections.every((section) => CLAIMS.includes(section))) return [];
  return applyRules(isOutcome ? [denial] : RULES, read(ours.text), read(theirs.text));
}

function applyRules(rules: readonly Rule[], ours: readonly Clause[], theirs: readonly Clause[]): ConflictAnswer[] {
  return nearestPairs(ours, theirs).flatMap(([our, their]) => {
    const [one, other] = [sideOf(our, their), sideOf(their, our)];
    return rules.flatMap((rule) => rule(one, other));
  });
}

/** The pairs of claims that have most in common. A pair with nothing in common cannot clash. */
function nearestPairs(ours: readonly Clause[], theirs: readonly Clause[]): [Clause, Clause][] {
  const claims = (clauses: readonly Clause[]): Clause[] => clauses.filter(({ aside }) => !aside);
  const scored = pairsOf(claims(ours), claims(theirs)).map((pair) => ({ pair, shared: overlapOf(...pair) }));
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
  const best = found.reduce((one, other) => (other.probability > one.probability ? other : one), { probability: 0 });
  return { ...best, probability: Math.round(best.probability * 100) / 100 };
}

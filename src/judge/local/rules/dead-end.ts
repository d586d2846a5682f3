/** A plan takes up an approach that a dead end has ruled out. */
import type { ConflictAnswer } from "../../judge.ts";
import { type Clause, type ClauseItem, isSubstantial, type Unit } from "../reading.ts";
import { isSame, likeness, sideOf, weightOf } from "../subject.ts";
import { anyOf } from "../vocabulary.ts";
import { quote } from "./rule.ts";

/** The words with which a dead end turns from the approach to what went wrong. */
const isOutcome = anyOf(
  ": not no fail break broke broken crash hang deadlock lose lost leak corrupt cause " +
    "ruled_out drop reject rollback useless worsen timeout is",
);
const givesUse = anyOf("for as with");
const isLeaving = anyOf("fix remove delete drop rollback document explain investigate report");

export function revivedDeadEnd(
  plan: readonly Clause[],
  deadEnd: readonly Clause[],
): Required<ConflictAnswer>[] {
  const approach = approachOf(deadEnd);
  if (!approach) return [];
  const tried = approach.items.filter(isSubstantial);
  return plan
    .filter(
      ({ aside, negative, items }) =>
        !aside && !negative && !(isLeaving(items[0]) && !approach.items.some(isLeaving)),
    )
    .map((clause) => {
      const affirmed = clause.items.filter(({ denied }) => !denied);
      const isTaken = (item: ClauseItem): boolean => affirmed.some((ours) => isSame(item, ours));
      // The same aim by other means is the way out of a dead end, so the means must be there.
      const hasMeans = tried
        .filter((item, at) => at === 0 || item.roles || item.quantity)
        .every(isTaken);
      const taken = weightOf(tried.filter(isTaken)) / weightOf(tried);
      const ours = { ...clause, items: affirmed, context: affirmed };
      const credit = tried.some(({ kind }) => kind === "technology" || kind === "path") ? 0.5 : 0;
      const same = likeness(sideOf(ours, approach), sideOf(approach, ours), { credit });
      return {
        probability: hasMeans ? 0.95 * Math.sqrt(taken) * same : 0,
        why: `${quote(tried)} was ruled out`,
      };
    });
}

/** The first clause that names something, without its outcome. "Do not use X" names X after it. */
function approachOf(deadEnd: readonly Clause[]): Clause | undefined {
  for (const clause of deadEnd.filter(({ aside }) => !aside)) {
    const tried = new Set(withoutOutcome(clause.units).map(({ term }) => term));
    const items = clause.items.filter(
      ({ term, denied }) => tried.has(term) && (clause.negative || !denied),
    );
    if (items.some(isSubstantial)) return { ...clause, items, context: items };
  }
  return undefined;
}

/** "Redis loses jobs as a queue" leaves "Redis as a queue". */
function withoutOutcome(units: readonly Unit[]): readonly Unit[] {
  const start = units.findIndex(
    (unit) => !isOutcome(unit) && !/^(?:function|light|mark)$/.test(unit.kind),
  );
  if (start < 0) return [];
  const end = units.findIndex(
    (unit, at) => at > start && isOutcome(unit) && unit.plain !== "timeout",
  );
  if (end < 0) return units.slice(start);
  const resumes = units.findIndex((unit, at) => at > end && givesUse(unit));
  return [...units.slice(start, end), ...(resumes < 0 ? [] : units.slice(resumes))];
}

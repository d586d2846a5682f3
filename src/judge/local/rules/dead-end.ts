/** A plan takes up an approach that a dead end has ruled out. */
import type { ConflictAnswer } from "../../judge.ts";
import { type Clause, type Item, isSubstantial } from "../reading.ts";
import { isSame, likeness, sideOf, weightOf } from "../subject.ts";
import { anyOf } from "../vocabulary.ts";
import { quote } from "./rule.ts";

/** The words with which a dead end turns from the approach to what went wrong. */
const isOutcome = anyOf(
  "not no fail break broke broken crash hang deadlock lose lost leak corrupt cause ruled_out drop reject rollback useless worsen timeout is",
);
const isLeaving = anyOf("remove delete drop rollback document explain investigate report");

export function revivedDeadEnd(plan: readonly Clause[], deadEnd: readonly Clause[]): Required<ConflictAnswer>[] {
  const approach = approachOf(deadEnd);
  if (!approach) return [];
  const tried = approach.items.filter(isSubstantial);
  return plan
    .filter(
      ({ aside, negative, items }) => !aside && !negative && !(isLeaving(items[0]) && !approach.items.some(isLeaving)),
    )
    .map((clause) => {
      const affirmed = clause.items.filter(({ denied }) => !denied);
      const isTaken = (item: Item): boolean => affirmed.some((ours) => isSame(item, ours));
      // The same aim by other means is the way out of a dead end, so the means must be there.
      const hasMeans = tried.filter((item, at) => at === 0 || item.roles || item.quantity).every(isTaken);
      const taken = weightOf(tried.filter(isTaken)) / weightOf(tried);
      const ours = { ...clause, items: affirmed, context: affirmed };
      const same = likeness(sideOf(ours, approach), sideOf(approach, ours));
      return { probability: hasMeans ? 0.95 * Math.sqrt(taken) * same : 0, why: `${quote(tried)} was ruled out` };
    });
}

/** The first clause that names something, up to its outcome. "Do not use X" names X after it. */
function approachOf(deadEnd: readonly Clause[]): Clause | undefined {
  for (const clause of deadEnd) {
    const end = clause.units.findIndex(
      (unit, at) =>
        isOutcome(unit) &&
        clause.units.slice(0, at).some(({ kind }) => /content|technology|dense/.test(kind)) &&
        (unit.term !== "timeout" || unit.plain !== "timeout"),
    );
    const before = new Set(clause.units.slice(0, end < 0 ? undefined : end).map(({ term }) => term));
    const where = (item: Item): boolean => item.under === "for" || item.under === "as";
    const items = clause.items.filter(
      (item) =>
        (before.has(item.term) || where(item)) &&
        (clause.negative || !item.denied) &&
        !(isOutcome(item) && item === clause.items[0]),
    );
    if (!clause.aside && items.some(isSubstantial)) return { ...clause, items, context: items };
  }
  return undefined;
}

/** The same thing is given two amounts, versions or dates. */
import type { Quantity } from "../dates.ts";
import { agree, areComparable, LABEL } from "../quantities.ts";
import { type Clause, type ClauseItem, isSubstantial } from "../reading.ts";
import { type ClauseSide, likeness } from "../subject.ts";
import { anyOf } from "../vocabulary.ts";
import { against, pairsOf, type Rule } from "./rule.ts";

/** A quantity, with the side that gives it. */
type Amount = ClauseItem & { quantity: Quantity; item: ClauseItem; side: ClauseSide };

const ROUGHLY = 0.2;

const isProgress = anyOf("another so_far down_to finish went_on pass reach remaining tag submit");
const isOneOfSeveral = anyOf("support test work compatible also add");
const isFixing = anyOf("require pin minimum limit only default use target");
const isComparing = anyOf("above under than between");
const isLimit = anyOf("limit");
const isMinimum = anyOf("minimum");
const isBinding = anyOf("limit minimum require");
const isPeriodic = anyOf("every per interval once");
const isLasting = anyOf("keep retain expire timeout take wait last");
const namesDimension = anyOf("date day interval schedule rate percentage ratio");

export const differentAmount: Rule = (ours, theirs) => {
  if (ours.clause.negative !== theirs.clause.negative) return [];
  return pairsOf(amountsOf(ours), amountsOf(theirs))
    .filter(([our, their]) => disagree(our, their) && !measureDifferentThings(our, their))
    .map(([our, their]) => {
      const except = [our.item, their.item, ...[...ours.own, ...theirs.own].filter(namesDimension)];
      // Two durations or two sizes have that much in common, if they have a subject in common at
      // all.
      const credit =
        our.quantity.dimension !== "number" && ours.shared.some(isSubstantial) ? 0.5 : 0;
      return against(our, their, 0.95 * likeness(ours, theirs, { except, credit }));
    });
};

function amountsOf(side: ClauseSide): Amount[] {
  const amounts = side.own.flatMap((item) =>
    item.quantity && item.quantity.dimension !== LABEL && !item.denied
      ? { ...item, quantity: item.quantity, item, side }
      : [],
  );
  return amounts.filter((amount) => !reportsProgress(amount) && !namesCase(amount));
}

/**
 * "12 of the 30", "another 9", "rose to 62%", "Ported 6 screens": tomorrow's figure will differ,
 * and rightly.
 */
function reportsProgress({ quantity, before, side: { clause } }: Amount): boolean {
  const { items, units } = clause;
  const isTally = items.some(
    (item, at) =>
      item.quantity &&
      item.after?.term === "of" &&
      items[at + 1]?.quantity?.dimension === item.quantity.dimension,
  );
  const countsDeeds =
    quantity.dimension === "number" && before === units[0] && /ed$/.test(before?.plain ?? "");
  return (
    isTally ||
    countsDeeds ||
    units.some((unit) => isProgress(unit) || /^(?:rose|fell|grew|climbed)$/.test(unit.plain))
  );
}

/**
 * The version in "Node 20 passes" or "supports Node 20" picks out one of several, unless it is the
 * one required.
 */
function namesCase({ quantity, item, side: { clause } }: Amount): boolean {
  if (quantity.dimension !== "version" || clause.units.some(isFixing)) return false;
  return (
    clause.units.some(isOneOfSeveral) ||
    (clause.items.indexOf(item) <= 1 && clause.items.at(-1) !== item)
  );
}

function disagree(our: Amount, their: Amount): boolean {
  if (
    !areComparable(our.quantity, their.quantity) ||
    isComparing(our.before) !== isComparing(their.before)
  )
    return false;
  const isRough = our.before?.term === "about" || their.before?.term === "about";
  return (
    !agree(our.quantity, their.quantity, isRough ? ROUGHLY : 0) &&
    !fitsWithin(our, their) &&
    !fitsWithin(their, our)
  );
}

/** 180 KB keeps to a limit of 200 KB. */
function fitsWithin({ quantity, side }: Amount, bound: Amount): boolean {
  if (side.clause.items.some(isBinding)) return false;
  const difference =
    quantity.parts.map((part, at) => (part ?? 0) - (bound.quantity.parts[at] ?? 0)).find(Boolean) ??
    0;
  return bound.side.clause.items.some(difference < 0 ? isLimit : isMinimum);
}

/** "3 brokers" and "12 partitions"; "daily" and "kept for 14 days"; "80% used" and "20% free". */
function measureDifferentThings(our: Amount, their: Amount): boolean {
  const { dimension, parts } = our.quantity;
  if (dimension === "share")
    return Math.abs((parts[0] ?? 0) + (their.quantity.parts[0] ?? 0) - 1) < 1e-9;
  if (dimension !== "time") return countsOwnNoun(our) && countsOwnNoun(their);
  const [ours, theirs] = [senseOfTime(our), senseOfTime(their)];
  return (
    isRate(our.side) !== isRate(their.side) ||
    (ours !== undefined && theirs !== undefined && ours !== theirs)
  );
}

/** A time says how often, how long before something, or how long. */
function senseOfTime({
  before,
  after,
  text,
  side: { clause },
}: Amount): "period" | "notice" | "span" | undefined {
  if (isPeriodic(before) || /ly$|^(?:every|each|per|每|\/)/i.test(text) || hasInterval(clause))
    return "period";
  if (
    after?.term === "before" &&
    clause.items.some(({ under }, at) => under === "before" && isLasting(clause.items[at]))
  )
    return "notice";
  return before?.term === "for" || clause.units.some(isLasting) ? "span" : undefined;
}

function hasInterval({ items }: Clause): boolean {
  return items.some(isPeriodic);
}

/** "four times an hour" gives its period by division. */
function isRate({ own }: ClauseSide): boolean {
  return own.some(({ text }) => /(?:times|twice|次)$/.test(text) && text !== "一次");
}

function countsOwnNoun({ quantity, item, after, side: { clause, own } }: Amount): boolean {
  const noun = clause.items[clause.items.indexOf(item) + 1];
  return (
    quantity.dimension === "number" &&
    noun !== undefined &&
    noun.term === after?.term &&
    own.includes(noun) &&
    isSubstantial(noun)
  );
}

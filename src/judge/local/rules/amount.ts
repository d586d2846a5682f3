/** The same thing is given two amounts, versions or dates. */
import type { Quantity } from "../dates.ts";
import { agree, areComparable, LABEL } from "../quantities.ts";
import { type Clause, type Item, isSubstantial } from "../reading.ts";
import { likeness, type Side } from "../subject.ts";
import { anyOf } from "../vocabulary.ts";
import { against, pairsOf, type Rule } from "./rule.ts";

type Amount = Item & { quantity: Quantity };

const ROUGHLY = 0.2;
const isProgress = anyOf("another so_far finish went_on pass reach remaining more processed tagged submitted merged");
const isOneOfSeveral = anyOf("support test work compatible also add");
const isFixing = anyOf("require pin minimum limit only default use target");
const isComparing = anyOf("above under than between");
const [isLimit, isMinimum, isRough, isRequired] = ["limit", "minimum", "about", "require"].map(anyOf) as [
  Test,
  Test,
  Test,
  Test,
];

type Test = ReturnType<typeof anyOf>;

export const differentAmount: Rule = (ours, theirs) =>
  (pairsOf(amountsOf(ours), amountsOf(theirs)) as [Amount, Amount][])
    .filter(([our, their]) => areComparable(our.quantity, their.quantity))
    .filter(
      ([our, their]) =>
        !agree(our.quantity, their.quantity, isRough(our.before) || isRough(their.before) ? ROUGHLY : 0),
    )
    .filter(
      ([our, their]) =>
        !fitsWithin(our, ours.clause, their, theirs.clause) && !fitsWithin(their, theirs.clause, our, ours.clause),
    )
    .filter(([our, their]) => isComparing(our.before) === isComparing(their.before))
    .filter(([our, their]) => !measureDifferentThings(our, ours, their, theirs))
    .map(([our, their]) => against(our, their, 0.95 * likeness(ours, theirs, { except: [our, their] })));

function amountsOf({ own, clause }: Side): Item[] {
  if (clause.units.some((unit) => isProgress(unit) && !isComparing(clause.units[clause.units.indexOf(unit) + 1])))
    return [];
  return own.filter(
    (item) => item.quantity && item.quantity.dimension !== LABEL && !item.denied && !namesCase(item, clause),
  );
}

/** The version in "Node 20 passes" or "supports Node 20" picks out one of several, unless it is the one required. */
function namesCase(item: Item, { items, units }: Clause): boolean {
  if (item.quantity?.dimension !== "version" || units.some(isFixing)) return false;
  return units.some(isOneOfSeveral) || (items.indexOf(item) <= 1 && items.at(-1) !== item);
}

/** 180 KB keeps to a limit of 200 KB. */
function fitsWithin(amount: Amount, clause: Clause, bound: Amount, bounding: Clause): boolean {
  if (clause.items.some((item) => isLimit(item) || isMinimum(item) || isRequired(item))) return false;
  const difference =
    amount.quantity.parts.map((part, at) => (part ?? 0) - (bound.quantity.parts[at] ?? 0)).find(Boolean) ?? 0;
  return bounding.items.some(difference < 0 ? isLimit : isMinimum);
}

/** "3 brokers" and "12 partitions"; "every 15 minutes" and "four times an hour". */
function measureDifferentThings(our: Amount, ours: Side, their: Amount, theirs: Side): boolean {
  if (our.quantity.dimension === "time") return isRate(ours) !== isRate(theirs);
  return countsOwnNoun(our, ours) && countsOwnNoun(their, theirs);
}

function isRate({ own }: Side): boolean {
  return own.some(({ text }) => /(?:times|twice|次)$/.test(text));
}

function countsOwnNoun(amount: Amount, { clause, own }: Side): boolean {
  const noun = clause.items[clause.items.indexOf(amount) + 1];
  return (
    amount.quantity.dimension === "number" &&
    noun?.term === amount.after?.term &&
    own.some((item) => item === noun && isSubstantial(item))
  );
}

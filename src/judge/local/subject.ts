/** Whether two clauses are about the same thing, apart from the words in which they clash. */
import opposites from "./lexicons/opposites.json" with { type: "json" };
import { agree, areComparable } from "./quantities.ts";
import { type Clause, type ClauseItem, isSubstantial } from "./reading.ts";
import { anyOf } from "./vocabulary.ts";

/** One clause of a pair, as it stands to the other. */
export interface ClauseSide {
  clause: Clause;
  /** Its items that the other clause, or the clauses around that one, also has; and the rest. */
  shared: ClauseItem[];
  own: ClauseItem[];
}

/**
 * Words that only one side has may be detail. Words that each side has of its own suggest two
 * subjects.
 */
const COST_OF_DETAIL = 0.25;
const AFTER_CONTRAST = 0.45;

/** Groups of words that name one another's alternatives, such as environments. */
const SCOPES = opposites.scopes
  .join("; ")
  .split("; ")
  .map((group) => ` ${group} `);

const isKindOfThing = anyOf("file user project team feature");

export function isSame(one: ClauseItem, other: ClauseItem): boolean {
  if (one.quantity && other.quantity) return agree(one.quantity, other.quantity);
  if (one.kind !== "dense" || other.kind !== "dense") return one.term === other.term;
  // Unknown Chinese words are cut blindly, so the same word may be cut in two ways.
  return (
    [...one.text].some((character) => other.text.includes(character)) &&
    (one.text === other.text ||
      `${other.before?.text}${other.text}${other.after?.text}`.includes(one.text))
  );
}

export function sideOf(clause: Clause, other: Clause): ClauseSide {
  const side: ClauseSide = { clause, shared: [], own: [] };
  for (const item of clause.items) {
    side[other.context.some((theirs) => isSame(item, theirs)) ? "shared" : "own"].push(item);
  }
  return side;
}

/** No rule can hold a pair this far apart, so none is run on it. */
export function areStrangers(one: ClauseSide, other: ClauseSide): boolean {
  const shared = Math.max(weightOf(one.shared), weightOf(other.shared));
  const isTechnical = [one, other].every(({ own }) => own.some(({ roles }) => roles));
  return !isTechnical && shared < Math.min(weightOf(one.own), weightOf(other.own)) - 1;
}

export function weightOf(items: readonly ClauseItem[]): number {
  return items.reduce((total, { weight }) => total + weight, 0);
}

export interface Allowance {
  /** Items that the rule accounts for. They count neither for nor against. */
  except?: readonly ClauseItem[];
  /** Weight of agreement that the rule has found and the words do not show. */
  credit?: number;
}

/** From 0 (nothing in common) to 1 (the same words). */
export function likeness(
  one: ClauseSide,
  other: ClauseSide,
  { except = [], credit = 0 }: Allowance = {},
): number {
  const counted = (items: ClauseItem[]): ClauseItem[] =>
    items.filter((item) => !except.includes(item));
  const [ours, theirs] = [counted(one.own), counted(other.own)];
  const shared = credit + (weightOf(counted(one.shared)) + weightOf(counted(other.shared))) / 2;
  const [fewer, more] = [
    Math.min(weightOf(ours), weightOf(theirs)),
    Math.max(weightOf(ours), weightOf(theirs)),
  ];
  const overlap =
    shared / (shared + fewer + COST_OF_DETAIL * more * (shared < 1.4 ? 1.5 : 1) + 0.15);
  const differ = ours.some((our) =>
    theirs.some((their) => contrast(our, their, one.clause, other.clause)),
  );
  return differ ||
    haveOtherScenes(one.clause, other.clause, except) ||
    isException(one, other) ||
    isException(other, one)
    ? overlap * AFTER_CONTRAST
    : overlap;
}

/** Whether two unshared items mark out different cases. */
function contrast(our: ClauseItem, their: ClauseItem, one: Clause, other: Clause): boolean {
  if (our.quantity && their.quantity) return areComparable(our.quantity, their.quantity);
  if (areScopes(our, their)) return true;
  if (![our, their].every((item) => isSubstantial(item) || isKindOfThing(item))) return false;
  if (qualifySameThing(our, their)) return true;
  return (
    isSubstantial(our) &&
    isSubstantial(their) &&
    (nameDifferentCases(our, their) || (leads(our, one) && leads(their, other)))
  );
}

/** "staging" and "production", "iOS" and "Android". */
function areScopes(our: ClauseItem, their: ClauseItem): boolean {
  return our.forms.some((ours) =>
    SCOPES.some(
      (group) =>
        group.includes(` ${ours} `) && their.forms.some((theirs) => group.includes(` ${theirs} `)),
    ),
  );
}

function haveOtherScenes(one: Clause, other: Clause, except: readonly ClauseItem[]): boolean {
  const sceneOf = ({ opening }: Clause, { context }: Clause): ClauseItem[] =>
    opening.filter(
      (item) => !except.includes(item) && !context.some((theirs) => isSame(item, theirs)),
    );
  const theirs = sceneOf(other, one);
  return sceneOf(one, other).some((our) => theirs.some((their) => areScopes(our, their)));
}

/** "thumbnail worker" and "payout worker". */
function qualifySameThing({ after: ours }: ClauseItem, { after: theirs }: ClauseItem): boolean {
  return (
    ours !== undefined &&
    ours.term === theirs?.term &&
    ours.kind !== "mark" &&
    (ours.kind !== "function" || ours.text === "的")
  );
}

/** "for pretraining" and "for serving". */
function nameDifferentCases(our: ClauseItem, their: ClauseItem): boolean {
  const isCase = ({ under }: ClauseItem): boolean =>
    /^(?:for|in|on|during|if|per)$/.test(under ?? "");
  return (isCase(our) && our.under === their.under) || (our.under === "of" && their.under === "of");
}

export function leads(item: ClauseItem, { items }: Clause): boolean {
  return items.find(isSubstantial) === item;
}

/** "…except in tests" makes room for a note on tests. */
function isException({ shared }: ClauseSide, other: ClauseSide): boolean {
  return (
    shared.some(({ under }) => under === "unless") &&
    !other.clause.units.some(({ term }) => term === "unless")
  );
}

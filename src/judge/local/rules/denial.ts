/** One note denies or forbids what the other says. */
import type { ConflictAnswer } from "../../judge.ts";
import { type Clause, type ClauseItem, isSubstantial } from "../reading.ts";
import { type ClauseSide, isSame, likeness, weightOf } from "../subject.ts";
import { anyOf } from "../vocabulary.ts";
import { quote, type Rule } from "./rule.ts";

const isRequiring = anyOf("require");
const isRefusal = anyOf("reject block ignore drop remove end fail optional hide soft_delete");
const isComparing = anyOf("under above over than before after");
const isTiming = anyOf("before after during");
const isRestricting = anyOf("only");

export const denial: Rule = (ours, theirs) => [...denies(ours, theirs), ...denies(theirs, ours)];

function denies(denier: ClauseSide, affirmer: ClauseSide): Required<ConflictAnswer>[] {
  const denied = denier.clause.items.filter((item) => item.denied);
  const core = denied.filter(isSubstantial);
  const [head] = core;
  if (
    !head ||
    affirmer.clause.negative ||
    affirmer.own.some(isAgainst) ||
    !isAffirmed(head, affirmer)
  )
    return [];
  if (core.some((item) => isDeniedToo(item, affirmer)) || isDoubleNegative(denier.clause))
    return [];
  // What need not be done may still be done.
  if (
    denied.some(isRequiring) &&
    affirmer.clause.units.some(({ term }) => /^(?:can|may|option)$/.test(term))
  )
    return [];
  // "Nothing below version 10" is another way to give a bound.
  if (core.some(({ quantity, before }) => quantity && isComparing(before))) return [];
  if (isRestricting(head.before) || namesSuccessor(denier, affirmer)) return [];
  // A word that the other note lacks narrows the denial: "never log secrets" leaves room for "log
  // errors".
  const narrowing = weightOf(core.filter((item) => denier.own.includes(item)));
  const reach = Math.max(0, 1 - (1.1 * narrowing) / weightOf(core));
  const successors = denier.clause.negative
    ? []
    : denier.own.filter((item) => takesPlaceOf(item, head));
  const probability = 0.95 * reach * likeness(denier, affirmer, { except: successors });
  return [{ probability, why: `${quote(core)} is denied in one and stated in the other` }];
}

function isAffirmed(item: ClauseItem, { clause }: ClauseSide): boolean {
  const mentions = clause.items.filter((theirs) => isSame(item, theirs));
  return mentions.some((theirs) => !saysWhen(theirs, item) && !isFragment(item, theirs));
}

/** "Lint before merging" does not ask for a merge, and "not after a merge" forbids none. */
function saysWhen({ under }: ClauseItem, denied: ClauseItem): boolean {
  if (isTiming(denied.before) && under !== denied.under) return true;
  return under === "if" || ((under === "before" || under === "after") && under !== denied.under);
}

/** The "retry" of `retry_count` is not the verb. */
function isFragment(one: ClauseItem, other: ClauseItem): boolean {
  if (Boolean(one.literal) === Boolean(other.literal)) return false;
  const { kind, literal, text } = one.literal ? one : other;
  return kind !== "technology" && literal !== text;
}

function isDeniedToo(item: ClauseItem, { clause }: ClauseSide): boolean {
  return clause.context.some((theirs) => theirs.denied && isSame(item, theirs));
}

/** "X is rejected" and "X is unsigned" are denials in all but grammar. */
function isAgainst(item: ClauseItem): boolean {
  return (
    !item.denied &&
    item.under !== "if" &&
    (isRefusal(item) || /^(?:non |un.*(?:ed|ble)$)/.test(item.plain))
  );
}

/** "No deploy without approval" asks for approval. */
function isDoubleNegative({ negative, units }: Clause): boolean {
  return negative && units.some(({ term }) => /^(?:without|unless|until)$/.test(term));
}

/** The Y of "switched from X to Y". */
function takesPlaceOf(item: ClauseItem, former: ClauseItem): boolean {
  const areNames = item.kind !== "content" || (item.named && former.named);
  return !item.denied && item.kind === former.kind && areNames;
}

/** A note that names both X and Y is no vote for X against "Y instead of X". */
function namesSuccessor(denier: ClauseSide, affirmer: ClauseSide): boolean {
  if (denier.clause.negative) return false;
  const former = denier.clause.items.find(
    (item) => item.denied && isSubstantial(item),
  ) as ClauseItem;
  return denier.shared.some((item) => takesPlaceOf(item, former) && !isDeniedToo(item, affirmer));
}

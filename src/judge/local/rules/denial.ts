/** One note denies or forbids what the other says. */
import type { ConflictAnswer } from "../../judge.ts";
import { type Item, isSubstantial } from "../reading.ts";
import { isSame, likeness, type Side, weightOf } from "../subject.ts";
import { anyOf } from "../vocabulary.ts";
import { quote, type Rule } from "./rule.ts";

const isRequiring = anyOf("require");
const isRestricting = anyOf("only");

export const denial: Rule = (ours, theirs) => [...denies(ours, theirs), ...denies(theirs, ours)];

function denies(denier: Side, affirmer: Side): Required<ConflictAnswer>[] {
  const denied = denier.clause.items.filter((item) => item.denied);
  const core = denied.filter(isSubstantial);
  const [head] = core;
  if (!head || affirmer.clause.negative || !isAffirmed(head, affirmer)) return [];
  // What need not be done may still be done.
  if (denied.some(isRequiring) && affirmer.clause.units.some(({ term }) => /^(?:can|may|option)$/.test(term)))
    return [];
  if (isRestricting(head.before) || namesSuccessor(denier, affirmer)) return [];
  // A word that the other note lacks narrows the denial: "never log secrets" leaves room for "log errors".
  const narrowing = weightOf(core.filter((item) => denier.own.includes(item)));
  const reach = 1 - (0.9 * narrowing) / (weightOf(core) + (affirmer.own.some(isSubstantial) ? 0 : 1));
  const successors = denier.clause.negative ? [] : denier.own.filter((item) => takesPlaceOf(item, head));
  const probability = 0.95 * reach * likeness(denier, affirmer, { except: successors });
  return [{ probability, why: `${quote(core)} is denied in one and stated in the other` }];
}

function isAffirmed(item: Item, { clause }: Side): boolean {
  const isDenied = clause.context.some((theirs) => theirs.denied && isSame(item, theirs));
  return !isDenied && clause.items.some((theirs) => theirs.under !== "if" && isSame(item, theirs));
}

/** The Y of "switched from X to Y". */
function takesPlaceOf(item: Item, former: Item): boolean {
  return !item.denied && item.kind === former.kind && item.kind !== "content";
}

/** A note that names both X and Y is no vote for X against "Y instead of X". */
function namesSuccessor(denier: Side, affirmer: Side): boolean {
  if (denier.clause.negative) return false;
  const former = denier.clause.items.find((item) => item.denied && isSubstantial(item)) as Item;
  return denier.shared.some((item) => takesPlaceOf(item, former) && isAffirmed(item, affirmer));
}

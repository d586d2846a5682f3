/** Which words of a clause are denied, forbidden or left behind. */
import type { Word } from "../../language/words.ts";
import type { Quoted } from "./literals.ts";
import { anyOf } from "./vocabulary.ts";

export interface Polarity {
  negative: boolean;
  denied: Set<Word>;
  /** The words that do the denying. */
  negators: Set<Word>;
}

const isNegation = anyOf("not no");
const isProhibition = anyOf(
  "disable forbid avoid skip exclude lack deprecate unsupported ruled_out",
);
const isEnding = anyOf("drop stop remove");
const isUse = anyOf("use support");
const isSetAside = anyOf("without instead_of moved_off");
const isMove = anyOf(
  "switch migrate upgrade downgrade increase decrease go port rewrite rewrote convert",
);
const isReplacing = anyOf("replace");
const isPreferring = anyOf("prefer choose");
const opensSuccessor = anyOf("to with by for in_favor_of");
const isCondition = anyOf("if unless");
const isPreposition = anyOf("in on for at during by");

export function polarityOf(words: readonly Quoted[]): Polarity {
  const polarity: Polarity = { negative: false, denied: new Set(), negators: new Set() };
  let start = 0;
  let conditional = false;
  for (const [at, word] of words.entries()) {
    // The "no" of `--no-cache` denies nothing.
    if (word.literal) continue;
    conditional = isCondition(word) || (conditional && word.plain !== ",");
    if (conditional) continue;
    const left = setAsideBy(words, at);
    for (const aside of left) polarity.denied.add(aside);
    if (left.length > 0 || !negates(words, at)) continue;
    polarity.negators.add(word);
    polarity.negative = !polarity.negative;
    start = at;
  }
  if (polarity.negative)
    for (const word of scopeOfNegation(words, start)) polarity.denied.add(word);
  return polarity;
}

function negates(words: readonly Word[], at: number): boolean {
  const [word, next] = [words[at], words[at + 1]];
  if (isEnding(word))
    return next?.kind === "technology" || isUse(next) || (!next && words.some(isUse));
  return isNegation(word) || isProhibition(word);
}

/**
 * What follows the negation or, where that names nothing ("Tracing is disabled in CI"), the whole
 * clause.
 */
function scopeOfNegation(words: readonly Word[], at: number): readonly Word[] {
  const successor = words.findIndex((word, place) => place > at && word.term === "in favor of");
  const rest = words.slice(at + 1, successor < 0 ? undefined : successor);
  const first = rest.find(
    (word) => isPreposition(word) || (word.kind !== "function" && word.kind !== "light"),
  );
  return first && !isPreposition(first) ? rest : [...words.slice(0, at), ...rest];
}

/**
 * The X of "without X", "instead of X", "Y, not X", "switch from X to Y", "replace X with Y",
 * "prefer Y over X".
 */
function setAsideBy(words: readonly Word[], at: number): readonly Word[] {
  const word = words[at] as Word;
  const upTo = (ends: (word: Word) => boolean, from = at + 1): Word[] => {
    const end = words.findIndex((later, place) => place > from && ends(later));
    return words.slice(from, end < 0 ? undefined : end);
  };

  if (isSetAside(word) || (word.term === "not" && words[at - 1]?.plain === ",")) {
    return upTo((later) => isPreposition(later) || later.plain === ",");
  }
  if (word.term === "over" && words.slice(0, at).some(isPreferring)) return upTo(isPreposition);
  if (word.term === "from" && words.some(isMove) && words.slice(at).some(opensSuccessor))
    return upTo((later) => opensSuccessor(later) || isMove(later));
  if (!isReplacing(word)) return [];
  const isPassive = opensSuccessor(words[at + 1]);
  return isPassive
    ? words.slice(0, at).filter(({ kind }) => kind === "technology")
    : upTo((later) => opensSuccessor(later) || isPreposition(later));
}

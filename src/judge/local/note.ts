/** A note as a whole, and how far two notes stand on the same ground. */
import { wordsOf } from "../../language/words.ts";
import { type Clause, isSubstantial, read } from "./reading.ts";
import type { ClauseSide } from "./subject.ts";

export interface ParsedNote {
  clauses: Clause[];
  topics: Set<string>;
  /** The terms of a label such as "**Nightly jobs** (Linux):", which says what case it covers. */
  heading: string[];
}

type Sides = readonly [ClauseSide, ClauseSide];

const BOLD_LABEL = /^\W{0,4}\*\*[^*\n]{1,60}(?::\*\*|\*\*(?: \([^)\n]{1,60}\))?(?::| [-–—] ))/;
/** A note with more topics than this has room for remarks that are beside its point. */
const SHORT_NOTE = 7;
const COMMON_GROUND = 0.5;
/** Clauses that share this much are about one thing, whatever else their notes say. */
const NO_CHANCE = 3;
const APART = 0.6;

const DATE = /\d{4}-\d\d-\d\d/.source;
/** A decision record's title may give its number and the day it was made, which claim nothing. */
const FILING = new RegExp(
  `^(?:\\[?(?:ADR|DEC|DR|D)[ -]?\\d+\\]?[.:]?|\\d{1,4}\\.(?= ))|` +
    `^\\W?${DATE}\\W?(?= [—–|-] |:| \\p{Lu})|` +
    `(?<= [—–|·-] )${DATE}(?=$| [—–|·-] )`,
  "gu",
);

function withoutFiling(text: string): string {
  return text.replace(/^.{1,300}(?=\n)/, (title) => title.replace(FILING, ""));
}

export function noteOf(text: string): ParsedNote {
  const clauses = read(withoutFiling(text));
  const heading = wordsOf(BOLD_LABEL.exec(text)?.[0] ?? "")
    .filter(({ kind }) => kind !== "function" && kind !== "mark" && kind !== "number")
    .map(({ term }) => term);
  return { clauses, heading, topics: new Set(clauses.flatMap(({ topics }) => [...topics])) };
}

/** What a clash between two clauses is worth, given the notes that they stand in. */
export function footing(ours: ParsedNote, theirs: ParsedNote, sides: Sides): number {
  return headOtherCases(ours, theirs) || meetByChance(ours, theirs, sides) ? APART : 1;
}

/** "**Nightly jobs**:" and "**Release jobs**:" are two cases of one thing. */
function headOtherCases({ heading: ours }: ParsedNote, { heading: theirs }: ParsedNote): boolean {
  const shared = ours.filter((term) => theirs.includes(term));
  const hasOwn = (heading: string[]): boolean => heading.some((term) => !shared.includes(term));
  return shared.length > 0 && hasOwn(ours) && hasOwn(theirs);
}

/** Two long notes on different things will have a word or two in common somewhere. */
function meetByChance(ours: ParsedNote, theirs: ParsedNote, [one, other]: Sides): boolean {
  const fewer = Math.min(ours.topics.size, theirs.topics.size);
  if (fewer <= SHORT_NOTE) return false;
  const words = Math.min(...[one, other].map(({ shared }) => shared.filter(isSubstantial).length));
  const met = Math.max(words, inCommon(one.clause.topics, other.clause.topics));
  return met < NO_CHANCE && inCommon(ours.topics, theirs.topics) < COMMON_GROUND * fewer;
}

function inCommon(ours: ReadonlySet<string>, theirs: ReadonlySet<string>): number {
  return [...ours].filter((topic) => theirs.has(topic)).length;
}

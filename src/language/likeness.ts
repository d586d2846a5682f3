/**
 * Whether two notes are likely to answer the very same question. The numbers were tuned with
 * scripts/measure-judge.ts, and docs/judges.md gives what they reach.
 */
import { themesOf } from "./terms.ts";
import { type Word, wordsOf } from "./words.ts";

export interface Gist {
  /** How much each term and theme says about what the note is on. */
  weights: Map<string, number>;
  /** The number of different words. */
  length: number;
  /** For each role, such as "database", the technologies that the note names for it. */
  choices: Map<string, Set<string>>;
  tellsOfChange: boolean;
}

/** From 0, for a term that every note has, to 1. */
export type Rarity = (term: string) => number;

/** This runs under the store's lock, so it reads few notes, and only their beginnings. */
export const NEAREST_READ = 5;
const CHARACTERS_READ = 600;
const WEIGHTS = { slight: 0.5, word: 1, role: 1.5, topic: 0.6 };
/** A note opens with its subject, so its first word gets a bonus that fades over the next. */
const OPENING = { bonus: 0.75, fade: 0.7 };
const CHANGE_FACTOR = 1.4;
const RIVAL_BONUS = 0.25;
/** Short notes on one question share a word at best. Long ones share several by chance. */
const SHORT = { length: 5, bar: 0.2 };
const LONG = { length: 12, bar: 0.265 };

const CHANGE_WORDS = [
  "now|no longer|any ?more|instead|rather than|from here on|after all|went (?:with|to)|going with",
  "(?:switch|mov|replac|dropp)(?:ed|ing)|replaces|migrated|ported|rewrote|rebuilt|reverted",
  "raised|lowered|removed|deprecated",
];
const TELLS_OF_CHANGE = new RegExp(
  `\\b(?:${CHANGE_WORDS.join("|")})\\b|改[用为成]|换[用成]|不再|迁移到`,
  "i",
);

/** A batch or a server meets the same entries again and again. */
const GISTS_KEPT = 2000;
const gists = new Map<string, Gist>();

export function gistOf(text: string): Gist {
  const start = text.slice(0, CHARACTERS_READ);
  if (gists.size >= GISTS_KEPT) gists.clear();
  const gist = gists.get(start) ?? findGist(start);
  gists.set(start, gist);
  return gist;
}

function findGist(text: string): Gist {
  const words = wordsOf(text).filter(({ kind }) => kind !== "function" && kind !== "mark");
  const weights = new Map<string, number>();
  let bonus = OPENING.bonus;
  for (const word of words) {
    const weight = word.kind === "light" || word.kind === "number" ? WEIGHTS.slight : WEIGHTS.word;
    for (const term of piecesOf(word))
      weights.set(term, Math.max(weights.get(term) ?? 0, weight * (1 + bonus)));
    if (word.kind !== "light") bonus *= OPENING.fade;
  }
  const length = weights.size;
  const choices: Gist["choices"] = new Map();
  for (const word of words) {
    for (const theme of themesOf(word)) {
      const isRole = theme.startsWith("role:");
      weights.set(theme, isRole ? WEIGHTS.role : WEIGHTS.topic);
      if (isRole) choices.set(theme, (choices.get(theme) ?? new Set<string>()).add(word.term));
    }
  }
  return { weights, length, choices, tellsOfChange: TELLS_OF_CHANGE.test(text) };
}

/** A run of an unspaced script is compared by its pairs of characters, as it is indexed. */
function piecesOf({ kind, term }: Word): string[] {
  const run = kind === "dense" ? [...term] : [];
  return run.length > 2 ? run.slice(1).map((second, at) => run[at] + second) : [term];
}

/**
 * A score for each of the nearest old notes: above 0, the new one is likely to be on its question.
 * It must stand out from the runners-up, since in some stores every note resembles several others.
 */
export function likenesses(added: Gist, nearest: readonly Gist[], rarity: Rarity): number[] {
  const cosines = nearest.map((old) => cosineOf(added, old, rarity));
  const runnersUp = cosines.toSorted((one, other) => other - one).slice(1, NEAREST_READ);
  const background = runnersUp.reduce((sum, one) => sum + one, 0) / (NEAREST_READ - 1);
  return nearest.map(
    (old, at) =>
      (cosines[at] as number) * (added.tellsOfChange ? CHANGE_FACTOR : 1) +
      (nameRivals(added, old) ? RIVAL_BONUS : 0) -
      background -
      barFor(Math.max(added.length, old.length)),
  );
}

function cosineOf(added: Gist, old: Gist, rarity: Rarity): number {
  const product = (one: Gist, other: Gist): number => {
    let sum = 0;
    for (const [term, weight] of one.weights)
      sum += weight * (other.weights.get(term) ?? 0) * rarity(term) ** 2;
    return sum;
  };
  const shared = product(added, old);
  return shared && shared / Math.sqrt(product(added, added) * product(old, old));
}

/** Each names a technology that the other does not, for the same role. */
function nameRivals(one: Gist, other: Gist): boolean {
  return [...one.choices].some(([role, ours]) => {
    const theirs = other.choices.get(role);
    return theirs !== undefined && !ours.isSubsetOf(theirs) && !theirs.isSubsetOf(ours);
  });
}

function barFor(length: number): number {
  const share = (length - SHORT.length) / (LONG.length - SHORT.length);
  return SHORT.bar + (LONG.bar - SHORT.bar) * Math.min(1, Math.max(0, share));
}

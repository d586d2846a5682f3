/**
 * The terms by which texts are indexed and searched.
 * They are stored, so a change to them or to a lexicon in this folder must raise the version of the store's views.
 */
import { stem } from "porter2";
import { fold, partsOf, tokensOf } from "./tokens.ts";
import { type Word, wordsOf } from "./words.ts";

export interface Terms {
  /** Stems, whole identifiers, synonyms, aliases, and pairs of characters where a script has no spaces. */
  readonly words: readonly string[];
  /** The roles of its technologies, which bring a note on MongoDB near one on PostgreSQL. */
  readonly roles: readonly string[];
  /** Single characters of unspaced scripts. They are indexed, so that a search for one finds it, but never sought. */
  readonly characters: readonly string[];
}

/** A write asks about the same text three times: for its rivals, for what is related, and to index it. */
let latest: { text: string; terms: Terms } | undefined;

export function termsOf(text: string): Terms {
  if (latest?.text !== text) latest = { text, terms: findTerms(text) };
  return latest.terms;
}

function findTerms(text: string): Terms {
  const [words, roles, characters] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const word of wordsOf(text)) {
    for (const term of meanings(word)) words.add(term);
    for (const role of word.roles ?? []) roles.add(`role:${role.split(" ", 1)[0]}`);
  }
  for (const { kind, text: written } of tokensOf(text)) {
    if (kind === "dense") {
      const run = [...written];
      for (const character of run) characters.add(character);
      for (const pair of run.length === 1 ? run : run.slice(1).map((second, at) => run[at] + second)) words.add(pair);
    } else if (kind !== "mark" && !/^[A-Z]?[a-z']*$/.test(written)) {
      for (const term of spellings(written)) words.add(term);
    }
  }
  return { words: [...words], roles: [...roles], characters: [...characters].filter((one) => !words.has(one)) };
}

/** The written stems count beside the shared term, so that the very word ranks above its synonym. */
function meanings({ kind, term, plain }: Word): string[] {
  if (kind === "function" || kind === "mark" || kind === "dense") return [];
  return kind === "path" || kind === "number" ? [term] : [term, ...plain.split(" ").map((word) => stem(word))];
}

/** An identifier whole and in parts. "30s" is also found as "30". */
function spellings(identifier: string): string[] {
  const number = /^#?(\d[\d.]*)/.exec(identifier)?.[1];
  const parts = number ? [number] : partsOf(identifier).map((part) => stem(fold(part)));
  return [fold(identifier), ...parts];
}

/**
 * The terms by which texts are indexed and searched. They are stored, so a change to them or to a
 * lexicon in this folder must raise the version of the store's views.
 */
import { stem } from "porter2";
import technologies from "./lexicons/technologies.json" with { type: "json" };
import topics from "./lexicons/topics.json" with { type: "json" };
import { fold, partsOf, tokensOf } from "./tokens.ts";
import { type Word, wordsOf } from "./words.ts";

export interface Terms {
  /** Stems, whole identifiers, synonyms, aliases, and character pairs of unspaced scripts. */
  readonly words: readonly string[];
  /**
   * The roles of its technologies and the topics of its words: they bring MongoDB near MySQL, and
   * "guest" near "login".
   */
  readonly themes: readonly string[];
  /**
   * Single characters of unspaced scripts. They are indexed so that a search for one finds it, but
   * are not used to look for related entries.
   */
  readonly characters: readonly string[];
}

const TOPICS = Object.entries(topics).map(([topic, list]) => [topic, ` ${list} `] as const);
const EVERY_TOPIC = TOPICS.map(([, list]) => list).join("");

/** A write asks about the same text twice: to search with it, and to index it. */
let latest: { text: string; terms: Terms } | undefined;

export function termsOf(text: string): Terms {
  if (latest?.text !== text) latest = { text, terms: findTerms(text) };
  return latest.terms;
}

function findTerms(text: string): Terms {
  const [words, themes, characters] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const word of wordsOf(text)) {
    for (const term of meanings(word)) words.add(term);
    for (const theme of themesOf(word)) themes.add(theme);
  }
  for (const { kind, text: written } of tokensOf(text)) {
    if (kind === "dense") {
      const run = [...written];
      for (const character of run) characters.add(character);
      for (const pair of run.length === 1
        ? run
        : run.slice(1).map((second, at) => run[at] + second))
        words.add(pair);
    } else if (kind !== "mark" && !/^[A-Z]?[a-z']*$/.test(written)) {
      for (const term of spellings(written)) words.add(term);
    }
  }
  return {
    words: [...words],
    themes: [...themes],
    characters: [...characters].filter((one) => !words.has(one)),
  };
}

/** The written stems are kept beside the shared term, so the exact word outranks a synonym. */
function meanings({ kind, term, plain }: Word): string[] {
  if (kind === "function" || kind === "mark" || kind === "dense") return [];
  if (kind === "path" || kind === "number") return [term];
  const stems = plain.split(" ").map((word) => stem(word));
  return kind === "light" ? stems : [term, ...stems];
}

export function themesOf({ kind, roles = [], forms, plain }: Word): string[] {
  if (kind === "function" || kind === "mark" || kind === "dense") return [];
  const spelled = (kind === "light" ? [plain] : forms)
    .map((form) => ` ${form.replaceAll(" ", "_")} `)
    .filter((form) => EVERY_TOPIC.includes(form));
  const found = spelled.flatMap((form) => TOPICS.filter(([, list]) => list.includes(form)));
  return [
    ...roles.map((role) => `role:${role.split(" ", 1)[0]}`),
    ...found.map(([topic]) => `topic:${topic}`),
  ];
}

/** An identifier whole and in parts. "30s" is also found as "30". */
function spellings(identifier: string): string[] {
  const number = /^#?(\d[\d.]*)/.exec(identifier)?.[1];
  const parts = number ? [number] : partsOf(identifier).map((part) => stem(fold(part)));
  return [fold(identifier), ...parts];
}

/** The roles that a search's words describe: "rate limit" is what a token bucket is for. */
export function rolesDescribedBy(terms: readonly string[]): string[] {
  return Object.keys(technologies).flatMap((role) => {
    const words = role.split(" ");
    const stems = words.map((word) => stem(word));
    const isMeant =
      terms.length > 1 ? terms.every((term) => stems.includes(term)) : terms[0] === stems[0];
    return isMeant ? `role:${words[0]}` : [];
  });
}

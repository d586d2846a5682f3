/**
 * What stands against a live entry while a case waits for a person. It is worked out on reading and
 * never stored with the entry, so it is outside `doc_hash`.
 */
import { ERASED } from "../text/secrets.ts";
import type { Challenge, Entry } from "./entry.ts";

/** By the id of the challenged entry, oldest case first. */
export type Challenges = ReadonlyMap<string, readonly Challenge[]>;

/** `challenged_by` names every case. The words of this many are shown. */
const MOST_QUOTED = 3;

export function withChallenges(entry: Entry, challenges: Challenges): Entry {
  const all = challenges.get(entry.id);
  if (!all) return entry;
  return {
    ...entry,
    challenged_by: all.map(({ id }) => id),
    challenges: all.slice(0, MOST_QUOTED),
  };
}

const OPENING = /^\s+[-*+] [_*]challenged by E-\d+/.source;

/** A line of handoff.md that belongs to a challenge, and so is no part of the entry above it. */
export const CHALLENGE_LINE = new RegExp(`${OPENING}.*[_*]\\s*$`);

const WORDS_IN_MARKDOWN = new RegExp(`(${OPENING}, \\w+ ([A-Z]-\\d+) by \`[^\`]*\`: ).*`, "gm");
const WORDS_IN_JSON = /("from":\s*"([A-Z]-\d+)",\s*"text":\s*")(?:[^"\\\n]|\\.)*/g;

/** A copy of a projection, without the challengers' words that came from these ids. */
export function eraseChallenges(text: string, isErased: (from: string) => boolean): string {
  return text
    .replace(WORDS_IN_MARKDOWN, (all, kept, from) => (isErased(from) ? `${kept}${ERASED}_` : all))
    .replace(WORDS_IN_JSON, (all, kept, from) => (isErased(from) ? kept + ERASED : all));
}

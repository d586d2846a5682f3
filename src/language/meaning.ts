/** What the lexicons say of one word or phrase. */
import { stem } from "porter2";
import { opensName, technologyNamed } from "./technologies.ts";
import { baseForms, type Sense, senseOf } from "./thesaurus.ts";

export interface Meaning {
  kind: Sense["kind"] | "technology";
  /** Equal for words that mean the same. */
  term: string;
  /** What to look it up by in a list of dictionary forms. */
  forms: readonly string[];
  roles: readonly string[] | undefined;
}

interface Entry {
  /** Missing where no lexicon has the word. */
  common: Meaning | undefined;
  capitalised: Meaning | undefined;
  opensName: boolean;
}

const WORDS_KEPT = 20_000;
const entries = new Map<string, Entry>();

function entryOf(word: string): Entry {
  const known = entries.get(word);
  if (known) return known;
  const technology = asTechnology(word);
  const common =
    technology && !technology.needsCapital ? technology.meaning : asSense(baseForms(word));
  const entry = { common, capitalised: technology?.meaning ?? common, opensName: opensName(word) };
  if (entries.size >= WORDS_KEPT) entries.clear();
  entries.set(word, entry);
  return entry;
}

export function meaningOfWord(word: string, capitalised: boolean): Meaning | undefined {
  const entry = entryOf(word);
  return capitalised ? entry.capitalised : entry.common;
}

/** `phrase` is `first` and one or two more words. */
export function meaningOfPhrase(
  first: string,
  phrase: string,
  capitalised: boolean,
): Meaning | undefined {
  const technology = entryOf(first).opensName ? asTechnology(phrase) : undefined;
  if (technology && (capitalised || !technology.needsCapital)) return technology.meaning;
  return asSense(phrase.endsWith("s") ? [phrase, phrase.slice(0, -1)] : [phrase]);
}

export function meaningOfUnlisted(word: string): Meaning {
  return { kind: "content", term: stem(word), forms: baseForms(word), roles: undefined };
}

function asTechnology(alias: string): { meaning: Meaning; needsCapital: boolean } | undefined {
  const technology = technologyNamed(alias);
  if (!technology) return undefined;
  const { name, roles, needsCapital } = technology;
  return { meaning: { kind: "technology", term: name, forms: [name], roles }, needsCapital };
}

function asSense(forms: readonly string[]): Meaning | undefined {
  const sense = senseOf(forms);
  if (!sense) return undefined;
  const { kind, head } = sense;
  return { kind, term: kind === "function" ? head : stem(head), forms: [head], roles: undefined };
}

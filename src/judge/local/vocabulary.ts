import type { Word } from "../../language/words.ts";

export type Vocabulary = (word: Pick<Word, "forms"> | undefined) => boolean;

/** A test for any of some dictionary forms. A word of the thesaurus goes by the first of its group; "_" is a space. */
export function anyOf(words: string): Vocabulary {
  const set = new Set(words.split(" ").map((word) => word.replaceAll("_", " ")));
  return (word) => word?.forms.some((form) => set.has(form)) ?? false;
}

import type { Word } from "../../language/words.ts";

export type Vocabulary = (word: Pick<Word, "forms"> | undefined) => boolean;

/**
 * A test for any of some dictionary forms. A word of the thesaurus goes by the first of its group;
 * "_" is a space.
 */
export function anyOf(words: string): Vocabulary {
  let set: Set<string> | undefined;
  return (word) => {
    if (!word) return false;
    set ??= new Set(words.replaceAll(" ", "\t").replaceAll("_", " ").split("\t"));
    for (let at = 0; at < word.forms.length; at++)
      if (set.has(word.forms[at] as string)) return true;
    return false;
  };
}

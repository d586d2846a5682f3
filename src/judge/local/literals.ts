/** Text that a note quotes to the letter: code in backticks, and paths. */
import type { Word } from "../../language/words.ts";

export interface Quoted extends Word {
  /** The whole of the code or path that the word stands in, as it was written. */
  literal?: string;
}

/** Marks the words of each literal. Punctuation in code is no grammar, so it ends no clause. */
export function withLiterals(words: readonly Word[], text: string): Quoted[] {
  const parts = text.split("`");
  const ticks = words.filter(({ plain }) => plain === "`").length;
  const arePaired = ticks % 2 === 0 && ticks === parts.length - 1;
  let part = 0;
  return words.flatMap((word): Quoted | [] => {
    if (word.plain === "`") {
      part++;
      return [];
    }
    const isCode = arePaired && part % 2 === 1;
    if (isCode) return word.kind === "mark" ? [] : { ...word, literal: parts[part] };
    return word.kind === "path" ? { ...word, literal: word.text } : word;
  });
}

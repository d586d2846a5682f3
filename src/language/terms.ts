import { stem } from "porter2";

/** The terms by which a text is indexed and searched. */
export function terms(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...new Set(words.map((word) => stem(word)))];
}

/** Which words of two texts differ. */
import { diffArrays } from "diff";

/** A stretch of a text. A text's pieces, joined, are that text. */
export interface Piece {
  text: string;
  marked: boolean;
}

/**
 * Chinese and Japanese have no spaces, so each character counts as a word. A number such as 1.5 is
 * one word.
 */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u.source;
const TOKEN = new RegExp(
  String.raw`\s+|${UNSPACED}|\d+(?:[.,]\d+)+|(?:(?!${UNSPACED})[\p{L}\p{N}\p{M}_])+|\P{M}\p{M}*|.`,
  "gsu",
);
/** Comparing costs the square of this. Texts that differ in more words are left unmarked. */
const MOST_DIFFERENCES = 600;

const isWord = (token: string): boolean => token.trim() !== "";

export function unmarked(text: string): Piece[] {
  return text ? [{ text, marked: false }] : [];
}

export function markDifferences(one: string, other: string): [Piece[], Piece[]] {
  const [left, right] = [one.match(TOKEN) ?? [], other.match(TOKEN) ?? []];
  const changes = diffArrays(left.filter(isWord), right.filter(isWord), {
    maxEditLength: MOST_DIFFERENCES,
  });
  if (!changes) return [unmarked(one), unmarked(other)];
  const marksOf = (own: "added" | "removed", foreign: "added" | "removed"): boolean[] =>
    changes.flatMap((change) => (change[foreign] ? [] : change.value.map(() => change[own])));
  return [
    piecesOf(left, marksOf("removed", "added")),
    piecesOf(right, marksOf("added", "removed")),
  ];
}

/** `marks` has one answer for each word. A space is marked if both words beside it are. */
function piecesOf(tokens: readonly string[], marks: readonly boolean[]): Piece[] {
  const pieces: Piece[] = [];
  let word = 0;
  for (const text of tokens) {
    const marked = Boolean(isWord(text) ? marks[word++] : marks[word - 1] && marks[word]);
    const last = pieces.at(-1);
    if (last?.marked === marked) last.text += text;
    else pieces.push({ text, marked });
  }
  return pieces;
}

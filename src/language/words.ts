/** A text as a row of meanings: Chinese glossed, phrases joined, aliases and synonyms given one term. */
import { stem } from "porter2";
import { gloss } from "./chinese.ts";
import { technologyNamed } from "./technologies.ts";
import { baseForms, type Sense, senseOf } from "./thesaurus.ts";
import { fold, partsOf, type Token, tokensOf } from "./tokens.ts";

export interface Word {
  kind: Sense["kind"] | "technology" | Exclude<Token["kind"], "word">;
  /** As it was written. */
  text: string;
  /** In lower case and, where the glossary knows it, in English. */
  plain: string;
  /** Equal for words that mean the same. */
  term: string;
  /** What to look it up by in a list of dictionary forms. */
  forms: readonly string[];
  roles?: readonly string[];
  /** It is written as a name: with a capital inside a sentence, or in backticks. */
  named?: boolean;
}

interface Piece extends Token {
  plain: string;
}

const LONGEST_PHRASE = 3;
const SPELL_COMMON_WORDS = ["GET", "PUT", "US", "IT", "Switch"];
const CONTRACTED: Record<string, string> = { ca: "can", wo: "will", sha: "shall" };

export function wordsOf(text: string): Word[] {
  const pieces = tokensOf(text).flatMap(piecesOf);
  const words: Word[] = [];
  for (let at = 0; at < pieces.length; ) {
    const [word, length] = wordAt(pieces, at);
    if (words.at(-1)?.plain === "non" && word.kind !== "mark") words.push(negated(words.pop() as Word, word));
    else words.push(word);
    at += length;
  }
  return words;
}

/** "non-admin" is a word of its own, as "unsigned" is. */
function negated(prefix: Word, word: Word): Word {
  const text = prefix.text + (prefix.text.length > 1 ? "-" : "") + word.text;
  return { kind: "content", text, plain: `non ${word.plain}`, term: `non${word.term}`, forms: [] };
}

function piecesOf({ kind, text }: Token): Piece[] {
  if (kind === "dense") {
    return gloss(text).flatMap(
      ({ text, english }): Piece[] =>
        english?.map((plain) => ({ kind: kindOfGloss(plain), text, plain })) ?? [{ kind, text, plain: text }],
    );
  }
  const plain = fold(text);
  if (kind !== "word" || /^[A-Z]?[a-z]*$/.test(text)) return [{ kind, text, plain }];
  if (plain.endsWith("n't")) {
    const verb = plain.slice(0, -3);
    return [CONTRACTED[verb] ?? verb, "not"].map((word) => ({ kind, text, plain: word }));
  }
  if (plain.includes("'")) return piecesOf({ kind, text: text.slice(0, text.indexOf("'")) });
  const isWhole = /^v\d|^[A-Z][a-z]+[A-Z][a-zA-Z]*$/.test(text) || technologyNamed(plain, true) || senseOf([plain]);
  if (isWhole) return [{ kind, text, plain }];
  if (/\.[a-z]{1,4}$/.test(text)) return [{ kind: "path", text, plain }];
  return partsOf(text).map((part) => ({ kind, text: part, plain: fold(part) }));
}

function kindOfGloss(english: string): Token["kind"] {
  return english === "?" ? "mark" : /^\d[\d.]*(th)?$/.test(english) ? "number" : "word";
}

/** The word that starts at a piece, and how many pieces it takes. The longest known phrase wins. */
function wordAt(pieces: readonly Piece[], at: number): [Word, number] {
  const { kind, text, plain } = pieces[at] as Piece;
  if (kind !== "word" && kind !== "number") return [{ kind, text, plain, term: plain, forms: [plain] }, 1];
  const named = isNamed(pieces, at);
  const phrases = [plain];
  for (let next = at + 1; next < Math.min(pieces.length, at + LONGEST_PHRASE); next++) {
    phrases.push(`${phrases.at(-1)} ${pieces[next]?.plain}`);
  }
  for (let length = phrases.length; length > 0; length--) {
    const phrase = phrases[length - 1] as string;
    const meaning = meaningOf(phrase, named, length > 1);
    if (!meaning || (length === 1 && named && SPELL_COMMON_WORDS.includes(text))) continue;
    const written =
      length === 1 ? text : [...new Set(pieces.slice(at, at + length).map((piece) => piece.text))].join(" ");
    return [{ ...meaning, text: written, plain: phrase, named }, length];
  }
  if (kind === "number") return [{ kind, text, plain, term: plain, forms: [plain] }, 1];
  return [{ kind: "content", text, plain, term: stem(plain), forms: baseForms(plain), named }, 1];
}

function meaningOf(phrase: string, named: boolean, joined: boolean): Omit<Word, "text" | "plain"> | undefined {
  const technology = technologyNamed(phrase, named);
  if (technology)
    return { kind: "technology", term: technology.name, forms: [technology.name], roles: technology.roles };
  const sense = senseOf(joined ? [phrase, phrase.replace(/s$/, "")] : baseForms(phrase));
  return (
    sense && { kind: sense.kind, term: sense.kind === "function" ? sense.head : stem(sense.head), forms: [sense.head] }
  );
}

/** A capital that opens a sentence makes a name only before a verb: "Go is…", but not "Go through…". */
function isNamed(pieces: readonly Piece[], at: number): boolean {
  const [before, { text }, after] = [pieces[at - 1], pieces[at] as Piece, pieces[at + 1]];
  if (before?.text === "`" && after?.text === "`") return true;
  if (!/^\d?[A-Z]/.test(text)) return false;
  const opens = !before || ".!?:\n。".includes(before.text);
  return (
    !opens ||
    !after ||
    after.text > "\u3000" ||
    /^.[A-Z]|^\S+ (?:is|has|for|was|\d.*|[a-z]+[^s]s)$/.test(`${text} ${after.text}`)
  );
}

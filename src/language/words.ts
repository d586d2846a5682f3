/** A text as words with meanings: Chinese glossed, phrases joined, synonyms given one term. */
import { gloss } from "./chinese.ts";
import { type Meaning, meaningOfPhrase, meaningOfUnlisted, meaningOfWord } from "./meaning.ts";
import { fold, partsOf, type Token, tokensOf } from "./tokens.ts";

export interface Word extends Omit<Meaning, "kind"> {
  kind: Meaning["kind"] | Exclude<Token["kind"], "word">;
  /** As it was written. */
  text: string;
  /** In lower case and, where the glossary knows it, in English. */
  plain: string;
  /** It is written as a name: with a capital inside a sentence, or in backticks. */
  named: boolean;
}

interface Piece extends Token {
  plain: string;
}

const LONGEST_PHRASE = 3;
/** Names that spell a common word. */
const LOOK_ALIKES = ["GET", "PUT", "US", "IT", "Switch"];
const CONTRACTED = new Map(Object.entries({ ca: "can", wo: "will", sha: "shall" }));

/** The index, the likeness and the judge each read a write's text and its nearest entries. */
const TEXTS_KEPT = 32;
const lately = new Map<string, readonly Word[]>();

export function wordsOf(text: string): readonly Word[] {
  if (lately.size >= TEXTS_KEPT) lately.clear();
  const words = lately.get(text) ?? findWords(text);
  lately.set(text, words);
  return words;
}

function findWords(text: string): Word[] {
  const pieces: Piece[] = [];
  for (const token of tokensOf(text)) for (const piece of piecesOf(token)) pieces.push(piece);
  const words: Word[] = [];
  for (let at = 0; at < pieces.length; ) {
    const { word, length } = wordAt(pieces, at);
    const isNegated = words.at(-1)?.plain === "non" && word.kind !== "mark";
    words.push(isNegated ? negated(words.pop() as Word, word) : word);
    at += length;
  }
  return words;
}

/** "non-admin" is a word of its own, as "unsigned" is. */
function negated(prefix: Word, word: Word): Word {
  const text = prefix.text + (prefix.text.length > 1 ? "-" : "") + word.text;
  return wordOf(
    { kind: "content", term: `non${word.term}`, forms: [], roles: undefined },
    text,
    `non ${word.plain}`,
  );
}

export function wordOf(
  { kind, term, forms, roles }: Omit<Word, "text" | "plain" | "named">,
  text: string,
  plain: string,
  named = false,
): Word {
  return { kind, term, forms, roles, text, plain, named };
}

function piecesOf({ kind, text }: Token): Piece[] {
  if (kind === "dense") {
    return gloss(text).flatMap(
      ({ text, english }): Piece[] =>
        english?.map((plain) => ({ kind: kindOfGloss(plain), text, plain })) ?? [
          { kind, text, plain: text },
        ],
    );
  }
  if (kind !== "word" || /^[A-Za-z][a-z]*$/.test(text))
    return [{ kind, text, plain: text.toLowerCase() }];
  const plain = fold(text);
  if (plain.endsWith("n't")) {
    const verb = plain.slice(0, -3);
    return [CONTRACTED.get(verb) ?? verb, "not"].map((word) => ({ kind, text, plain: word }));
  }
  if (plain.includes("'")) return piecesOf({ kind, text: text.slice(0, text.indexOf("'")) });
  if (/^v\d|^[A-Z][a-z]+[A-Z][a-zA-Z]*$/.test(text) || meaningOfWord(plain, true))
    return [{ kind, text, plain }];
  if (/\.[a-z]{1,4}$/.test(text)) return [{ kind: "path", text, plain }];
  return partsOf(text).map((part) => ({ kind, text: part, plain: fold(part) }));
}

function kindOfGloss(english: string): Token["kind"] {
  return english === "?" ? "mark" : /^\d[\d.]*(th)?$/.test(english) ? "number" : "word";
}

/** The word that starts at a piece, and how many pieces it takes. The longest known phrase wins. */
function wordAt(pieces: readonly Piece[], at: number): { word: Word; length: number } {
  const { kind, text, plain } = pieces[at] as Piece;
  if (kind !== "word" && kind !== "number") return { word: literal(kind, text, plain), length: 1 };
  const named = isNamed(pieces, at);
  let [phrase, length] = [plain, 1];
  let word: Word | undefined;
  for (
    let end = at + 1;
    end < at + LONGEST_PHRASE && end < pieces.length && pieces[end]?.kind !== "mark";
    end++
  ) {
    phrase = `${phrase} ${pieces[end]?.plain}`;
    const meaning = meaningOfPhrase(plain, phrase, named);
    if (!meaning) continue;
    length = end + 1 - at;
    word = wordOf(
      meaning,
      [...new Set(pieces.slice(at, end + 1).map((piece) => piece.text))].join(" "),
      phrase,
      named,
    );
  }
  if (word) return { word, length };
  const meaning = named && LOOK_ALIKES.includes(text) ? undefined : meaningOfWord(plain, named);
  if (!meaning && kind === "number") return { word: literal(kind, text, plain), length };
  return { word: wordOf(meaning ?? meaningOfUnlisted(plain), text, plain, named), length };
}

function literal(kind: Word["kind"], text: string, plain: string): Word {
  return wordOf({ kind, term: plain, forms: [plain], roles: undefined }, text, plain);
}

/** A sentence's first word is a name only before a verb: "Go is…", but not "Go through…". */
function isNamed(pieces: readonly Piece[], at: number): boolean {
  const before = pieces[at - 1]?.text;
  const after = pieces[at + 1]?.text;
  const { text, plain } = pieces[at] as Piece;
  if (before === "`" && after === "`") return true;
  if (text === plain || !/^\d?[A-Z]/.test(text)) return false;
  if (!after || after > "\u3000" || (before && !".!?:\n。".includes(before))) return true;
  return /^.[A-Z]|^\S+ (?:is|has|for|was|\d.*|[a-z]+[^s]s)$/.test(`${text} ${after}`);
}

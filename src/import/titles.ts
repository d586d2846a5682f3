/** Which section a title names. Titles rarely repeat between files, so their words are matched. */
import { FILLERS, type TitleMeaning, VOCABULARY } from "./vocabulary.ts";

export interface TitleMatch {
  meaning: TitleMeaning;
  /** The title is about this and nothing else, so it wins over the title above it. */
  exact: boolean;
  /** The title is only the section's name, so dropping it loses nothing. */
  bare: boolean;
}

/** Chinese, Japanese and Korean join their words, so only alphabets need a boundary. */
const LETTER = "[a-zß-ÿа-яё]";

export function anyWord(alternatives: readonly string[]): RegExp {
  const edge = `(?:(?<!${LETTER})|(?!${LETTER}))`;
  return new RegExp(`${edge}(?:${alternatives.join("|")})${edge}`, "g");
}

const FILLER = anyWord(FILLERS);
const PATTERNS = VOCABULARY.map(({ meaning, anywhere, alone }) => ({
  meaning,
  anywhere: anyWord(anywhere),
  either: anyWord([...anywhere, ...alone]),
}));

const NUMBERING =
  /^[^\p{L}\p{N}]*(?:(?:\d+(?:\.\d+)*[.)、]?|[a-z][.)]|[ivx]+\.)\s+|[\d一二三四五六七八九十]+[.、])/u;
const REMARK = /\([^)]*\)|\d{4}[-/.]\d\d?[-/.]\d\d?/g;
const SEPARATOR = /\s[—–-]+\s|[:,/&、+|]|\s(?:and|и|y|e|und|et)\s|[与和及]|(?<=\p{sc=Han})と/u;

/** Words with which a title says more than the name of the section that it leads to. */
const QUALIFIER = new RegExp(
  "\\b(?:in progress|wip|work(?:s|ing)|branch|git|build|infrastructure|main|backlog|" +
    "future|roadmap|critical|suggested|known (?:issues?|bugs?|problems?))\\b|" +
    "已知|既知|进行中|マイルストーン|フェーズ",
);

function wordsOf(text: string): string {
  return text
    .replace(/\bwhat's/g, "what is")
    .replace(/[^\p{L}\p{N}']+/gu, " ")
    .trim();
}

/** A title's words in lower case, without its number, symbols and remarks. */
export function plainTitle(title: string): string {
  const spelt = title.slice(0, 200).normalize("NFKC").toLowerCase().replaceAll("’", "'");
  return wordsOf(spelt.replace(NUMBERING, "").replace(REMARK, " "));
}

/** What a test should show, or how to run it, is no finding. */
const EXPECTATION = new RegExp(
  "\\b(?:expected|should|plan|steps|checklist|how to|verify|commands?)\\b|" +
    "预期|期望|期待|예상|esperad|attendu|erwartet|attes[oi]|ожида",
);

function exactMeaning(words: string): TitleMeaning | undefined {
  const isAll = (pattern: RegExp): boolean => {
    const rest = words.replace(pattern, " ");
    return rest !== words && rest.replace(FILLER, "").trim() === "";
  };
  // "Completed tasks" is no list of tasks: an `anywhere` word counts before an `alone` word.
  const strong = PATTERNS.find(({ anywhere }) => words.search(anywhere) >= 0);
  if (strong) return isAll(strong.either) ? strong.meaning : undefined;
  return PATTERNS.findLast(({ either }) => isAll(either))?.meaning;
}

const matches = new Map<string, TitleMatch | undefined>();

export function matchTitle(title: string): TitleMatch | undefined {
  if (matches.size > 10_000) matches.clear();
  if (!matches.has(title)) {
    const match = matchUncached(title);
    const expects = match?.meaning === "evidence_log" && EXPECTATION.test(title.toLowerCase());
    matches.set(title, expects ? { meaning: "aside", exact: true, bare: false } : match);
  }
  return matches.get(title);
}

function matchUncached(title: string): TitleMatch | undefined {
  const spelt = title.slice(0, 200).normalize("NFKC").toLowerCase().replaceAll("’", "'");
  const text = spelt.replace(/`[^`]*`/g, " code ").replace(NUMBERING, "");
  const clauses = text.replace(REMARK, " ").split(SEPARATOR).map(wordsOf).filter(Boolean);
  const meaning = exactMeaning(clauses[0] ?? "");
  if (meaning)
    return { meaning, exact: true, bare: clauses[0] === wordsOf(text) && !QUALIFIER.test(text) };
  const words = wordsOf(text);
  // In a sentence, a section's word is only a word.
  if (/^why /.test(words) || (clauses[0] ?? "").split(" ").length > 8) return undefined;
  const hinted = PATTERNS.find(({ anywhere }) => words.search(anywhere) >= 0);
  return hinted && { meaning: hinted.meaning, exact: false, bare: false };
}

const GROUPING = anyWord([
  "(?:high|medium|low|top|lower|higher)(?: priority)?|priority|p[0-4]|immediate(?:ly)?|urgent|" +
    "critical|optional|later|now|soon",
  "(?:short|medium|mid|long|near) term|nice to have|must|should|could|this week|backend|" +
    "frontend|docs|tests|other|misc|bug fixes",
  "[高中低]优先级?|短期|中期|长期|長期|優先度 ?[高中低]",
]);

/** Whether a title sorts the items under it, as "High priority" does, and is not an item itself. */
export function onlyGroups(title: string): boolean {
  const words = wordsOf(title.toLowerCase().replace(REMARK, " ").replace(NUMBERING, ""));
  return words.replace(GROUPING, "").replace(FILLER, "").trim() === "";
}

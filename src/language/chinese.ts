/** Glosses Chinese into English, so that one set of rules serves both, and notes that mix them. */
import lines from "./lexicons/chinese.json" with { type: "json" };

export interface Gloss {
  text: string;
  /** Missing where the glossary does not know the characters. */
  english?: string[];
}

const LONGEST_WORD = 4;
const STANDS_ALONE =
  /[的了是为在用不没无未非和与及或每都只仅也把被将由从到对会要能可需按走已存秒天个次条一二两三四五六七八九十半]/;
const DIGITS = "零一二三四五六七八九";
const POWERS: Record<string, number> = { 十: 10, 百: 100, 千: 1000, 万: 10_000 };
/** A numeral is a number only before a measure word: 一致 and 统一 hold none. */
const NUMERAL = new RegExp(
  "^(?:第[零一二三四五六七八九十百]+|半(?=个?小时|分钟|年|天)|" +
    "(?!一[个条台份次](?!月|" +
    "小时))[一二两三四五六七八九十][零一二两三四五六七八九十百千万]*" +
    "(?=[个条台张份名人位次遍天周年月日秒倍行级点]|分钟|小时|毫秒))",
);

let glossary: Map<string, string> | undefined;

/** Each group is an English word or hyphenated phrase, then the Chinese words that mean it. */
function loadGlossary(): Map<string, string> {
  const loaded = new Map<string, string>();
  for (const group of lines.join(";").split(";")) {
    const [english = "", ...words] = group.split(" ");
    for (const word of words) loaded.set(word, english);
  }
  return loaded;
}

/** Takes the longest known word at each point, and cuts what is unknown into character pairs. */
export function gloss(run: string): Gloss[] {
  const found: Gloss[] = [];
  for (let at = 0; at < run.length; ) {
    const next = numeralAt(run, at) ??
      wordAt(run, at) ?? { text: String.fromCodePoint(run.codePointAt(at) as number) };
    const last = found.at(-1);
    if (last && belongTogether(last, next))
      found[found.length - 1] = { text: last.text + next.text };
    else found.push(next);
    at += next.text.length;
  }
  return found;
}

/** A lone unknown character makes a word with its neighbour: the 表 of 发表 is no table. */
function belongTogether(one: Gloss, other: Gloss): boolean {
  return (
    !(one.english && other.english) &&
    [one, other].every(({ text }) => text.length === 1 && !STANDS_ALONE.test(text))
  );
}

function wordAt(run: string, at: number): Gloss | undefined {
  glossary ??= loadGlossary();
  for (let length = Math.min(LONGEST_WORD, run.length - at); length > 0; length--) {
    const text = run.slice(at, at + length);
    const english = glossary.get(text);
    // In 不用户 or 对用户 the longer word that follows has the better claim to the shared character.
    const steals =
      length === 2 && glossary.has(text.charAt(0)) && glossary.has(run.slice(at + 1, at + 3));
    if (english && !(steals && at + 3 <= run.length && !glossary.has(run.slice(at + 2, at + 4)))) {
      return { text, english: english.split("-") };
    }
  }
  return undefined;
}

function numeralAt(run: string, at: number): Gloss | undefined {
  const text = NUMERAL.exec(run.slice(at, at + 12))?.[0];
  if (!text) return undefined;
  if (text === "半") return { text, english: ["0.5"] };
  return {
    text,
    english: [
      text.startsWith("第") ? `${valueOfNumeral(text.slice(1))}th` : `${valueOfNumeral(text)}`,
    ],
  };
}

function valueOfNumeral(numeral: string): number {
  let [total, digit] = [0, 0];
  for (const character of numeral.replaceAll("两", "二")) {
    const power = POWERS[character];
    if (power === undefined) digit = DIGITS.indexOf(character);
    else
      [total, digit] = [
        power === POWERS.万 ? (total + digit) * power : total + (digit || 1) * power,
        0,
      ];
  }
  return total + digit;
}

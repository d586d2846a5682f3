/** Cutting a text into its written pieces, before anything is looked up. */

export interface Token {
  /** `dense` is a run of a script that puts no spaces between its words. */
  kind: "path" | "number" | "word" | "dense" | "mark";
  text: string;
}

// Ranges, because a Unicode property costs about a millisecond to compile in every process.
const LETTER = "[\\w\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u0dff\\u0f00-\\u1fff]";
const DENSE = "[\\u0e00-\\u0eff\\u3005\\u3041-\\u30fa\\u30fc\\u3400-\\u9fff\\uac00-\\ud7af\\u{20000}-\\u{323af}]";
const URL = "https?://[!-~]*[\\w/]";
const PATH =
  "(?:[\\w.~-]{0,60}/){1,20}(?:[\\w-]{1,60}(?:\\.\\w+)+|(?!\\w))(?<=\\w/?)|(?<![\\w%])(?:/[\\w.{}:-]*[\\w}])+";
const DATE_OR_TIME = "\\d{4}[-/]\\d\\d?[-/]\\d\\d?(?!\\d)|\\d\\d?:\\d\\d(?::\\d\\d)?";
const NUMBER = `#?\\d+(?:,\\d{3}(?!\\d))*(?:\\.(?:\\d+|x))*(?:e-\\d+)?${LETTER}*`;
const WORD = `${LETTER}+(?:[.'&]${LETTER}+)*(?:\\+\\+|#(?!\\d))?`;
const TOKEN = new RegExp(`(${URL}|${PATH})|(${DATE_OR_TIME}|${NUMBER})|(${WORD})|(${DENSE}+)| - |[^\\s"'*-]|\\n`, "gu");

/** Full-width letters become plain ones, and a hyphen counts as a space. */
export function tokensOf(text: string): Token[] {
  const plain = isAscii(text)
    ? text
    : text
        .normalize("NFKC")
        .replaceAll("’", "'")
        .replace(/[“”‘‐]/g, " ");
  return Array.from(plain.matchAll(TOKEN), ([whole, path, number, word, dense]) => ({
    kind: path ? "path" : number ? "number" : word ? "word" : dense ? "dense" : "mark",
    text: whole,
  }));
}

function isAscii(text: string): boolean {
  return !/[\u0080-\uffff]/.test(text);
}

/** Lower case, and no accents on Latin letters. */
export function fold(word: string): string {
  const lower = word.toLowerCase();
  return /[\u00c0-\u024f\u1e00-\u1eff]/.test(lower) ? lower.normalize("NFD").replace(/[\u0300-\u036f]/g, "") : lower;
}

/** The words inside an identifier or a path: `getHTTPClient` and `get_http_client` have the same three. */
export function partsOf(identifier: string): string[] {
  return identifier
    .split(/[!-/:-@[-`{-~]+|(?<=[a-z\d])(?=[A-Z][a-zA-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})/)
    .filter(Boolean);
}

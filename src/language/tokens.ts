/** Cutting a text into its written pieces, before anything is looked up. */

export interface Token {
  /** `dense` is a run of a script that puts no spaces between its words. */
  kind: "path" | "number" | "word" | "dense" | "mark";
  text: string;
}

// Plain ranges and no lookbehind: Unicode properties and lookbehind make every process slower to
// start.
const LETTER = "[\\w\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u0dff\\u0f00-\\u1fff]";
const DENSE =
  "[\\u0e00-\\u0eff\\u3005\\u3041-\\u30fa\\u30fc" +
  "\\u3400-\\u9fff\\uac00-\\ud7af\\ud840-\\ud888\\udc00-\\udfff]";
const URL = "https?://[!-~]*[\\w/]";
const PATH = "[\\w.~-]{0,60}/[\\w./{}:-]{0,200}[\\w/}]|[\\w.~-]{1,60}/";
const DATE_OR_TIME = "\\d{4}[-/]\\d\\d?[-/]\\d\\d?\\b|\\d\\d?:\\d\\d[:\\d]*";
const NUMBER = `#?\\d+(?:,\\d{3}\\b|\\.[\\dx]+|e-\\d+)*${LETTER}*`;
const WORD = `${LETTER}+(?:[.'&]${LETTER}+)*(?:\\+\\+|#\\B)?`;
const EMOJI = "[\\ud800-\\ud83f][\\udc00-\\udfff]";
const TOKEN = new RegExp(
  `(${DATE_OR_TIME})|(${URL}|${PATH})|(${NUMBER})|(${WORD})|(${DENSE}+)| - |${EMOJI}|` +
    `[^\\s"'*-]|\\n`,
  "g",
);

/** Full-width letters become plain ones, and a hyphen counts as a space. */
export function tokensOf(text: string): Token[] {
  const plain = isAscii(text)
    ? text
    : text
        .normalize("NFKC")
        .replaceAll("’", "'")
        .replace(/[“”‘‐]/g, " ");
  const tokens: Token[] = [];
  for (const found of plain.matchAll(TOKEN)) {
    const kind = found[4]
      ? "word"
      : found[1] || found[3]
        ? "number"
        : found[2]
          ? "path"
          : found[5]
            ? "dense"
            : "mark";
    if (kind === "path" && !isPath(found[0])) tokens.push(...aroundSlashes(found[0]));
    else tokens.push({ kind, text: found[0] });
  }
  return tokens;
}

/** "src/main.ts", "/health" and "docs/" are paths. "req/s" and "read/write" are not. */
function isPath(text: string): boolean {
  return /^\/.{4}|^\.|\/$|\/.*[./]/.test(text);
}

function aroundSlashes(text: string): Token[] {
  return text
    .split("/")
    .flatMap((part, at): Token[] => [
      ...(at > 0 ? [{ kind: "mark", text: "/" } as const] : []),
      ...tokensOf(part),
    ]);
}

function isAscii(text: string): boolean {
  return !/[\u0080-\uffff]/.test(text);
}

/** Lower case, and no accents on Latin letters. */
export function fold(word: string): string {
  const lower = word.toLowerCase();
  return /[\u00c0-\u024f\u1e00-\u1eff]/.test(lower)
    ? lower.normalize("NFD").replace(/[\u0300-\u036f]/g, "")
    : lower;
}

/** The words in an identifier or path: `getHTTPClient` and `get_http_client` give the same. */
export function partsOf(identifier: string): string[] {
  const spaced = identifier.replace(
    /([a-z\d])([A-Z][a-zA-Z])|([A-Z]{2})([A-Z][a-z]{2})/g,
    "$1$3 $2$4",
  );
  return spaced.split(/[ -/:-@[-`{-~]+/).filter(Boolean);
}

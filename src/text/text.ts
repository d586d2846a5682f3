/** Users' text stays text: how it is read from bytes, and how it is made safe to show. */
import { badInput } from "../system/errors.ts";

export const LIMITS = {
  textCharacters: 32_000,
  proposalBytes: 1 << 20,
  nesting: 32,
  batchBytes: 64 << 20,
  importBytes: 16 << 20,
} as const;

/**
 * Reads a file's bytes, dropping a byte-order mark. Bytes that are not in the encoding are refused,
 * never replaced.
 */
export function decode(bytes: Uint8Array, source: string, encoding = "utf-8"): string {
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (error) {
    if (error instanceof RangeError) {
      throw badInput(
        "bad_encoding",
        `No encoding is called "${encoding}".`,
        "Try utf-16le, gbk or windows-1252.",
      );
    }
    throw notEncodedAs(encoding, source);
  }
  if (text.includes("\0")) throw notEncodedAs(encoding, source);
  return text;
}

function notEncodedAs(encoding: string, source: string): Error {
  return badInput(
    "bad_encoding",
    `${source} is not ${encoding.toUpperCase()} text.`,
    "Save it as UTF-8, or name its encoding: --encoding utf-16le (or gbk, shift_jis, " +
      "windows-1252).",
  );
}

/** A text as it is stored: line feeds only, no space around it, no half of a surrogate pair. */
export function tidy(text: string): string {
  return text.replace(/\r\n?/g, "\n").trim().toWellFormed();
}

// Control characters other than tab and line feed, line separators, and the marks that reorder
// text.
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the purpose
const UNSAFE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/**
 * Spells out the characters that a terminal would obey. The spelling is JSON's, so JSON stays valid
 * and equal.
 */
export function visible(text: string): string {
  return text.replace(
    UNSAFE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Cuts a text to at most `limit` characters, never in the middle of one. */
export function truncate(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const start = text.slice(0, 2 * limit + 2);
  if (!/[\ud800-\udbff]/.test(start)) return `${start.slice(0, limit - 1)}…`;
  const characters = Array.from(start);
  return characters.length <= limit ? text : `${characters.slice(0, limit - 1).join("")}…`;
}

export function oneLine(text: string, limit = Number.POSITIVE_INFINITY): string {
  return truncate(visible(text.replace(/\s+/g, " ").trim()), limit);
}

/** "1 entry", "2 entries". */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

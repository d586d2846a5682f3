/**
 * The erased words, for finding them where nothing records a source: to name what quotes them, and
 * to clear files that have no structure. No entry or task is ever changed by such a match.
 */
import { plain } from "../document/entry.ts";
import { escapeInline } from "../document/markdown.ts";
import { ERASED } from "../text/secrets.ts";

/** Anything shorter is found everywhere. */
const SHORTEST = 4;

/** Letters mixed with digits, like a password: somebody may have quoted just that. */
const isOdd = (word: string): boolean => word.length >= 6 && /\d/.test(word) && /[a-z]/.test(word);

export class Passages {
  private readonly lines = new Set<string>();
  private readonly oddWords = new Set<string>();

  add(text: string): void {
    for (const line of text.split("\n").map((one) => one.trim())) {
      if (line.length < SHORTEST || ERASED.includes(line) || !/[\p{L}\p{N}]/u.test(line)) continue;
      for (const form of [line, escapeInline(line), JSON.stringify(line).slice(1, -1)])
        this.lines.add(plain(form));
      for (const word of plain(line).split(/[^a-z\d]+/)) if (isOdd(word)) this.oddWords.add(word);
    }
  }

  areIn(text: string): boolean {
    const searched = plain(text.replaceAll(ERASED, " "));
    for (const passages of [this.lines, this.oddWords])
      for (const passage of passages) if (isAmongWords(searched, passage)) return true;
    return false;
  }

  eraseFrom(text: string, shortest = SHORTEST): string {
    const searched = plain(text);
    return [...this.lines]
      .filter((line) => line.length >= shortest && searched.includes(line))
      .sort((one, other) => other.length - one.length)
      .reduce((rest, line) => rest.normalize("NFC").replace(patternFor(line), ERASED), text);
  }
}

/** Scripts that put no space between words have no edges to look for. */
function isAmongWords(text: string, passage: string): boolean {
  const joins = (before: number): boolean => /^[a-z\d]{2}$/.test(text.slice(before, before + 2));
  for (let at = text.indexOf(passage); at >= 0; at = text.indexOf(passage, at + 1)) {
    // In JSON a line starts after the `n` of an escape.
    const starts = at === 0 || !joins(at - 1) || text[at - 2] === "\\";
    if (starts && !joins(at + passage.length - 1)) return true;
  }
  return false;
}

function patternFor(line: string): RegExp {
  const words = line.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+");
  const start = /^[a-z\d]/.test(line) ? "(?:(?<![a-z\\d])|(?<=\\\\[nt]))" : "";
  return new RegExp(`${start}${words}${/[a-z\d]$/.test(line) ? "(?![a-z\\d])" : ""}`, "gi");
}

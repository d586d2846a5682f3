/**
 * Finds the entry that an earlier import made of the same words, cut elsewhere between text and
 * basis. A record without an id has nothing else to be known by.
 */
import type { Content, Entry } from "../document/entry.ts";
import type { SourcePart } from "./part.ts";

/** What an import adds to a record's first line, which is no word of the file's. */
const REMARK = / \((?:proposed|rejected|status: .*|amended (?:by .*|in part))\)$/m;

function wordsOf({ text, basis = "" }: Pick<Content, "text" | "basis">): string {
  const words = `${text.replace(REMARK, "")} ${basis}`.match(/[\p{L}\p{N}]+/gu);
  return [...new Set(words)].sort().join(" ");
}

export class Recuts {
  private byWords?: Map<string, Entry>;

  /** `imported` gives the live entries that imports made. */
  constructor(private readonly imported: () => Entry[]) {}

  earlierCut({ section, content }: SourcePart): Entry | undefined {
    const { text, basis } = content;
    if (!basis) return undefined;
    this.byWords ??= new Map(this.imported().map((entry) => [wordsOf(entry), entry]));
    // An index or a template was once a note with the whole file as its text.
    const entry = this.byWords.get(wordsOf(section === "notes" ? { text: basis } : content));
    return entry?.text === text ? undefined : entry;
  }
}

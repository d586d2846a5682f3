/** What a crowded brief shows first: warnings before plain notes, and lists of files last. */
import type { BriefEntry } from "./origin.ts";

const HARM = new RegExp(
  "\\b(?:cannot|can't|replaces|overwrites|wipes?|destroys?|erases?|loses|data loss|" +
    "irreversibl[ey]|careful|caution|beware|danger(?:ous)?)\\b|⚠|注意|警告",
  "i",
);
const ALARM = /\b(?:critical|warning|important|never|do not|don't|must)\b|重要|禁止/i;
const FILE_ITEM = /^\s*(?:[-*+]|\d+[.)]) \W{0,4}[\w.@-]*(?:\/[\w.@*/-]+|\w\.[a-z]{1,5}\b)/;

/** So many of a file's notes are weighed. A large store is never read whole. */
const MOST_WEIGHED = 200;

export const warnsOfHarm = (text: string): boolean => HARM.test(text);

/** The lowest is shown first. */
function rankOf({ text }: BriefEntry): number {
  const lines = text.split("\n").filter((line) => line.trim());
  if (lines.some((line) => HARM.test(line) && ALARM.test(line))) return 0;
  const isFileList = 2 * lines.filter((line) => FILE_ITEM.test(line)).length >= lines.length;
  if (HARM.test(text)) return isFileList ? 2 : 1;
  if (isFileList) return 4;
  return ALARM.test(text) ? 2 : 3;
}

/** Only a file's notes change places, and only among themselves. */
export function* warningsFirst(entries: Iterable<BriefEntry>): Generator<BriefEntry> {
  const run: BriefEntry[] = [];
  const ranked = (): BriefEntry[] =>
    run
      .splice(0)
      .map((entry) => ({ entry, rank: rankOf(entry) }))
      .sort((one, other) => one.rank - other.rank)
      .map(({ entry }) => entry);
  for (const entry of entries) {
    if (run[0]?.file !== entry.file || run.length === MOST_WEIGHED) yield* ranked();
    if (entry.file) run.push(entry);
    else yield entry;
  }
  yield* ranked();
}

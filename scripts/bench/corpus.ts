/**
 * Repeatable notes for the benchmark. As in real ones, a few words are in many notes and most words
 * in few.
 */
import type { ListSection } from "../../src/document/sections.ts";

const split = (words: string): string[] => words.split(" ");
const NOUNS = split(
  "service request user file test job cache queue client token worker schema upload index config report session " +
    "encoder player invoice manifest caption segment preview playlist receipt tenant webhook migration dashboard " +
    "bucket replica thumbnail subtitle quota audit locale bundle route header cursor digest snapshot watermark " +
    "ledger checkout coupon avatar inbox sidebar tooltip firmware sensor shard lease beacon transcript codec",
);
const VERBS = split(
  "reads writes validates streams batches signs compresses indexes renders records checks sends",
);
const LINKS = split("through for with from within");
const SYLLABLES = split("ba ko mi ru te lo sa vi ne du fa go hi ju ky ze");

/** For sentences that are nearly alike, which give the judge most work. */
export const PARTS: string[] = split(
  "encoder uploader scheduler player billing search archive gateway thumbnailer notifier",
);
export const THINGS: string[] = split(
  "manifests captions invoices segments previews playlists receipts",
);

/** Half are of the kinds that the judge compares. */
const SECTIONS = split(
  "decisions decisions decisions evidence_log evidence_log notes completed completed next_actions open_questions",
) as ListSection[];

export interface Note {
  section: ListSection;
  content: string;
}

export function noteNumber(number: number): Note {
  let state = (number + 1) * 2654435761;
  const random = (): number => {
    state = ((state % 2147483647) * 48271) % 2147483647;
    return state / 2147483647;
  };
  const pick = (words: string[]): string => words[Math.floor(random() ** 2 * words.length)] ?? "";
  const name = (): string => pick(SYLLABLES) + pick(SYLLABLES) + pick(SYLLABLES) + pick(SYLLABLES);
  const thing = (): string => `the ${name()} ${pick(NOUNS)}`;
  const content = `Each ${pick(NOUNS)} of ${thing()} ${pick(VERBS)} ${thing()} ${pick(LINKS)} ${thing()} ${pick(NOUNS)}`;
  return { section: SECTIONS[number % SECTIONS.length] ?? "notes", content };
}

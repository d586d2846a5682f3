import type { Handoff } from "../record.ts";
import { CHINESE } from "./chinese.ts";
import { ENGLISH } from "./english.ts";

/**
 * All that a package and a prompt say in our own voice. Field names and their values stay English
 * in both languages.
 */
export type Words = typeof ENGLISH;

export function wordsOf({ lang }: Pick<Handoff, "lang">): Words {
  return lang === "zh" ? CHINESE : ENGLISH;
}

/** Where the store's judge reads, it chooses the sections that the rules could only guess. */
import { type Gate, isModel } from "../gate/gate.ts";
import { sortWithModel } from "../gate/model/sort.ts";
import { count } from "../text/text.ts";
import { isOwnMarkdown } from "./own-markdown.ts";
import type { Source, SourcePart } from "./part.ts";
import { stepsFor } from "./steps.ts";

const TICKED = /^[\s>]*(?:(?:[-*+]|\d+[.)]|#+)\s+)?(?:\[[xX]\]|~~)|✅/;

export interface Sorted {
  /** The gate to import through. It does not wait again for a judge that gave no answer here. */
  gate: Gate;
  warnings: string[];
}

/** Changes the `section` of the parts that the judge sorts, and nothing that they say. */
export async function sortParts(
  gate: Gate,
  sources: readonly Source[],
  parts: readonly SourcePart[],
  progress: (message: string) => void,
): Promise<Sorted> {
  const { judge, store } = gate;
  if (!isModel(judge)) return { gate, warnings: [] };
  const steps = store.read((sql) => stepsFor(sql, parts, ""));
  const open = guessed(sources, parts).filter((part) => {
    const step = steps.get(part);
    return !step?.earlier && !step?.present;
  });
  // Parts that say the same share a step, and so an answer.
  const groups = [...Map.groupBy(open, (part) => steps.get(part)).values()];
  const questions = groups.map((group) => {
    const { under = [], content, section } = group[0] as SourcePart;
    return { headings: under, text: content.text, guess: section };
  });
  const { sections, problem, isSilent } = await sortWithModel(gate, judge, questions, progress);
  for (const [index, section] of sections.entries())
    for (const part of groups[index] ?? []) Object.assign(part, { guess: part.section, section });
  const left = count(groups.slice(sections.length).flat().length, "part");
  return {
    gate: isSilent ? { ...gate, obstacle: gate.obstacle ?? problem } : gate,
    warnings: problem ? [`The built-in rules sorted ${left} in the judge's place. ${problem}`] : [],
  };
}

/** The parts that have their section from a heading, and not from a status, a field or a tick. */
function guessed(sources: readonly Source[], parts: readonly SourcePart[]): SourcePart[] {
  const lines = new Map(
    sources.flatMap(({ file, text }) => (isOwnMarkdown(text) ? [] : [[file, text.split("\n")]])),
  );
  return parts.filter(({ file, line = 0, under, section, record, retired, hasStatus }) => {
    const opening = lines.get(file)?.[line - 1];
    if (opening === undefined || !under || record || retired || hasStatus) return false;
    return section !== "goal" && !(section === "completed" && TICKED.test(opening));
  });
}

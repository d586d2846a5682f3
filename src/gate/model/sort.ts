/** Having a model sort parts into sections, a batch at a time and with no lock held. */
import { runtime } from "#runtime";
import type { Section } from "../../document/sections.ts";
import { type Model, TooLong } from "../../judge/model.ts";
import {
  answerOf,
  BadSorting,
  type PartToSort,
  sectionsIn,
  sortingPrompt,
} from "../../judge/sorting.ts";
import { truncate } from "../../text/text.ts";
import type { Gate } from "../gate.ts";
import { modelKeyOf } from "./answers.ts";
import { Calls } from "./calls-table.ts";
import { askInTime, BATCH, deadlineFor, problemOf } from "./limits.ts";

/** A part's opening is enough to tell its kind. */
const TEXT_CHARACTERS = 1000;
const HEADING_CHARACTERS = 120;

/** Where keywords tell this many sections apart, a model that sees only one is too weak. */
const VARIED = 3;

export interface Sorting {
  /** For the first parts: all of them, unless there is a problem. */
  sections: Section[];
  problem?: string;
  /** No answer came at all, so that asking anything else would be another wait in vain. */
  isSilent?: boolean;
}

export async function sortWithModel(
  gate: Gate,
  model: Model,
  parts: readonly PartToSort[],
  progress: (message: string) => void,
): Promise<Sorting> {
  const sections: Section[] = [];
  let size = BATCH;
  while (sections.length < parts.length) {
    progress(`Sorting part ${sections.length + 1} of ${parts.length}`);
    const batch = parts.slice(sections.length, sections.length + size).map(shortened);
    try {
      sections.push(...(await sortBatch(gate, model, batch)));
    } catch (error) {
      if (error instanceof TooLong && batch.length > 1) {
        size = batch.length >> 1;
        continue;
      }
      const isSilent = !(error instanceof BadSorting || error instanceof TooLong);
      return { sections, problem: problemOf(gate, error), isSilent };
    }
    const guesses = new Set(parts.slice(0, sections.length).map(({ guess }) => guess));
    if (new Set(sections).size === 1 && guesses.size >= VARIED)
      return { sections: [], problem: new BadSorting("puts everything in one section").message };
  }
  return { sections };
}

function shortened({ headings, text, guess }: PartToSort): PartToSort {
  return {
    headings: headings.map((heading) => truncate(heading, HEADING_CHARACTERS)),
    text: truncate(text, TEXT_CHARACTERS),
    guess,
  };
}

/** The answer is kept, so that an import does what its dry run showed and pays only once. */
async function sortBatch(gate: Gate, model: Model, batch: PartToSort[]): Promise<Section[]> {
  const { root, env } = gate.store;
  const prompt = sortingPrompt(batch);
  const key = runtime.sha256(JSON.stringify([modelKeyOf(gate), prompt]));
  const now = env.now().getTime();
  const kept = gate.obstacle ? undefined : Calls.in(root, (calls) => calls.sorting(key, now));
  if (kept) return sectionsIn(kept, batch);
  const reply = await askInTime(gate, model, deadlineFor(gate, batch.length), (metered, signal) =>
    metered.ask(prompt, signal),
  );
  const sections = sectionsIn(reply.text, batch);
  Calls.in(root, (calls) => calls.keepSorting(key, answerOf(sections), now));
  return sections;
}

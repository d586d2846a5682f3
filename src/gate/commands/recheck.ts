import * as z from "zod/mini";
import { defineOperation } from "../../operations/operation.ts";
import { EXIT } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { lines } from "../../text/style.ts";
import { count, visible } from "../../text/text.ts";
import { insisting } from "../gate.ts";
import { gateFor } from "../open.ts";
import { finishAbandoned, retryHeld } from "../retry.ts";
import { type Reviewed, reviewEntries } from "../review.ts";
import type { Verdict } from "../verdict.ts";
import { verdictText } from "./verdict-text.ts";

export interface Rechecked extends Reviewed {
  /** The verdicts on the proposals that were finished. */
  results: Verdict[];
  /** The escalations that still wait for the judge. */
  waiting: string[];
}

export const recheck = defineOperation({
  name: "recheck",
  summary: "Put to the judge what it has not had its say on",
  details:
    "It finishes the proposals that an outage or a dead process left behind. " +
    "It has the store's judge look at the entries that only\n" +
    "the built-in rules cleared, and opens a dispute for each clash. " +
    "It exits 3 if anything is left held.",
  examples: ["recheck", "recheck E-3"],
  input: z.object({
    ids: z.optional(
      field.list(field.id("Only these escalations, even if the judge refused their text")),
    ),
    unreviewed: field.flag("Leave out the entries from before the store had this judge"),
  }),
  positionals: ["ids"],
  access: "write",
  async run({ ids = [], unreviewed }, context): Promise<Rechecked> {
    const [gate, { author }] = [insisting(await gateFor(context)), context];
    const abandoned = ids.length > 0 ? [] : await finishAbandoned(gate, author);
    const { results, waiting, problem } = await retryHeld(gate, author, ids);
    const progress = (message: string): void => context.progress(message);
    const skipped: Reviewed = { reviewed: 0, unreviewed: 0, opened: [], problem };
    const review =
      ids.length > 0 || problem
        ? skipped
        : await reviewEntries(gate, author, { earlier: !unreviewed, progress });
    return { results: [...abandoned, ...results], waiting, ...review };
  },
  text: ({ results, waiting, reviewed, unreviewed, opened, problem }, style) =>
    lines(
      results.map((verdict) => `${verdict.proposal}: ${verdictText(verdict, style)}`),
      reviewed > 0 &&
        `The judge looked at ${count(reviewed, "entry", "entries")} and found ` +
          `${count(opened.length, "clash", "clashes")}. ${opened.join(" ")}`,
      waiting.length > 0 && style.warn(`Still waiting for the judge: ${waiting.join(", ")}`),
      unreviewed > 0 &&
        style.warn(`${count(unreviewed, "entry is", "entries are")} still to be looked at.`),
      problem && style.warn(visible(problem)),
    ) || "Nothing was waiting for the judge.",
  exit: ({ results, opened, problem }) =>
    problem || opened.length > 0 || results.some(({ action }) => action === "escalate")
      ? EXIT.held
      : EXIT.done,
});

export const operations = [recheck];

/** The tools that read. Each list comes a page at a time, with `next` saying where to go on. */

import * as z from "zod/mini";
import { brief } from "../../brief/commands/brief.ts";
import { search } from "../../brief/commands/search.ts";
import { status } from "../../brief/commands/status.ts";
import { filterFields, isFiltering } from "../../document/filter.ts";
import { escalations } from "../../gate/commands/escalations.ts";
import { history } from "../../history/commands/history.ts";
import type { Context } from "../../operations/context.ts";
import { review } from "../../review/commands.ts";
import { badInput } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { bytesOf, page, roomOf, shrink } from "../bounds.ts";
import { check, perform, performAll, type Tool } from "../tool.ts";
import { readPart } from "./part.ts";

const DEFAULT_LIMIT = 50;
const MOST_ITEMS = 200;
const pageLimit = (asked = DEFAULT_LIMIT): number => Math.min(asked, MOST_ITEMS);

const statusInput = z.object({
  search: z.optional(field.text("Words to look for")),
  since: brief.input.shape.since as z.ZodMiniType<string | number | undefined>,
  show: z.optional(field.id("A section or an entry's id")),
  offset: z.optional(field.whole("Where the last page ended")),
  review: field.flag("List the notes that have gone stale"),
  ...filterFields,
});

async function overview(
  { search: words, since }: z.output<typeof statusInput>,
  context: Context,
): Promise<object> {
  const state = await perform(status, {}, context);
  const { author_ref, brief: text } = await perform(brief, { since }, context);
  const summary = { ...shrink(state, 4000), author_ref, brief: text };
  if (!words) return summary;
  const { results } = await perform(search, { text: words }, context);
  return { ...summary, results: page(results, roomOf(context) - bytesOf(summary) - 100) };
}

export const getStatus: Tool = {
  name: "get_status",
  description: "Call first: the shared handoff's version and brief. review lists stale notes.",
  access: "read",
  input: statusInput,
  notes: {
    show: "A section or id, in full",
    since: "A version",
  },
  async run(given, context) {
    const asked = check(statusInput, given);
    const { search: words, show: named, offset = 0, author, branch } = asked;
    if (asked.review) {
      const { findings } = await perform(review, {}, context);
      return { total: findings.length, findings: page(findings, roomOf(context) - 1000) };
    }
    const filter = { author, branch };
    if (isFiltering(filter) && !named)
      throw badInput("bad_input", "author and branch go with show.", "Name a section in show.");
    if (words && named)
      throw badInput("bad_input", "Give search or show, not both.", "Call it once for each.");
    return named ? readPart(named, offset, context, filter) : overview(asked, context);
  },
};

export const getHistory: Tool = {
  name: "get_history",
  description: "Log events, oldest first. Pass next as since.",
  access: "read",
  input: history.input,
  async run(given, context) {
    const limit = pageLimit(check(history.input, given).limit);
    const found = await performAll(history, { ...given, limit: limit + 1 }, context);
    const events = page(found.slice(0, limit), roomOf(context) - 1000);
    return { events, next: found.length > events.length ? events.at(-1)?.seq : null };
  },
};

const escalationsInput = z.extend(escalations.input as z.ZodMiniObject, {
  ask: z.optional(field.id("The escalation to put to the user")),
});

export const listEscalations: Tool = {
  name: "list_escalations",
  description: "What waits for a person. Pass next as after. ask: E-n lets the user rule.",
  // Asking changes nothing. What is then written is the person's own doing, and needs no approval.
  access: "read",
  input: escalationsInput,
  async run(given, context) {
    const { ask, id = ask } = check(escalationsInput, given) as { ask?: string; id?: string };
    if (ask && id !== ask)
      throw badInput("bad_input", "Give id or ask, not both.", "Call it once for each.");
    if (ask) return (await import("../ask/ask.ts")).askPerson(ask, context);
    const limit = pageLimit(check(escalations.input, given).limit);
    const found = await perform(escalations, { ...given, limit }, context);
    const kept = page(found.escalations, roomOf(context) - 1000);
    return {
      escalations: kept,
      next: kept.length < found.escalations.length ? kept.at(-1)?.id : found.next,
    };
  },
};

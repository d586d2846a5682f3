/** The tools that read. Each list comes a page at a time, with `next` saying where to go on. */
import * as z from "zod/mini";
import type { Entry } from "../../document/entry.ts";
import * as field from "../../document/fields.ts";
import { isTextSection, matchName, SECTIONS, sectionOf } from "../../document/sections.ts";
import { badInput } from "../../errors.ts";
import { brief } from "../../operations/brief.ts";
import type { Context } from "../../operations/context.ts";
import { escalations } from "../../operations/escalations.ts";
import { history } from "../../operations/history.ts";
import { search } from "../../operations/search.ts";
import { show } from "../../operations/show.ts";
import { status } from "../../operations/status.ts";
import { currentVersion, liveEntries, liveEntry } from "../../store/entries.ts";
import { bytesOf, page, RESULT_BYTES, shrink, textPage } from "../bounds.ts";
import { check, perform, performAll, type Tool } from "../tool.ts";

const DEFAULT_LIMIT = 50;
const MOST_ITEMS = 200;
const pageLimit = (asked = DEFAULT_LIMIT): number => Math.min(asked, MOST_ITEMS);

/** What is left for search results is never less than this. The brief gives way. */
const SEARCH_BYTES = 4000;

const statusInput = z.object({
  search: z.optional(field.text("Words to look for")),
  show: z.optional(field.id("A section or an entry's id")),
  offset: z.optional(field.whole("Where the last page ended")),
});

async function overview(words: string | undefined, context: Context): Promise<object> {
  const [state, briefed] = [await perform(status, {}, context), await perform(brief, {}, context)];
  const summary = shrink(
    { ...shrink(state, 4000), author_ref: briefed.author_ref, brief: briefed.brief },
    RESULT_BYTES - SEARCH_BYTES,
  );
  if (!words) return summary;
  const { results } = await perform(search, { text: words }, context);
  return { ...summary, results: page(results, RESULT_BYTES - bytesOf(summary) - 100) };
}

/** A list by its entries, and one entry or text by its characters, so that all of the document can be read. */
async function part(named: string, offset: number, context: Context): Promise<object> {
  const section = matchName(named, SECTIONS);
  const nextAfter = (kept: number, all: number): number | null => (offset + kept < all ? offset + kept : null);
  const [version, entries] = context.store().read((sql) => {
    const live = section ? liveEntries(sql, section) : [sectionOf(named) && liveEntry(sql, named)];
    return [currentVersion(sql), live.filter((entry) => typeof entry === "object")] as const;
  });
  if (section && !isTextSection(section)) {
    const kept = page(entries.slice(offset, offset + MOST_ITEMS));
    return { version, section, total: entries.length, entries: kept, next: nextAfter(kept.length, entries.length) };
  }
  const { text, ...details } =
    entries[0] ?? (section ? { id: section, text: "" } : ((await perform(show, { part: named }, context)) as Entry));
  const kept = textPage(text.slice(offset), RESULT_BYTES - 6000);
  return { version, entry: { ...shrink(details, 5000), text: kept }, next: nextAfter(kept.length, text.length) };
}

export const getStatus: Tool = {
  name: "get_status",
  description: "Call first: the shared handoff's version and brief (goal, state, next actions, decisions).",
  access: "read",
  input: statusInput,
  notes: { search: "Also find entries", show: "Instead read a section or id in full", offset: "show's last next" },
  async run(given, context) {
    const { search: words, show: named, offset = 0 } = check(statusInput, given);
    if (words && named) throw badInput("bad_input", "Give search or show, not both.", "Call it once for each.");
    return named ? part(named, offset, context) : overview(words, context);
  },
};

export const getHistory: Tool = {
  name: "get_history",
  description: "Log events, oldest first: all, or those about an id. Pass next as since.",
  access: "read",
  input: history.input,
  async run(given, context) {
    const limit = pageLimit(check(history.input, given).limit);
    const found = await performAll(history, { ...given, limit: limit + 1 }, context);
    const events = page(found.slice(0, limit));
    return { events, next: found.length > events.length ? events.at(-1)?.seq : null };
  },
};

export const listEscalations: Tool = {
  name: "list_escalations",
  description: "What waits for a person's ruling, with both sides. Pass next as after.",
  access: "read",
  input: escalations.input,
  async run(given, context) {
    const limit = pageLimit(check(escalations.input, given).limit);
    const found = await perform(escalations, { ...given, limit }, context);
    const kept = page(found.escalations);
    return { escalations: kept, next: kept.length < found.escalations.length ? kept.at(-1)?.id : found.next };
  },
};

/** Reading anything in full, a page at a time: a list by entries, a text by characters. */

import { show } from "../../brief/commands/show.ts";
import type { Entry } from "../../document/entry.ts";
import type { EntryFilter } from "../../document/filter.ts";
import { SECTIONS, sectionOf } from "../../document/sections.ts";
import { history } from "../../history/commands/history.ts";
import type { Context } from "../../operations/context.ts";
import { matchName } from "../../text/ids.ts";
import { page, roomOf, shrink, textPage } from "../bounds.ts";
import { perform, performAll } from "../tool.ts";

const DETAIL_BYTES = 5000;

function nextOffset(end: number, length: number): number | null {
  return end < length ? end : null;
}

function textFrom(
  whole: string,
  offset: number,
  bytes: number,
): { text: string; next: number | null } {
  const text = textPage(whole.slice(offset), bytes - DETAIL_BYTES - 1000);
  return { text, next: nextOffset(offset + text.length, whole.length) };
}

export async function readPart(
  named: string,
  offset: number,
  context: Context,
  filter: EntryFilter = {},
): Promise<object> {
  const bytes = roomOf(context);
  const section = matchName(named, SECTIONS);
  if (!section && !sectionOf(named)) {
    // A task, a message or a handoff is all in its events.
    const events = await performAll(history, { id: named }, context);
    return {
      id: named,
      ...textFrom(events.map((event) => JSON.stringify(event)).join("\n"), offset, bytes),
    };
  }
  const shown = await perform(show, { part: named, ...filter }, context);
  if ("id" in shown)
    return {
      ...shrink({ ...shown, text: undefined }, DETAIL_BYTES),
      ...textFrom(shown.text, offset, bytes),
    };
  const { meta, [section ?? "goal"]: body = "", ...marks } = shown;
  const about = { section, version: meta.version, ...marks };
  if (typeof body === "string") return { ...about, ...textFrom(body, offset, bytes) };
  const entries: Entry[] = page(body.slice(offset), bytes - 1000);
  return {
    ...about,
    total: body.length,
    entries,
    next: nextOffset(offset + entries.length, body.length),
  };
}

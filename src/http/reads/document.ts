import * as z from "zod/mini";
import { searchStore } from "../../brief/search.ts";
import { differenceBetween } from "../../document/between.ts";
import type { Entry } from "../../document/entry.ts";
import {
  countEntries,
  currentVersion,
  findVersion,
  liveEntry,
  metaOf,
  newestEntries,
} from "../../document/queries.ts";
import { LISTS, SECTIONS, TEXTS } from "../../document/sections.ts";
import { byUrgency, rankOfEntry } from "../../history/urgency.ts";
import { TEAM_SECTIONS } from "../../team/search.ts";
import * as field from "../../text/fields.ts";
import { markDifferences, type Piece, unmarked } from "../../text/word-marks.ts";
import { annotator } from "./annotated.ts";
import { pageRead } from "./read.ts";

const outlineInput = z.object({
  section: z.optional(field.oneOf(SECTIONS, "Only this section")),
  limit: field.whole("At most this many of a section", 1),
});

/** The newest entries of each section. */
export const outline = pageRead("outline", outlineInput, (sql, { section, limit }) => {
  const entries = [
    ...(section ? [] : TEXTS.flatMap((id) => liveEntry(sql, id) ?? [])),
    ...LISTS.filter((list) => list === (section ?? list)).flatMap((list) =>
      newestEntries(sql, list, limit),
    ),
  ];
  return {
    version: currentVersion(sql),
    counts: countEntries(sql),
    entries: entries.map(annotator(sql)),
  };
});

const searchInput = z.extend(outlineInput, { text: field.text("The words to look for") });

/** What `search --all` finds, with each live entry in full. */
export const found = pageRead("found", searchInput, (sql, { text, section, limit }, { env }) => {
  const sections = section ? [section] : [...SECTIONS, ...TEAM_SECTIONS];
  const hits = searchStore(sql, { text, sections, all: true, limit: limit + 1, now: env.now() });
  const annotate = annotator(sql);
  return {
    version: currentVersion(sql),
    more: hits.length > limit,
    hits: hits.slice(0, limit).map((hit) => {
      const entry = liveEntry(sql, hit.id);
      return { ...hit, entry: entry && annotate(entry) };
    }),
  };
});

export interface MarkedEntry extends Entry {
  pieces: Piece[];
}

/**
 * A lineage or a list of changes is cut after this many, and only the first few have their words
 * compared.
 */
export const MOST_SHOWN = 200;
export const MOST_MARKED = 30;

export interface EntryChange {
  before?: MarkedEntry;
  after?: MarkedEntry;
}

const changesInput = z.object({
  from: field.version("The earlier version"),
  to: field.version("The later one"),
  limit: z.optional(field.whole("At most this many, the most urgent first", 1)),
});

/** What differs between two versions. An entry that replaced another is shown as one change. */
export const changes = pageRead("changes", changesInput, (sql, input) => {
  const [from, to] = [findVersion(sql, input.from), findVersion(sql, input.to)];
  const { added, changed, removed } = differenceBetween(sql, from, to);
  const gone = new Map(removed.map((entry) => [entry.id, entry]));
  const pairs: { before?: Entry; after?: Entry }[] = added.map((after) => {
    const before = after.supersedes?.map((id) => gone.get(id)).find(Boolean);
    if (before) gone.delete(before.id);
    return { before, after };
  });
  const all = [
    ...pairs,
    ...changed,
    ...[...gone.values()].map((before) => ({ before, after: undefined })),
  ];
  const ranked = byUrgency(all, ({ before, after }) => rankOfEntry((after ?? before) as Entry));
  const shown = ranked
    .slice(0, input.limit ?? MOST_SHOWN)
    .map(({ before, after }, index): EntryChange => {
      const [old, fresh] =
        before && after && index < MOST_MARKED
          ? markDifferences(before.text, after.text)
          : [unmarked(before?.text ?? ""), unmarked(after?.text ?? "")];
      return {
        before: before && { ...before, pieces: old },
        after: after && { ...after, pieces: fresh },
      };
    });
  return { from, to: metaOf(sql, to), total: all.length, shown };
});

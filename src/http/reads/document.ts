import * as z from "zod/mini";
import { searchStore } from "../../brief/search.ts";
import { withChallenges } from "../../document/challenge.ts";
import { difference, type Entry } from "../../document/entry.ts";
import {
  countEntries,
  entryAt,
  findVersion,
  idsChangedBetween,
  latestEntry,
  liveEntry,
  metaOf,
  newestEntries,
  requireEntry,
  revisionsOf,
} from "../../document/queries.ts";
import { LISTS, SECTIONS, TEXTS } from "../../document/sections.ts";
import { openChallenges } from "../../gate/challenges.ts";
import { byUrgency, rankOfEntry } from "../../history/urgency.ts";
import type { Sql } from "../../store/sql.ts";
import * as field from "../../text/fields.ts";
import { markDifferences, type Piece, unmarked } from "../../text/word-marks.ts";
import { pageRead } from "./read.ts";

const outlineInput = z.object({
  section: z.optional(field.oneOf(SECTIONS, "Only this section")),
  search: z.optional(field.text("Only the entries nearest to these words")),
  limit: field.whole("At most this many of a section", 1),
});

/** The newest entries of each section, or those that a search finds. */
export const outline = pageRead(
  "outline",
  outlineInput,
  (sql, { section, search, limit }, { env }) => {
    const live = (id: string): Entry[] => [liveEntry(sql, id) ?? []].flat();
    const entries = search
      ? searchStore(sql, {
          text: search,
          limit,
          sections: [...TEXTS, ...LISTS],
          now: env.now(),
        }).flatMap(({ id }) => live(id))
      : [
          ...(section ? [] : TEXTS.flatMap(live)),
          ...LISTS.filter((list) => list === (section ?? list)).flatMap((list) =>
            newestEntries(sql, list, limit),
          ),
        ];
    const challenges = openChallenges(sql);
    return {
      counts: countEntries(sql),
      entries: entries.map((entry) => withChallenges(entry, challenges)),
    };
  },
);

export interface MarkedEntry extends Entry {
  pieces: Piece[];
}

/**
 * A lineage or a list of changes is cut after this many, and only the first few have their words
 * compared.
 */
const MOST_SHOWN = 200;
const MOST_MARKED = 30;

/** An entry with all that it replaced and all that replaced it. */
function familyOf(sql: Sql, id: string): string[] {
  const family = new Set([requireEntry(sql, id).id]);
  for (const member of family) {
    const { supersedes = [], superseded_by } = latestEntry(sql, member) ?? {};
    if (family.size < MOST_SHOWN)
      for (const kin of [supersedes, superseded_by ?? []].flat()) family.add(kin);
  }
  return [...family];
}

/** Every wording that an entry and its forebears and successors have had, newest first. */
export const lineage = pageRead(
  "lineage",
  z.object({ id: field.id("The entry") }),
  (sql, { id }) => {
    const steps = familyOf(sql, id)
      .flatMap((member) => {
        const revisions = revisionsOf(sql, member);
        // Leaving the document is a revision too, but is shown as the last wording's fate.
        return revisions.flatMap((entry, index) => {
          const next = revisions[index + 1];
          const fate = next && next.status !== "active" ? next : undefined;
          if (entry.status !== "active" && index > 0) return [];
          return {
            ...(fate ?? entry),
            version: entry.version,
            updated_at: entry.updated_at,
            reworded: Boolean(next && !fate),
          };
        });
      })
      .sort((one, other) => other.version - one.version)
      .slice(0, MOST_SHOWN);
    return steps.map((step, index) => {
      const earlier = index < MOST_MARKED ? steps[index + 1] : undefined;
      return {
        ...step,
        pieces: earlier ? markDifferences(earlier.text, step.text)[1] : unmarked(step.text),
      };
    });
  },
);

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
  // Reading only these keeps one version's diff cheap in a large document.
  const touched = idsChangedBetween(sql, Math.min(from, to), Math.max(from, to));
  const liveAt = (version: number): Entry[] =>
    touched
      .flatMap((id) => entryAt(sql, id, version) ?? [])
      .filter(({ status }) => status === "active");
  const { added, changed, removed } = difference(liveAt(from), liveAt(to));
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

/** Every state of an entry, its forebears and its successors, and who brought it about. */
import * as z from "zod/mini";
import { type Entry, sameContent, sameWords } from "../../document/entry.ts";
import {
  currentVersion,
  latestEntry,
  liveEntry,
  requireEntry,
  revisionsOf,
} from "../../document/queries.ts";
import { isTextSection } from "../../document/sections.ts";
import { changeOf, type LoggedChange, undoObstacle } from "../../gate/rulings/undo-version.ts";
import type { Sql } from "../../store/sql.ts";
import * as field from "../../text/fields.ts";
import { markDifferences, unmarked } from "../../text/word-marks.ts";
import { type AnnotatedEntry, annotator, basisFrom, proposalBehind } from "./annotated.ts";
import { MOST_MARKED, MOST_SHOWN } from "./document.ts";
import { pageRead } from "./read.ts";

/** A state of an entry, with the ones on either side of it. */
interface Revision {
  entry: Entry;
  before?: Entry;
  next?: Entry;
}

export interface LineageStep extends AnnotatedEntry {
  reworded: boolean;
  /** Where the step wrote no words: what it did, and who did that. */
  deed?: { kind: "restored" | "cited" | "confirmed"; by: string };
  retired_why?: string;
}

/** An entry with all that it replaced and all that replaced it. */
function familyOf(sql: Sql, id: string): string[] {
  const family = new Set([isTextSection(id) ? id : requireEntry(sql, id).id]);
  for (const member of family) {
    const { supersedes = [], superseded_by } = latestEntry(sql, member) ?? {};
    if (family.size < MOST_SHOWN)
      for (const kin of [supersedes, superseded_by ?? []].flat()) family.add(kin);
  }
  return [...family];
}

/** Leaving the document is a revision too, but is shown as the last wording's fate. */
function revisionsIn(sql: Sql, id: string): Revision[] {
  return revisionsOf(sql, id)
    .map((entry, index, all) => ({ entry, before: all[index - 1], next: all[index + 1] }))
    .filter(({ entry, before }) => entry.status === "active" || !before);
}

function isUndoing({ rollback_to, reopened, reverted, undone }: LoggedChange): boolean {
  return (rollback_to ?? reopened ?? reverted ?? undone) !== undefined;
}

function deedOf(sql: Sql, { entry, before }: Revision, change: LoggedChange): LineageStep["deed"] {
  if (isUndoing(change)) return { kind: "restored", by: change.author };
  if (!before || !sameWords(before, entry)) return undefined;
  if (sameContent(before, entry)) return { kind: "confirmed", by: change.author };
  return { kind: "cited", by: proposalBehind(sql, change)?.author_ref ?? change.author };
}

function stepOf(sql: Sql, revision: Revision): LineageStep {
  const { entry, next } = revision;
  const fate = next?.status === "active" ? undefined : next;
  const change = changeOf(sql, entry.id, entry.version);
  // The reason for a replacement stands under the successor.
  const removal = fate?.status === "removed" ? changeOf(sql, entry.id, fate.version) : undefined;
  return {
    ...(fate ?? entry),
    version: entry.version,
    updated_at: entry.updated_at,
    reworded: Boolean(next && !fate),
    summary: proposalBehind(sql, change)?.summary,
    basis_from: basisFrom(sql, entry),
    deed: change && deedOf(sql, revision, change),
    retired_why: proposalBehind(sql, removal)?.summary,
  };
}

/** The version that removed the entry, if undoing that would bring back this entry alone. */
function undoableRemoval(sql: Sql, id: string): number | undefined {
  const last = latestEntry(sql, id);
  const change = last?.status === "removed" ? changeOf(sql, id, last.version) : undefined;
  const isAlone = change && change.put.length + change.retire.length === 1;
  return isAlone && !undoObstacle(sql, change) ? change.version : undefined;
}

export const lineage = pageRead(
  "lineage",
  z.object({ id: field.id("The entry") }),
  (sql, { id }) => {
    const steps = familyOf(sql, id)
      .flatMap((member) => revisionsIn(sql, member))
      .sort((one, other) => other.entry.version - one.entry.version)
      .slice(0, MOST_SHOWN)
      .map((revision) => stepOf(sql, revision));
    const live = liveEntry(sql, id);
    return {
      id,
      version: currentVersion(sql),
      live: live && annotator(sql)(live),
      status: latestEntry(sql, id)?.status,
      removed_in: undoableRemoval(sql, id),
      steps: steps.map((step, index) => {
        const earlier = index < MOST_MARKED ? steps[index + 1] : undefined;
        return {
          ...step,
          pieces: earlier ? markDifferences(earlier.text, step.text)[1] : unmarked(step.text),
        };
      }),
    };
  },
);

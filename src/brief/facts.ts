/**
 * What the session brief draws on, read from the views or, when the log is busy, from the
 * projections.
 */

import { withChallenges } from "../document/challenge.ts";
import type { DocumentMeta } from "../document/document.ts";
import type { Entry } from "../document/entry.ts";
import type { Projected } from "../document/projected.ts";
import { countEntries, eachNewest, liveEntry, metaOf, requireEntry } from "../document/queries.ts";
import { COMPARED_SECTIONS, LISTS, type ListSection, sectionOf } from "../document/sections.ts";
import { openChallenges } from "../gate/challenges.ts";
import { type Escalation, listEscalations, openEscalationIds } from "../gate/fold/escalations.ts";
import { findProposal, type Recorded } from "../gate/fold/proposals.ts";
import { handoffParts } from "../handoff/brief-lines.ts";
import type { Sql } from "../store/sql.ts";
import { teamParts } from "../team/brief-lines.ts";
import type { BriefPart } from "../text/brief-part.ts";
import { numberOf } from "../text/ids.ts";
import { filesInOrder, stepsInOrder } from "./order.ts";
import { type BriefEntry, hasImports, isFreshImport, retiredRecords } from "./origin.ts";

export type Waiting = Pick<Escalation, "id"> & Partial<Escalation> & { held?: Recorded };

export interface Since {
  version: number;
  /** What was live then and is no longer, latest first. */
  retired: Entry[];
  /** Whether the document is as it was. */
  same: boolean;
}

export interface BriefFacts {
  meta: DocumentMeta;
  goal: string;
  current_state: string;
  counts: Record<ListSection, number>;
  /**
   * The section's entries, in the order of `order.ts`. Decisions and dead ends that a person ruled
   * on come before the rest.
   */
  foremost(section: ListSection): Iterable<BriefEntry>;
  /** Little has been written since an import, so the file's notes and state matter as they did. */
  freshImport?: boolean;
  /** Imported records that were no longer in force. They are read only if there is room. */
  retiredRecords?(): Entry[];
  /** The entries that a waiting case stands against. They come first in `foremost`. */
  challenged: Entry[];
  pending: number;
  /** The oldest of the open escalations. */
  waiting: Waiting[];
  handoffs: BriefPart[];
  team: BriefPart[];
  stale?: true;
  /** The entries are only those that changed after this version. */
  since?: Since;
  /** A replica that could not catch up. */
  behind?: boolean;
  /** The writes that did not reach the shared log. */
  unsent?: string[];
  /** On a git replica: those writes with their words, and what became of earlier ones. */
  kept?: BriefPart[];
  /** How many findings `review` has at least. */
  findings?: number;
  /** Whether an entry from this branch should say so. */
  isOtherBranch?(branch: string): boolean;
}

const MOST_ESCALATIONS = 12;

/** Beside so few entries there is room for longer lists of tasks. */
const FEW_ENTRIES = 20;
const MOST_TASKS = 40;

function* ruledFirst(sql: Sql, section: ListSection, imports: boolean): Generator<BriefEntry> {
  const settles = COMPARED_SECTIONS.includes(section);
  if (settles) yield* eachNewest(sql, section, "ruled");
  const entries = imports ? filesInOrder(sql, section) : eachNewest(sql, section, "all");
  for (const entry of entries) if (!settles || !entry.ruled_by) yield entry;
}

function* challengedFirst(
  challenged: readonly Entry[],
  section: ListSection,
  entries: Iterable<BriefEntry>,
): Generator<BriefEntry> {
  const first = challenged.filter(({ id }) => sectionOf(id) === section);
  yield* first;
  const ids = new Set(first.map(({ id }) => id));
  const ordered = section === "next_actions" ? stepsInOrder(entries) : entries;
  for (const entry of ordered) if (!ids.has(entry.id)) yield entry;
}

/** The entries are read as they are asked for, so the facts are good only while the read lasts. */
export function freshFacts(sql: Sql, reader: string, now: Date): BriefFacts {
  const challenges = openChallenges(sql);
  const challenged = [...challenges.keys()]
    .sort((one, other) => numberOf(other) - numberOf(one))
    .map((id) => withChallenges(requireEntry(sql, id), challenges));
  const imports = hasImports(sql);
  const counts = countEntries(sql);
  const isSmall = Object.values(counts).reduce((all, some) => all + some) < FEW_ENTRIES;
  return {
    meta: metaOf(sql),
    goal: liveEntry(sql, "goal")?.text ?? "",
    current_state: liveEntry(sql, "current_state")?.text ?? "",
    counts,
    foremost: (section) => challengedFirst(challenged, section, ruledFirst(sql, section, imports)),
    freshImport: imports && isFreshImport(sql),
    retiredRecords: () => (imports ? retiredRecords(sql) : []),
    challenged,
    pending: openEscalationIds(sql).length,
    waiting: listEscalations(sql, { limit: MOST_ESCALATIONS }).map(({ escalation }) => ({
      ...escalation,
      held: escalation.proposal ? findProposal(sql, escalation.proposal)?.proposal : undefined,
    })),
    handoffs: handoffParts(sql, reader, now),
    team: teamParts(sql, reader, now, isSmall ? MOST_TASKS : undefined),
  };
}

export function staleFacts({ document, counts, escalations }: Projected): BriefFacts {
  const challenged = LISTS.flatMap((section) => document[section])
    .filter(({ challenged_by }) => challenged_by)
    .reverse();
  return {
    meta: document.meta,
    goal: document.goal,
    current_state: document.current_state,
    counts,
    foremost(section) {
      const rank = ({ ruled_by }: Entry): number =>
        Number(!(ruled_by && COMPARED_SECTIONS.includes(section)));
      const entries = document[section].toReversed().sort((one, other) => rank(one) - rank(other));
      return challengedFirst(challenged, section, entries);
    },
    challenged,
    pending: escalations.length,
    waiting: escalations.slice(0, MOST_ESCALATIONS).map((id) => ({ id })),
    handoffs: [],
    team: [],
    stale: true,
  };
}

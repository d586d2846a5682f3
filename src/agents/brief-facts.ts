/** What the session brief draws on, read from the views or, when the log is busy, from the projections. */
import type { BriefPart } from "../document/brief.ts";
import type { DocumentMeta } from "../document/document.ts";
import type { Entry } from "../document/entry.ts";
import { LISTS, type ListSection } from "../document/sections.ts";
import { handoffParts } from "../handoff/brief.ts";
import { countEntries, liveEntry, metaOf, newestEntries, placesOf } from "../store/entries.ts";
import type { Sql } from "../store/sql.ts";
import type { Projected } from "../store/stale.ts";
import { type Escalation, listEscalations, openEscalationIds } from "../store/views/escalations.ts";
import { findProposal, type Recorded } from "../store/views/proposals.ts";
import { teamParts } from "../team/brief.ts";

export type Waiting = Pick<Escalation, "id"> & Partial<Escalation> & { held?: Recorded };

export interface BriefFacts {
  meta: DocumentMeta;
  goal: string;
  current_state: string;
  counts: Record<ListSection, number>;
  /** The section's entries that matter most: those that a person ruled on, then the newest. */
  foremost(section: ListSection): Entry[];
  pending: number;
  /** The oldest of the open escalations. */
  waiting: Waiting[];
  handoffs: BriefPart[];
  team: BriefPart[];
  stale?: true;
}

/** More lines than these never fit. */
const MOST_ENTRIES = 100;
const MOST_ESCALATIONS = 12;

function ruledFirst(ruled: readonly Entry[], newest: readonly Entry[]): Entry[] {
  return [...ruled, ...newest.filter(({ ruled_by }) => !ruled_by)].slice(0, MOST_ENTRIES);
}

function ruledEntries(sql: Sql, section: ListSection): Entry[] {
  // Within an entry's words a quotation mark is escaped, so only the field itself matches.
  const query = `SELECT json FROM entries WHERE place BETWEEN ? AND ? AND instr(json, '"ruled_by":')
    ORDER BY place DESC LIMIT ?`;
  return sql.json<Entry>(query, ...placesOf(section), MOST_ENTRIES);
}

export function freshFacts(sql: Sql, reader: string, now: Date): BriefFacts {
  return {
    meta: metaOf(sql),
    goal: liveEntry(sql, "goal")?.text ?? "",
    current_state: liveEntry(sql, "current_state")?.text ?? "",
    counts: countEntries(sql),
    foremost: (section) => ruledFirst(ruledEntries(sql, section), newestEntries(sql, section, MOST_ENTRIES)),
    pending: openEscalationIds(sql).length,
    waiting: listEscalations(sql, { limit: MOST_ESCALATIONS }).map(({ escalation }) => ({
      ...escalation,
      held: escalation.proposal ? findProposal(sql, escalation.proposal)?.proposal : undefined,
    })),
    handoffs: handoffParts(sql, reader, now),
    team: teamParts(sql, reader, now),
  };
}

export function staleFacts({ document, escalations }: Projected): BriefFacts {
  return {
    meta: document.meta,
    goal: document.goal,
    current_state: document.current_state,
    counts: Object.fromEntries(LISTS.map((section) => [section, document[section].length])) as BriefFacts["counts"],
    foremost(section) {
      const newest = document[section].toReversed();
      return ruledFirst(
        newest.filter(({ ruled_by }) => ruled_by),
        newest,
      );
    },
    pending: escalations.length,
    waiting: escalations.slice(0, MOST_ESCALATIONS).map((id) => ({ id })),
    handoffs: [],
    team: [],
    stale: true,
  };
}

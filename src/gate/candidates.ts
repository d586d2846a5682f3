/** Choosing what a statement is compared with. */

import { type Entry, fingerprintOf } from "../document/entry.ts";
import { searchableText } from "../document/fold.ts";
import { countEntries, liveEntry, newestEntries } from "../document/queries.ts";
import { COMPARED_SECTIONS, isCompared, type Section, sectionOf } from "../document/sections.ts";
import type { Candidate, Statement } from "../judge/judge.ts";
import { AMONG, type Neighbours, neighboursOf } from "../store/search.ts";
import type { Sql } from "../store/sql.ts";
import { ruledCompatible } from "./fold/escalations.ts";
import { undecidedProposals } from "./fold/proposals.ts";
import { type Gate, isInstant } from "./gate.ts";
import { addsWords, type Plan, planChange } from "./plan.ts";

/** An instant judge runs under the lock, so it sees only this many. */
const NEAREST_FOR_INSTANT = 20;
const NEAREST_DEAD_ENDS_AND_FINDINGS = 16;
const RELATED = 5;

export interface Compared extends Candidate {
  fingerprint: string;
}

export function asCompared({ id, text, key, value, scope }: Entry): Compared {
  const section = sectionOf(id) as Section;
  return {
    id,
    section,
    text,
    key,
    value,
    scope,
    fingerprint: fingerprintOf(section, { text, key, value, scope }),
  };
}

/**
 * The live entries to put to the gate's judge, nearest first. A pair that a person let stand is not
 * raised again.
 */
export function liveCandidates(
  sql: Sql,
  gate: Gate,
  statement: Statement,
  except: readonly string[],
  neighbours: Neighbours = neighboursOf(sql, searchableText(statement)),
): Compared[] {
  const pick = (among: string, limit: number, sections: Section[]): Entry[] => {
    const room = limit + except.length;
    const near = neighbours(among, room).flatMap((id) => liveEntry(sql, id) ?? []);
    // Two notes can clash without sharing a word, so spare room goes to the newest.
    const rest =
      near.length < room ? sections.flatMap((section) => newestEntries(sql, section, room)) : [];
    const distinct = new Map([...near, ...rest].map((entry) => [entry.id, entry]));
    return [...distinct.values()].filter(({ id }) => !except.includes(id)).slice(0, limit);
  };
  const entries = isInstant(gate.judge)
    ? pick(AMONG.compared, NEAREST_FOR_INSTANT, COMPARED_SECTIONS)
    : byNearness(neighbours(AMONG.compared, NEAREST_FOR_INSTANT), [
        ...pick("D", gate.settings.max_conflict_checks, ["decisions"]),
        ...pick("X", NEAREST_DEAD_ENDS_AND_FINDINGS, ["dead_ends"]),
        ...pick("F", NEAREST_DEAD_ENDS_AND_FINDINGS, ["evidence_log"]),
      ]);
  const fingerprint = fingerprintOf(statement.section, statement);
  return entries
    .filter(({ text }) => !gate.standTogether?.(statement.text, text))
    .map(asCompared)
    .filter((candidate) => !ruledCompatible(sql, fingerprint, candidate.fingerprint));
}

function byNearness(nearestIds: string[], entries: Entry[]): Entry[] {
  const rank = ({ id }: Entry): number =>
    nearestIds.includes(id) ? nearestIds.indexOf(id) : nearestIds.length;
  return entries.toSorted((one, other) => rank(one) - rank(other));
}

/**
 * Earlier proposals that may go live while this one is judged. Asking now spares either side a
 * second round.
 */
export function undecidedCandidates(sql: Sql, gate: Gate, plan: Plan): Compared[] {
  return undecidedProposals(sql)
    .filter(
      ({ id, section }) =>
        id !== plan.proposal.id && (isCompared(section) || isCompared(plan.proposal.section)),
    )
    .slice(-gate.settings.max_conflict_checks)
    .map((proposal) => planChange(sql, proposal))
    .filter((other) => addsWords(other) && other.fingerprint !== plan.fingerprint)
    .map((other) => ({
      id: other.proposal.id,
      ...other.statement,
      fingerprint: other.fingerprint,
    }));
}

export function countComparable(sql: Sql): number {
  return Object.values(countEntries(sql, COMPARED_SECTIONS)).reduce(
    (total, amount) => total + amount,
    0,
  );
}

export function relatedIds(
  neighbours: Neighbours,
  except: readonly (string | undefined)[],
): string[] {
  const near = neighbours(AMONG.lists, RELATED + except.length);
  return near.filter((id) => !except.includes(id)).slice(0, RELATED);
}

/** What the page says about an entry beyond its own fields. */
import { withChallenges } from "../../document/challenge.ts";
import type { Entry } from "../../document/entry.ts";
import { latestEntry, revisionsOf, wordedAt } from "../../document/queries.ts";
import { openChallenges } from "../../gate/challenges.ts";
import { findProposal, type Recorded } from "../../gate/fold/proposals.ts";
import { unreviewedIds } from "../../gate/fold/unreviewed.ts";
import { changeOf, type LoggedChange } from "../../gate/rulings/undo-version.ts";
import type { Sql } from "../../store/sql.ts";

export interface AnnotatedEntry extends Entry {
  /** The reason that was given for the change. */
  summary?: string;
  /** The replaced decision that the basis was written for. */
  basis_from?: string;
  unreviewed?: boolean;
}

export function proposalBehind(sql: Sql, change: LoggedChange | undefined): Recorded | undefined {
  return findProposal(sql, change?.proposal ?? "")?.proposal;
}

/** An update that gives a decision new words and no new basis carries the old one along. */
export function basisFrom(sql: Sql, { id, basis, supersedes }: Entry): string | undefined {
  if (!basis || !supersedes) return undefined;
  const born = revisionsOf(sql, id)[0]?.version ?? 0;
  const { operation, target = "", content } = proposalBehind(sql, changeOf(sql, id, born)) ?? {};
  const isCarried = operation === "update" && content?.basis === undefined;
  return isCarried && latestEntry(sql, target)?.basis === basis ? target : undefined;
}

/** For live entries. */
export function annotator(sql: Sql): (entry: Entry) => AnnotatedEntry {
  const challenges = openChallenges(sql);
  const unreviewed = new Set(unreviewedIds(sql));
  return (entry) => {
    const { id, version } = entry;
    const reasonAt = (at: number): string | undefined =>
      proposalBehind(sql, changeOf(sql, id, at))?.summary;
    const worded = wordedAt(sql, id);
    return {
      ...withChallenges(entry, challenges),
      summary: reasonAt(worded) ?? (worded === version ? undefined : reasonAt(version)),
      basis_from: basisFrom(sql, entry),
      unreviewed: unreviewed.has(id) || undefined,
    };
  };
}

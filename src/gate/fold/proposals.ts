/** Proposals, and what the gate decided about each. */

import type { Proposal } from "../../document/proposal.ts";
import type { Answers, ConflictAnswer } from "../../judge/judge.ts";
import { BUILT_IN } from "../../judge/kinds.ts";
import type { EventOf, View } from "../../store/events.ts";
import { takeId } from "../../store/ids.ts";
import { eventAt } from "../../store/log.ts";
import type { Sql } from "../../store/sql.ts";
import { numberOf } from "../../text/ids.ts";

export type Action = "auto_commit" | "field_merge" | "reject" | "escalate";

export type Reason =
  | "duplicate"
  | "already_held"
  | "edit_conflict"
  | "conflict"
  | "settled"
  | "judge_unavailable"
  | "judge_refused"
  | "contended"
  | "unrelated"
  | "outdated"
  | "uncertain"
  | "compatible"
  | "merged"
  | "selected"
  | "kept_existing"
  | "needs_human";

/** A live entry that stands in a proposal's way. */
export interface Clash extends ConflictAnswer {
  id: string;
}

export interface GateReport {
  judge: string;
  model: string | null;
  /** How many entries the judge answered about, of those that it could have been asked about. */
  checked: number;
  candidates: number;
  /** The store's judge gave no answer, so the built-in rules decided. It is asked later. */
  unreviewed?: true;
}

/**
 * A verdict as it is logged. It names entries by id, so that their texts stand in the log as seldom
 * as possible.
 */
export interface Decision {
  proposal: string;
  action: Action;
  reason: Reason;
  version: number;
  entry?: string;
  escalation?: string;
  conflicts: Clash[];
  related: string[];
  /** The entries that may answer the very same question, although no conflict is certain. */
  check?: string[];
  /** The live entries that it said it replaces, and now has or waits to. */
  replaced?: string[];
  /** Its author's earlier cases about the same words, which it withdraws. */
  withdrew?: string[];
  /** What was replaced or removed since the proposal's base. */
  changed_since?: string[];
  /** Why the edit collides, or why the judge gave no answer. */
  detail?: string;
  gate: GateReport;
  answers?: Omit<Answers, "conflicts">;
  /** The answers about proposals that were still undecided, which serve those proposals too. */
  pairs?: (ConflictAnswer & { fingerprints: [string, string] })[];
}

/** A logged proposal. If it named no base, its base is the version at which it arrived. */
export type Recorded = Proposal & { id: string; base_version: number };

export type ProposalEvent =
  | ({ type: "proposal_submitted"; digest?: string } & Recorded)
  | ({ type: "proposal_decided" } & Decision)
  | { type: "entry_rechecked"; entry: string; judge: string; model: string | null };

declare module "../../store/events.ts" {
  interface Events {
    proposals: ProposalEvent;
  }
}

export type ProposalStatus = "undecided" | "held" | "committed" | "rejected" | "withdrawn";

export const STATUS_AFTER: Record<Action, ProposalStatus> = {
  auto_commit: "committed",
  field_merge: "committed",
  reject: "rejected",
  escalate: "held",
};

export const proposalsView = {
  events: ["proposal_submitted", "proposal_decided", "entry_rechecked"],
  schema: `
    CREATE TABLE proposals (
      number INTEGER PRIMARY KEY, status TEXT, request_id TEXT, submitted INTEGER,
      first_decided INTEGER, decided INTEGER,
      held_as TEXT);
    CREATE UNIQUE INDEX proposals_by_request ON proposals (request_id) WHERE request_id IS NOT NULL;
    CREATE INDEX undecided ON proposals (number) WHERE status = 'undecided';
    CREATE TABLE pairs (pair TEXT PRIMARY KEY, answer TEXT) WITHOUT ROWID;
    CREATE TABLE cleared_locally (id TEXT PRIMARY KEY) WITHOUT ROWID`,
  fold(sql, event) {
    switch (event.type) {
      case "proposal_submitted":
        takeId(sql, event.id);
        sql.run(
          "INSERT INTO proposals VALUES (?, 'undecided', ?, ?, NULL, NULL, NULL)",
          numberOf(event.id),
          event.request_id ?? null,
          event.seq,
        );
        break;
      case "proposal_decided":
        foldDecision(sql, event);
        break;
      case "document_changed":
        if (event.proposal) setStatus(sql, event.proposal, "committed");
        break;
      case "escalation_opened":
        sql.run(
          "UPDATE proposals SET status = 'held', held_as = ? WHERE number = ?",
          event.id,
          numberOf(event.proposal ?? "P-0"),
        );
        break;
      case "escalation_closed":
        if (event.proposal && event.outcome !== "cleared") {
          const declined =
            event.outcome === "rejected" || event.outcome === "withdrawn"
              ? event.outcome
              : undefined;
          setStatus(sql, event.proposal, declined ?? "committed");
        }
        break;
      case "escalation_reopened":
        if (event.proposal) setStatus(sql, event.proposal, "held");
        break;
      case "entry_rechecked":
        sql.run("DELETE FROM cleared_locally WHERE id = ?", event.entry);
        break;
    }
  },
} satisfies View;

function setStatus(sql: Sql, id: string, status: ProposalStatus): void {
  sql.run("UPDATE proposals SET status = ? WHERE number = ?", status, numberOf(id));
}

function foldDecision(sql: Sql, event: EventOf<"proposal_decided">): void {
  sql.run(
    `UPDATE proposals SET status = ?, held_as = ?, first_decided = coalesce(first_decided, ?),
      decided = ?
     WHERE number = ?`,
    STATUS_AFTER[event.action],
    event.escalation ?? null,
    event.seq,
    event.seq,
    numberOf(event.proposal),
  );
  for (const { fingerprints, ...answer } of event.pairs ?? []) {
    sql.run(
      "INSERT OR REPLACE INTO pairs VALUES (?, ?)",
      pairKey(...fingerprints),
      JSON.stringify(answer),
    );
  }
  if (event.entry && event.gate.judge === BUILT_IN.name && event.reason !== "duplicate") {
    sql.run("INSERT OR IGNORE INTO cleared_locally VALUES (?)", event.entry);
  }
}

/** The same for two fingerprints in either order. */
export function pairKey(one: string, other: string): string {
  return one < other ? `${one}:${other}` : `${other}:${one}`;
}

export function loggedAnswer(sql: Sql, one: string, other: string): ConflictAnswer | undefined {
  return sql.json<ConflictAnswer>(
    "SELECT answer FROM pairs WHERE pair = ?",
    pairKey(one, other),
  )[0];
}

export interface ProposalRecord {
  proposal: EventOf<"proposal_submitted">;
  status: ProposalStatus;
  held_as: string | null;
  /** The verdict that its author was given, and the latest one. They differ after a `recheck`. */
  first?: EventOf<"proposal_decided">;
  latest?: EventOf<"proposal_decided">;
}

function proposalsWhere(
  sql: Sql,
  condition: string,
  ...values: (string | number)[]
): ProposalRecord[] {
  type Row = Pick<ProposalRecord, "status" | "held_as"> & {
    submitted: number;
    first_decided: number | null;
    decided: number | null;
  };
  const decision = (seq: number | null): EventOf<"proposal_decided"> | undefined =>
    seq === null ? undefined : eventAt<"proposal_decided">(sql, seq);
  return sql
    .all<Row>(`SELECT * FROM proposals WHERE ${condition} ORDER BY number`, ...values)
    .map((row) => ({
      proposal: eventAt<"proposal_submitted">(sql, row.submitted),
      status: row.status,
      held_as: row.held_as,
      first: decision(row.first_decided),
      latest: decision(row.decided),
    }));
}

export function findProposal(sql: Sql, id: string): ProposalRecord | undefined {
  return /^P-\d+$/.test(id) ? proposalsWhere(sql, "number = ?", numberOf(id))[0] : undefined;
}

export function findRequest(sql: Sql, requestId: string): ProposalRecord | undefined {
  return proposalsWhere(sql, "request_id = ?", requestId)[0];
}

export function undecidedProposals(sql: Sql): EventOf<"proposal_submitted">[] {
  return proposalsWhere(sql, "status = 'undecided'").map((record) => record.proposal);
}

/** The entries, live or not, that no judge but the local one has seen. */
export function clearedLocally(sql: Sql): string[] {
  return sql.column<string>("SELECT id FROM cleared_locally ORDER BY length(id), id");
}

export function countUndecided(sql: Sql): number {
  return sql.value<number>("SELECT count(*) FROM proposals WHERE status = 'undecided'") ?? 0;
}

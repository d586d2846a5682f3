/** Undoing one version and leaving all later ones, as a rollback cannot. */
import { currentVersion } from "../../document/queries.ts";
import type { Via } from "../../operations/context.ts";
import type { EventOf } from "../../store/events.ts";
import { eventAt } from "../../store/log.ts";
import type { Sql } from "../../store/sql.ts";
import type { Transaction } from "../../store/transaction.ts";
import { badInput, refusal } from "../../system/errors.ts";
import { requireEscalation } from "../fold/escalations.ts";
import { appendVersion } from "../plan.ts";
import { changedEntry, reopenCase, undoing } from "./reopen.ts";

export type LoggedChange = EventOf<"document_changed">;

/** The event that made a version in which this entry changed. The first goal has none. */
export function changeOf(sql: Sql, id: string, version: number): LoggedChange | undefined {
  const query = `SELECT seq FROM mentions JOIN events USING (seq)
    WHERE id = ? AND type = 'document_changed' AND payload ->> 'version' = ? ORDER BY seq DESC`;
  const seq = sql.value<number>(`${query} LIMIT 1`, id, version);
  return seq ? eventAt<"document_changed">(sql, seq) : undefined;
}

/** The replacements that were made on trust and not undone, newest first. */
export function trustedChanges(sql: Sql, limit: number): LoggedChange[] {
  const query = `SELECT seq FROM revisions
    JOIN mentions ON mentions.id = json ->> 'id' JOIN events USING (seq)
    WHERE NOT live AND json ->> 'status' = 'superseded' AND type = 'document_changed'
      AND payload ->> 'version' = version AND payload ->> '$.trusted[0].id' = mentions.id
      AND version = (SELECT max(version) FROM revisions AS later WHERE place = revisions.place)
    ORDER BY seq DESC LIMIT ?`;
  return sql.column<number>(query, limit).map((seq) => eventAt<"document_changed">(sql, seq));
}

/** Why undoing the change would now lose something, if it would. */
export function undoObstacle(sql: Sql, change: LoggedChange): string | undefined {
  return changedEntry(sql, change, undoing(sql, change));
}

export interface UndoRequest {
  id: string;
  version: number;
  by: string;
  via: Via;
}

/** Returns what happened, in a sentence. */
export function undoVersion(tx: Transaction, { id, version, by, via }: UndoRequest): string {
  const change = changeOf(tx.sql, id, version);
  const hint = `See what happened with: handoff-steward history ${id}`;
  if (!change) throw badInput("unknown_version", `Version ${version} did not change ${id}.`, hint);
  const obstacle = undoObstacle(tx.sql, change);
  if (obstacle)
    throw refusal("changed_since", `Version ${version} cannot be undone: ${obstacle}.`, hint);

  const { escalation, trusted = [] } = change;
  if (escalation) {
    const { reason, proposal } = requireEscalation(tx.sql, escalation).escalation;
    reopenCase(tx, escalation, by, via);
    if (reason !== "one_step") return `Undone. ${escalation} waits for a ruling again.`;
    // A person's own change was nobody's request, so there is nothing left to rule on.
    tx.append({ type: "escalation_closed", id: escalation, outcome: "withdrawn", proposal });
  } else {
    const { put, retire } = undoing(tx.sql, change);
    // What a person has put back must not be replaced on trust a second time.
    const upheld = put.map((entry) =>
      trusted.some((one) => one.id === entry.id) ? { ...entry, ruled_by: by } : entry,
    );
    appendVersion(tx, { put: upheld, retire }, { reverted: version });
  }
  return `Undone, in version ${currentVersion(tx.sql)}.`;
}

/** Handoffs, and how far each has come. */

import type { Proof } from "../evidence/proof.ts";
import type { EventOf, View } from "../store/events.ts";
import { takeId } from "../store/ids.ts";
import { eventAt } from "../store/log.ts";
import type { Sql } from "../store/sql.ts";
import { numberOf } from "../text/ids.ts";
import { truncate } from "../text/text.ts";
import { holdsView } from "./holds.ts";
import type { Handoff, PackageRoute } from "./record.ts";

/** Where in a store's folder packages go unless told otherwise. */
export const HANDOFFS_FOLDER = "handoffs";

export type HandoffOutcome = "done" | "cancelled";
export type HandoffStatus = "delivered" | "accepted" | "closed";

interface Placed {
  /** The store's folder at the time, by which the event's paths follow a move. */
  root?: string;
}

export type HandoffEvent =
  | ({ type: "handoff_created" } & Handoff & Placed)
  | { type: "handoff_routed"; id: string; route: PackageRoute }
  | {
      type: "handoff_accepted";
      id: string;
      /** The receiver's worktree. */
      worktree: string;
      root?: Placed["root"];
      may_write: boolean;
      paused: string[];
      inherited: string[];
    }
  | {
      type: "handoff_closed";
      id: string;
      outcome: HandoffOutcome;
      summary?: string;
      proofs: Proof[];
    };

declare module "../store/events.ts" {
  interface Events {
    handoffs: HandoffEvent;
  }
}

export interface HandoffSummary
  extends Pick<
    Handoff,
    "id" | "path" | "sender" | "created_at" | "mode" | "handoff_scope" | "receiver_task"
  > {
  /** Null where no store follows the handoff. */
  status: HandoffStatus | null;
  receiver: string | null;
  outcome: HandoffOutcome | null;
  reconstructed: boolean;
  /** Its first 300 characters. */
  next_action: string | null;
}

export function summarize(handoff: Handoff): HandoffSummary {
  const { id, path, sender, created_at, mode, handoff_scope, receiver_task, next_action } = handoff;
  return {
    ...{ id, status: null, sender, receiver: null, outcome: null, created_at, path },
    ...{
      mode,
      handoff_scope,
      receiver_task,
      reconstructed: handoff.reconstructed_by !== undefined,
    },
    next_action: next_action ? truncate(next_action.text, 300) : null,
  };
}

const handoffsView = {
  events: ["handoff_created", "handoff_routed", "handoff_accepted", "handoff_closed"],
  schema: `
    CREATE TABLE handoffs (number INTEGER PRIMARY KEY, handoff_id TEXT, summary TEXT,
      created INTEGER, routed INTEGER, accepted INTEGER, closed INTEGER);
    CREATE INDEX open_handoffs ON handoffs (number) WHERE closed IS NULL`,
  fold(sql, event) {
    const advance = (column: string, id: string, changes: Partial<HandoffSummary>): void => {
      const query = `UPDATE handoffs SET ${column} = ?, summary = json_patch(summary, ?)
        WHERE number = ?`;
      sql.run(query, event.seq, JSON.stringify(changes), numberOf(id));
    };
    if (event.type === "handoff_created") {
      takeId(sql, event.id);
      const summary = JSON.stringify({ ...summarize(event), status: "delivered" });
      const values = [numberOf(event.id), event.handoff_id, summary, event.seq];
      sql.run("INSERT INTO handoffs VALUES (?, ?, ?, ?, NULL, NULL, NULL)", ...values);
    } else if (event.type === "handoff_routed") advance("routed", event.id, {});
    else if (event.type === "handoff_accepted") {
      advance("accepted", event.id, { status: "accepted", receiver: event.author });
    } else if (event.type === "handoff_closed")
      advance("closed", event.id, { status: "closed", outcome: event.outcome });
  },
} satisfies View;

export const handoffViews = [handoffsView, holdsView];

export interface Logged extends Placed {
  handoff: Handoff;
  accepted?: EventOf<"handoff_accepted">;
  closed?: EventOf<"handoff_closed">;
}

export function statusOf({ accepted, closed }: Logged): HandoffStatus {
  return closed ? "closed" : accepted ? "accepted" : "delivered";
}

function loggedWhere(sql: Sql, column: string, value: string | number): Logged | undefined {
  type Row = { created: number } & Record<"routed" | "accepted" | "closed", number | null>;
  const row = sql.get<Row>(
    `SELECT created, routed, accepted, closed FROM handoffs WHERE ${column} = ?`,
    value,
  );
  if (!row) return undefined;
  const { seq, at, author, type, root, ...handoff } = eventAt<"handoff_created">(sql, row.created);
  return {
    root,
    handoff: row.routed
      ? { ...handoff, route: eventAt<"handoff_routed">(sql, row.routed).route }
      : handoff,
    accepted: row.accepted ? eventAt<"handoff_accepted">(sql, row.accepted) : undefined,
    closed: row.closed ? eventAt<"handoff_closed">(sql, row.closed) : undefined,
  };
}

export function findHandoff(sql: Sql, id: string): Logged | undefined {
  return /^H-\d+$/.test(id) ? loggedWhere(sql, "number", numberOf(id)) : undefined;
}

/** By the random id that a package carries. */
export function findByPackage(sql: Sql, handoffId: string): Logged | undefined {
  return loggedWhere(sql, "handoff_id", handoffId);
}

/** The latest one whose package was saved at this path, on whichever machine. */
export function idSavedAt(sql: Sql, path: string): string | undefined {
  const query = `SELECT 'H-' || number FROM handoffs WHERE summary ->> 'path' = ?
    ORDER BY number DESC LIMIT 1`;
  return sql.value<string>(query, path);
}

/** Newest first. `all` includes the closed ones. */
export function listHandoffs(sql: Sql, all = false): HandoffSummary[] {
  return sql.json(
    `SELECT summary FROM handoffs ${all ? "" : "WHERE closed IS NULL"} ORDER BY number DESC`,
  );
}

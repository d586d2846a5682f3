/** Reading the tasks at a moment. The one definition of "blocked" and of "lapsed" is here. */

import { sectionOf } from "../../document/sections.ts";
import { settingsOf } from "../../settings/fold.ts";
import { eventTimes } from "../../store/arrivals.ts";
import { eventAt } from "../../store/log.ts";
import { parseStored, type Sql } from "../../store/sql.ts";
import { badInput } from "../../system/errors.ts";
import type { SqlValue } from "../../system/platform/platform.ts";
import { numberOf } from "../../text/ids.ts";
import { oneLine } from "../../text/text.ts";
import { CLOCK_SKEW_MS, type StoredTask, storedTask } from "./fold.ts";
import { renewalTimes } from "./renewals.ts";
import { isClosed, type Task, type TaskDetail, type TaskStatus, type Wait } from "./task.ts";

/**
 * A task waits for each blocker that is not done, and for each unpassed gate that it stands behind.
 * A gate reaches on through finished tasks, or a finished review would let the work behind it past
 * a failed verdict. Unless it is materialized, SQLite pushes a list of tasks into it, and scans
 * that list once for every edge.
 */
const WAITS = `WITH RECURSIVE behind (gated, number) AS (
    SELECT blocker, task FROM tasks CROSS JOIN task_edges ON blocker = number WHERE gate <> 'passed'
    UNION
    SELECT gated, task FROM behind CROSS JOIN tasks USING (number)
      CROSS JOIN task_edges ON blocker = number
    WHERE state = 'done'
  ), waits (task, blocker, reason) AS MATERIALIZED (
    SELECT task, blocker, iif(state IN ('failed', 'cancelled'), state, 'not_done') FROM tasks
      CROSS JOIN task_edges ON blocker = number
    WHERE state IN ('pending', 'in_progress', 'failed', 'cancelled')
    UNION ALL
    SELECT behind.number, gated, 'gate_' || source.gate FROM behind
    CROSS JOIN tasks AS source ON source.number = gated
      CROSS JOIN tasks AS own ON own.number = behind.number
    WHERE own.reviews IS NOT gated
  )`;

/** The event that finished a task. The log's order holds where the machines' clocks differ. */
export const DONE_AT = `(SELECT seq FROM mentions JOIN events USING (seq)
  WHERE mentions.id = 'T-' || number AND type = 'task_done' AND payload ->> 'id' = mentions.id
  ORDER BY seq DESC LIMIT 1)`;

/** A piece of a WHERE clause over the tasks, followed by its values. */
export type Condition = readonly [sql: string, ...values: SqlValue[]];

export function among(column: string, values: readonly SqlValue[]): Condition {
  return [`${column} IN (SELECT value FROM json_each(?))`, JSON.stringify(values)];
}

export function joined(operator: "AND" | "OR", conditions: readonly Condition[]): Condition {
  const text = conditions.map(([part]) => `(${part})`).join(` ${operator} `);
  return [text || "true", ...conditions.flatMap(([, ...values]) => values)];
}

export function requireTask(sql: Sql, id: string): StoredTask {
  const task = storedTask(sql, id);
  if (task) return task;
  if (/^[A-Z]-/.test(id) && sectionOf(id)) {
    const hint = `Use: handoff-steward done ${id}, or handoff-steward show ${id}`;
    throw badInput("unknown_id", `${id} names an entry, not a task.`, hint);
  }
  throw badInput(
    "unknown_id",
    `There is no task ${oneLine(id, 60)}.`,
    "List them with: handoff-steward task list",
  );
}

export class Board {
  private readonly leaseMs: number;
  /** A lease that was last renewed at or before this has lapsed. */
  private readonly cutoff: number;
  /** So has one that was stamped after this, by a clock that is far ahead. */
  private readonly horizon: number;
  /** Where the stamps are of several clocks, these times stand in for `renewed`. */
  private readonly renewals: Map<number, number> | undefined;

  constructor(
    readonly sql: Sql,
    now: Date,
  ) {
    this.leaseMs = settingsOf(sql).lease_seconds * 1000;
    this.cutoff = now.getTime() - this.leaseMs;
    const horizon = now.getTime() + CLOCK_SKEW_MS;
    // If even the store's start lies ahead, the wrong clock is ours, and must free nobody's claim.
    const isOursWrong = Date.parse(eventAt(sql, 1).at) > horizon;
    this.horizon = isOursWrong ? Number.MAX_SAFE_INTEGER : horizon;
    const timeOf = eventTimes(sql, now);
    this.renewals = timeOf && renewalTimes(sql, timeOf);
  }

  has(status: TaskStatus): Condition {
    if (status === "done" || status === "failed" || status === "cancelled")
      return ["state = ?", status];
    const [fresh, ...span] = this.leaseRuns();
    const runs = `(renewed IS NULL OR ${fresh})`;
    if (status === "in_progress") return [`state = 'in_progress' AND ${runs}`, ...span];
    const free = `state IN ('pending', 'in_progress') AND (state = 'pending' OR NOT ${runs})`;
    const waits = `number ${status === "blocked" ? "IN" : "NOT IN"} (SELECT task FROM waits)`;
    return [`${free} AND ${waits}`, ...span];
  }

  count(...conditions: Condition[]): number {
    const [where, ...values] = joined("AND", conditions);
    return (
      this.sql.value<number>(`${WAITS} SELECT count(*) FROM tasks WHERE ${where}`, ...values) ?? 0
    );
  }

  /** Open tasks before closed ones, then the most urgent, then the oldest. */
  find(limit: number, ...conditions: Condition[]): Task[] {
    const [where, ...values] = joined("AND", conditions);
    const rows = this.sql.all<{ number: number; json: string; renewed: number | null }>(
      `${WAITS} SELECT number, json, renewed FROM tasks WHERE ${where}
        ORDER BY rank, number LIMIT ?`,
      ...values,
      limit,
    );
    const found = rows.map((row) => ({ ...row, stored: parseStored<StoredTask>(row.json) }));
    const waits = this.waitsOf(
      found.flatMap(({ number, stored }) => (stored.blocked_by.length > 0 ? number : [])),
    );
    return found.map(({ number, stored, renewed }) =>
      this.present(stored, this.renewals?.get(number) ?? renewed, waits.get(number) ?? []),
    );
  }

  countOpen(): number {
    return this.count(["state IN ('pending', 'in_progress')"]);
  }

  /** The tasks that were finished last, the latest first. */
  latestDone(limit: number): Task[] {
    const query = `SELECT number FROM tasks WHERE state = 'done' ORDER BY ${DONE_AT} DESC LIMIT ?`;
    const latest = this.sql.column<number>(query, limit);
    const place = ({ id }: Task): number => latest.indexOf(numberOf(id));
    return this.find(limit, among("number", latest)).sort(
      (one, other) => place(one) - place(other),
    );
  }

  task(id: string): Task {
    return this.find(1, ["number = ?", numberOf(requireTask(this.sql, id).id)])[0] as Task;
  }

  detail(id: string): TaskDetail {
    const stored = requireTask(this.sql, id);
    const blockers = stored.blocked_by.flatMap((blocker) => storedTask(this.sql, blocker) ?? []);
    return {
      ...this.task(id),
      description: stored.description || null,
      refs: stored.refs ?? [],
      blocks: this.sql.column(
        "SELECT 'T-' || task FROM task_edges WHERE blocker = ? ORDER BY task",
        numberOf(id),
      ),
      inputs: blockers.flatMap(({ id, title, state, result, result_by = "" }) => {
        return state === "done" && result ? [{ id, title, result, author_ref: result_by }] : [];
      }),
      workers: stored.workers,
      last_attempt: stored.last_attempt ?? null,
      verdict: stored.verdict ?? null,
      max_retries: settingsOf(this.sql).max_retries,
      escalation: stored.escalation ?? null,
      result: stored.result ?? null,
      result_by: (stored.result && stored.result_by) || null,
      branch: stored.branch ?? null,
      commit: stored.commit ?? null,
      files: stored.files ?? [],
      checks: stored.evidence ?? [],
      handed_from: stored.handed_from ?? null,
      handed_to: stored.handed_to ?? null,
      created_by: stored.created_by,
      created_at: stored.created_at,
      closed_by: stored.closed_by ?? null,
      closed_at: stored.closed_at ?? null,
      ...(stored.state === "cancelled" &&
        stored.cancel_reason && { cancel_reason: stored.cancel_reason }),
    };
  }

  /** A claim that ran out, if nobody has taken the task since. A wrong clock leaves no time. */
  lapseOf({ id, holder: running }: Task): { holder: string; at: string | null } | null {
    if (running) return null;
    const query = "SELECT holder, renewed FROM tasks WHERE number = ? AND state = 'in_progress'";
    const claim = this.sql.get<{ holder: string; renewed: number }>(query, numberOf(id));
    if (!claim) return null;
    const renewed = this.renewals?.get(numberOf(id)) ?? claim.renewed;
    const isKnown = renewed > 0 && renewed <= this.cutoff;
    const at = isKnown ? new Date(renewed + this.leaseMs).toISOString() : null;
    return { holder: claim.holder, at };
  }

  private leaseRuns(): Condition {
    if (!this.renewals) return ["renewed > ? AND renewed <= ?", this.cutoff, this.horizon];
    const running = [...this.renewals].flatMap(([number, at]) => (at > this.cutoff ? number : []));
    return among("number", running);
  }

  private waitsOf(numbers: number[]): Map<number, Wait[]> {
    if (numbers.length === 0) return new Map();
    const [where, ...values] = among("task", numbers);
    // An unfinished blocker with a gate is named once, for being unfinished.
    const rows = this.sql.all<{ task: number } & Wait>(
      `${WAITS} SELECT task, 'T-' || blocker AS id,
        coalesce(max(iif(reason LIKE 'gate%', NULL, reason)), reason) AS reason
       FROM waits WHERE ${where} GROUP BY task, blocker ORDER BY blocker`,
      ...values,
    );
    const grouped = Map.groupBy(rows, ({ task }) => task);
    return new Map(
      [...grouped].map(([task, waits]) => [task, waits.map(({ id, reason }) => ({ id, reason }))]),
    );
  }

  private present(stored: StoredTask, renewed: number | null, waits: Wait[]): Task {
    const runs = renewed === null || (renewed > this.cutoff && renewed <= this.horizon);
    const held = stored.state === "in_progress" && runs;
    return {
      id: stored.id,
      title: stored.title,
      status: held || isClosed(stored) ? stored.state : waits.length > 0 ? "blocked" : "pending",
      priority: stored.priority,
      phase: stored.phase || null,
      assignee: stored.assignee || null,
      holder: (held && stored.holder) || null,
      claim: stored.claim,
      lease_expires_at:
        held && renewed !== null ? new Date(renewed + this.leaseMs).toISOString() : null,
      blocked_by: stored.blocked_by,
      waiting_for: isClosed(stored) ? [] : waits,
      gate: stored.gate ?? null,
      reviews: stored.reviews ?? null,
      retries: stored.retries,
      dispatch: stored.mode !== undefined,
      updated_at: stored.updated_at,
    };
  }
}

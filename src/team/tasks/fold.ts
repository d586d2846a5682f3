/**
 * Tasks as the log leaves them. Whether one is blocked, or its lease has lapsed, is worked out when
 * it is read.
 */

import type { Via } from "../../operations/context.ts";
import { DEFAULT_SETTINGS, settingsOf } from "../../settings/fold.ts";
import type { LoggedEvent, View } from "../../store/events.ts";
import { formatOf } from "../../store/format.ts";
import { takeId } from "../../store/ids.ts";
import type { Sql } from "../../store/sql.ts";
import { type Checkout, checkoutOf } from "../../system/refs.ts";
import { numberOf } from "../../text/ids.ts";
import type { Workplace } from "../workplace.ts";

/** What lets a command that creates something be sent again. */
export interface Requested {
  request_id?: string;
  digest?: string;
}

/** The most urgent first. */
export const PRIORITIES = ["critical", "high", "normal", "low"] as const;
export type Priority = (typeof PRIORITIES)[number];

/** What a task is planned to be. An empty text stands for none. */
export interface TaskPlan {
  title: string;
  priority: Priority;
  blocked_by: string[];
  description?: string;
  phase?: string;
  assignee?: string;
  refs?: string[];
}

/** What a tracker said at the last import. Texts are digests, so a redaction leaves no copy. */
export interface TrackerMark {
  ref: string;
  home: string;
  state: "pending" | "done" | "cancelled";
  digests: string[];
  blockers: string[];
}

interface Origin {
  tracker?: TrackerMark;
  /** The task whose gate this one is there to judge. */
  reviews?: string;
  handed_from?: string;
  mode?: "bounded" | "independent";
}

/** What a task ended with. The files were found, and the checks had passed, when it was logged. */
export interface TaskOutput extends Checkout {
  result?: string;
  files?: { path: string; sha256: string }[];
  /** The commands that were run as checks. */
  evidence?: string[];
  handed_to?: string;
}

/** A person took the claim away from its holder. */
interface Forced {
  holder: string;
  by: string;
  via: Via;
}

export type NewTask = TaskPlan & Origin & Requested & { gated?: true };

export type TaskEvent =
  | ({ type: "task_added"; id: string } & NewTask)
  | ({ type: "task_updated"; id: string; gated?: true; tracker?: TrackerMark } & Partial<TaskPlan>)
  | ({ type: "task_claimed"; id: string; claim: number } & Workplace)
  | { type: "task_released"; id: string; text?: string; forced?: Forced }
  | { type: "task_cancelled"; id: string; text: string }
  | ({ type: "task_done"; id: string } & TaskOutput)
  | {
      type: "task_failed";
      id: string;
      status: "pending" | "failed";
      text?: string;
      escalation?: string;
    }
  | { type: "task_judged"; id: string; outcome: "passed" | "failed"; text?: string };

export interface Remark {
  author_ref: string;
  at: string;
  text?: string;
}

export interface StoredTask extends TaskPlan, Origin, TaskOutput {
  id: string;
  state: "pending" | "in_progress" | "done" | "failed" | "cancelled";
  holder?: string;
  /** Counts the claims, so that two holders with one name can be told apart. */
  claim: number;
  /** Everybody who has ever held it, the latest last. None of them may pass its gate. */
  workers: string[];
  gate?: "open" | "passed" | "failed";
  verdict?: Remark;
  /** Whose words the result is. For a dispatch that is not who closed it. */
  result_by?: string;
  retries: number;
  /** What the last holder said on releasing or failing it. */
  last_attempt?: Remark;
  /** The open escalation about it. */
  escalation?: string;
  created_by: string;
  created_at: string;
  updated_at: string;
  closed_by?: string;
  closed_at?: string;
  cancel_reason?: string;
  /** Where the latest forced release came from. */
  forced_via?: Via;
}

/** How far two sound clocks may differ. A lease stamped further ahead says nothing of its age. */
export const CLOCK_SKEW_MS = 30 * 60_000;

export const tasksView = {
  events: [
    "task_added",
    "task_updated",
    "task_claimed",
    "task_released",
    "task_cancelled",
    "task_done",
    "task_failed",
    "task_judged",
  ],
  // `rank` orders a list: open tasks by priority, then closed ones. `renewed` is the holder's last
  // write, in milliseconds, and is null where no lease runs.
  schema: `
    CREATE TABLE tasks (
      number INTEGER PRIMARY KEY, state TEXT, rank INTEGER, address TEXT, holder TEXT,
      renewed INTEGER, gate TEXT,
      reviews INTEGER, json TEXT);
    CREATE INDEX tasks_by_state ON tasks (state, holder);
    CREATE INDEX unpassed_gates ON tasks (number) WHERE gate <> 'passed';
    CREATE TABLE task_edges (
      blocker INTEGER, task INTEGER, PRIMARY KEY (blocker, task)) WITHOUT ROWID`,
  fold(sql, event) {
    renewLeases(sql, event);
    endLapsedLeases(sql, event);
    foldTask(sql, event);
  },
} satisfies View;

export function freedByAgents(sql: Sql, limit: number): string[] {
  const query = `SELECT 'T-' || number FROM tasks WHERE instr(json, '"forced_via":"agent"')
    ORDER BY number DESC LIMIT ?`;
  return sql.column(query, limit);
}

export function storedTask(sql: Sql, id: string): StoredTask | undefined {
  if (!/^T-\d+$/.test(id)) return undefined;
  return sql.json<StoredTask>("SELECT json FROM tasks WHERE number = ?", numberOf(id))[0];
}

/**
 * Any write shows that its author is alive. A lapsed lease stays lapsed: its task was on offer
 * meanwhile.
 */
function renewLeases(sql: Sql, { author, at }: LoggedEvent): void {
  const held = "state = 'in_progress' AND holder = ?";
  if (sql.value(`SELECT 1 FROM tasks WHERE ${held}`, author) === undefined) return;
  const now = Date.parse(at);
  const cutoff = now - settingsOf(sql).lease_seconds * 1000;
  sql.run(
    `UPDATE tasks SET renewed = max(renewed, ?) WHERE ${held} AND renewed > ?`,
    now,
    author,
    cutoff,
  );
  if (formatOf(sql) === 1) return;
  // The holder's clock was ahead, and has been put right.
  const reset = `UPDATE tasks SET renewed = ? WHERE ${held} AND renewed > ?`;
  sql.run(reset, now, author, now + CLOCK_SKEW_MS);
}

/** What had lapsed under the old `lease_seconds` is not held again under a longer one. */
function endLapsedLeases(sql: Sql, event: LoggedEvent): void {
  if (event.type !== "config_changed" || !event.settings.lease_seconds) return;
  if (formatOf(sql) === 1) return;
  const earlier = `SELECT payload ->> '$.settings.lease_seconds' AS seconds FROM events
    WHERE seq < ? AND type = 'config_changed' AND seconds ORDER BY seq DESC LIMIT 1`;
  const seconds = sql.value<number>(earlier, event.seq) ?? DEFAULT_SETTINGS.lease_seconds;
  const lapsed = "UPDATE tasks SET renewed = 0 WHERE state = 'in_progress' AND renewed <= ?";
  sql.run(lapsed, Date.parse(event.at) - seconds * 1000);
}

function foldTask(sql: Sql, event: LoggedEvent): void {
  const { author, at } = event;
  const change = (id: string, changes: (task: StoredTask) => Partial<StoredTask>): void => {
    const task = storedTask(sql, id);
    if (task) save(sql, { ...task, ...changes(task), updated_at: at }, task);
  };
  const lease = (id: string, renewed: number | null): void =>
    sql.run("UPDATE tasks SET renewed = ? WHERE number = ?", renewed, numberOf(id));
  const remark = (text?: string): Remark => ({ author_ref: author, at, text });
  const closed = { holder: undefined, closed_by: author, closed_at: at };
  const reopened = {
    state: "pending",
    holder: undefined,
    closed_by: undefined,
    closed_at: undefined,
  } as const;

  switch (event.type) {
    case "task_added": {
      const {
        seq,
        type,
        at: created_at,
        author: created_by,
        request_id,
        digest,
        gated,
        ...plan
      } = event;
      const fresh = { claim: 0, workers: [], retries: 0, created_by, created_at, updated_at: at };
      takeId(sql, plan.id);
      save(sql, { ...plan, ...fresh, state: "pending", gate: gated && "open" });
      break;
    }
    case "task_updated": {
      const { seq, type, at: _, author: __, gated, ...plan } = event;
      change(event.id, ({ gate }) => ({ ...plan, gate: gate ?? (gated && "open") }));
      break;
    }
    case "task_claimed":
      change(event.id, (task) => ({ ...heldBy(task, author), claim: event.claim }));
      lease(event.id, Date.parse(at));
      break;
    case "task_released":
      change(event.id, () => ({
        ...reopened,
        last_attempt: remark(event.text),
        ...(event.forced && { forced_via: event.forced.via }),
      }));
      break;
    case "task_cancelled":
      change(event.id, () => ({ ...closed, state: "cancelled", cancel_reason: event.text }));
      break;
    case "task_done": {
      const { result, files, evidence, handed_to } = event;
      const delivery = { result, files, evidence, handed_to, ...checkoutOf(event) };
      change(event.id, (task) => ({
        ...closed,
        ...delivery,
        state: "done",
        result_by: task.mode ? task.result_by : author,
      }));
      break;
    }
    case "task_failed":
      change(event.id, ({ retries }) => ({
        ...(event.status === "failed"
          ? { ...closed, state: "failed" }
          : { ...reopened, retries: retries + 1 }),
        last_attempt: remark(event.text),
        escalation: event.escalation,
      }));
      break;
    case "task_judged":
      change(event.id, () => ({ gate: event.outcome, verdict: remark(event.text) }));
      break;
    case "dispatch_returned":
      // The work is handed in, so it must not come back on offer however long the read-back takes.
      lease(event.id, null);
      change(event.id, () => ({ result_by: author }));
      break;
    case "escalation_closed": {
      const query =
        "SELECT 'T-' || number FROM tasks WHERE state = 'failed' AND json ->> 'escalation' = ?";
      const again = event.outcome === "accepted" ? { ...reopened, retries: 0 } : {};
      for (const id of sql.column<string>(query, event.id))
        change(id, () => ({ ...again, escalation: undefined }));
      break;
    }
    case "escalation_reopened":
      change(event.subject ?? "", ({ id, last_attempt }) => ({
        state: "failed",
        retries: retriesBeforeFailure(sql, id),
        closed_by: last_attempt?.author_ref,
        closed_at: last_attempt?.at,
        escalation: event.id,
      }));
      break;
    case "work_passed_on":
      for (const id of event.assignments) change(id, () => ({ assignee: event.to }));
      for (const id of event.claims) {
        change(id, (task) => heldBy(task, event.to));
        sql.run(
          "UPDATE tasks SET renewed = ? WHERE number = ? AND renewed IS NOT NULL",
          Date.parse(at),
          numberOf(id),
        );
      }
      break;
  }
}

/** The retries that a task had used when it last failed for good. A ruling sets them to 0. */
function retriesBeforeFailure(sql: Sql, id: string): number {
  const query = `SELECT payload ->> 'status' FROM mentions JOIN events USING (seq)
    WHERE mentions.id = ? AND type = 'task_failed' ORDER BY seq`;
  const earlier = sql.column<string>(query, id).slice(0, -1);
  return earlier.length - 1 - earlier.lastIndexOf("failed");
}

/** A new holder needs a new pass, as the work will change. A failed gate stays failed. */
function heldBy({ workers, gate, verdict }: StoredTask, holder: string): Partial<StoredTask> {
  const judged =
    gate === "passed" ? ({ gate: "open", verdict: undefined } as const) : { gate, verdict };
  return {
    state: "in_progress",
    holder,
    workers: [...workers.filter((worker) => worker !== holder), holder],
    ...judged,
  };
}

const STATE_RANKS = { pending: 0, in_progress: 0, failed: 10, done: 20, cancelled: 30 };

function save(sql: Sql, task: StoredTask, before?: StoredTask): void {
  const { state, priority, assignee, holder = null, gate = null, reviews, blocked_by } = task;
  const number = numberOf(task.id);
  const rank = PRIORITIES.indexOf(priority) + STATE_RANKS[state];
  sql.run(
    "REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, (SELECT renewed FROM tasks WHERE number = ?), " +
      "?, ?, ?)",
    ...[number, state, rank, assignee?.toLowerCase() || null, holder, number, gate],
    ...[reviews ? numberOf(reviews) : null, JSON.stringify(task)],
  );
  if (blocked_by === before?.blocked_by) return;
  for (const id of before?.blocked_by ?? []) {
    sql.run("DELETE FROM task_edges WHERE blocker = ? AND task = ?", numberOf(id), number);
  }
  for (const id of blocked_by)
    sql.run("INSERT OR IGNORE INTO task_edges VALUES (?, ?)", numberOf(id), number);
}

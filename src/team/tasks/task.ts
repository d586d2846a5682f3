/** A task as callers see it. */
import type { Priority, Remark, StoredTask } from "./fold.ts";

export const STATUSES = [
  "pending",
  "blocked",
  "in_progress",
  "done",
  "failed",
  "cancelled",
] as const;
export type TaskStatus = (typeof STATUSES)[number];

/** One thing that keeps a task from starting. */
export interface Wait {
  id: string;
  reason: "not_done" | "failed" | "cancelled" | "gate_open" | "gate_failed";
}

/** A row of a list. Nothing in it is longer than a title. */
export interface Task {
  id: string;
  title: string;
  status: TaskStatus;
  priority: Priority;
  phase: string | null;
  assignee: string | null;
  /** Null once the lease has lapsed. */
  holder: string | null;
  /** The number of the latest claim; 0 before the first. */
  claim: number;
  lease_expires_at: string | null;
  blocked_by: string[];
  waiting_for: Wait[];
  gate: "open" | "passed" | "failed" | null;
  reviews: string | null;
  retries: number;
  dispatch: boolean;
  updated_at: string;
}

export interface TaskDetail extends Task {
  description: string | null;
  refs: string[];
  /** The tasks that name this one in `blocked_by`. */
  blocks: string[];
  /** The results of the finished tasks in `blocked_by`, for a new holder to build on. */
  inputs: { id: string; title: string; result: string; author_ref: string }[];
  workers: string[];
  last_attempt: Remark | null;
  verdict: Remark | null;
  max_retries: number;
  escalation: string | null;
  result: string | null;
  result_by: string | null;
  /** Where the result was written. */
  branch: string | null;
  commit: string | null;
  files: NonNullable<StoredTask["files"]>;
  checks: string[];
  handed_from: string | null;
  handed_to: string | null;
  created_by: string;
  created_at: string;
  closed_by: string | null;
  closed_at: string | null;
  /** Only on a cancelled task. */
  cancel_reason?: string;
}

export const WAIT_WORDS: Record<Wait["reason"], string> = {
  not_done: "not done",
  failed: "failed",
  cancelled: "cancelled",
  gate_open: "gate not judged",
  gate_failed: "gate failed",
};

export function describeWaits(waits: readonly Wait[]): string {
  const named = waits.slice(0, 5).map(({ id, reason }) => `${id} (${WAIT_WORDS[reason]})`);
  return (
    named.join(", ") +
    (waits.length > named.length ? ` and ${waits.length - named.length} more` : "")
  );
}

export function isClosed({ state }: StoredTask): boolean {
  return state === "done" || state === "failed" || state === "cancelled";
}

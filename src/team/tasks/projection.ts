/** The last section of handoff.md. It follows from the log alone, so it knows of no lease. */
import { runtime } from "#runtime";
import { codeSpan } from "../../document/markdown.ts";
import { taskLine, taskSection } from "../../document/task-lines.ts";
import { formatOf } from "../../store/format.ts";
import { FILES } from "../../store/layout.ts";
import type { Rendering } from "../../store/projections.ts";
import type { Sql } from "../../store/sql.ts";
import type { StoredTask } from "./fold.ts";

/** Every write works the section out to see whether it has changed, so it stays short. */
const MOST_OPEN = 40;
const MOST_ENDED = 10;
const MOST_BLOCKERS = 5;

/** Adds the tasks to handoff.md, and their hash to its opening comment. Other files pass. */
export function withTasks(rendering: Rendering): Rendering {
  if (rendering.file !== FILES.markdown) return rendering;
  return {
    ...rendering,
    opening(sql) {
      const [opening, section] = [rendering.opening(sql), sectionOf(sql)];
      if (!section) return opening;
      return opening.replace("\n", ` tasks=${runtime.sha256(section).slice(0, 12)}\n`);
    },
    rest: (sql) => [...rendering.rest(sql), sectionOf(sql)],
  };
}

function sectionOf(sql: Sql): string {
  const total = sql.value<number>("SELECT count(*) FROM tasks") ?? 0;
  // Release 0.1.0 may still use a format-1 store, and would take these lines for notes.
  if (total === 0 || formatOf(sql) === 1) return "";
  const open = `SELECT json FROM tasks WHERE state IN ('in_progress', 'pending', 'failed')
    ORDER BY holder IS NULL, rank, number LIMIT ${MOST_OPEN}`;
  const ended = `SELECT json FROM tasks WHERE +state IN ('done', 'cancelled')
    ORDER BY number DESC LIMIT ${MOST_ENDED}`;
  const tasks = [...sql.json<StoredTask>(open), ...sql.json<StoredTask>(ended).reverse()];
  const lines = tasks.map((task) => taskLine(task.id, standingOf(task), task.title));
  return taskSection(lines, total - tasks.length);
}

function standingOf({ state, holder, assignee, blocked_by, gate }: StoredTask): string {
  if (holder) return `claimed by ${codeSpan(holder)}`;
  if (state === "done" && gate) return `done, gate ${gate}`;
  if (state !== "pending") return state;
  const rest = blocked_by.length > MOST_BLOCKERS ? " and more" : "";
  const blockers = blocked_by.slice(0, MOST_BLOCKERS).join(", ");
  const addressed = assignee ? ` for ${codeSpan(assignee)}` : "";
  return `queued${addressed}${blockers && `, after ${blockers}${rest}`}`;
}

/** What became of a tracker's items. */
import type { StoredTask } from "../../team/tasks/fold.ts";
import type { Style } from "../../text/style.ts";
import { count } from "../../text/text.ts";

/** Undoing an import cancels its tasks with this reason, and the next import brings them back. */
export const UNDO_REASON = "The import that added it was undone.";

/** `kept`: it changed both here and in the tracker, and stays as it is here. */
const OUTCOMES = ["added", "updated", "unchanged", "kept"] as const;

export interface ImportedTask {
  file: string;
  line: number | null;
  /** The tracker and its id there, such as `beads:shop-1`. */
  ref: string;
  /** Null for a task that a dry run would add. */
  task: string | null;
  title: string;
  status: StoredTask["state"];
  outcome: (typeof OUTCOMES)[number];
}

/** A dry run lists each task. */
export function taskLines(tasks: readonly ImportedTask[], dryRun: boolean, style: Style): string[] {
  if (tasks.length === 0) return [];
  const tally = (names: readonly string[], field: "outcome" | "status"): string =>
    names
      .map((name) => [tasks.filter((task) => task[field] === name).length, name])
      .flatMap(([amount, name]) => (amount ? `${amount} ${name}` : []))
      .join(", ");
  const rows = (dryRun ? tasks : []).map(({ ref, status, title, outcome }) => {
    const remark = outcome === "added" ? "" : ` ${style.dim(`[${outcome}]`)}`;
    const place = style.dim(style.line(ref, 40).padEnd(24));
    return `  ${place} ${status.padEnd(11)} ${style.line(title, 80)}${remark}`;
  });
  const states = tally(["pending", "in_progress", "done", "failed", "cancelled"], "status");
  return [
    ...rows,
    `${count(tasks.length, "task")}: ${tally(OUTCOMES, "outcome")}.`,
    style.dim(`  ${states}. See them with: handoff-steward task list`),
  ];
}

/** The tasks in handoff.md, which are no entries: how they are written, and told apart. */
import { oneLine } from "../text/text.ts";
import { escapeInline } from "./markdown.ts";

const HEADING = "## Tasks";
const NOTICE = "Change these with `handoff-steward task`, not here.";

/** It allows for a formatter's bullets and emphasis, and for a box that somebody ticked. */
const TASK_LINE =
  /^ ?[-*+]\s+(?:\[.\] )?(?:\*\*|__)(T-\d+)(?:\*\*|__) \((?:queued|claimed|done|fail|cancel)/;
const REST_LINE = /^[_*]\d+ more: `handoff-steward task list`[_*]\s*$/;

export function taskLine(id: string, standing: string, title: string): string {
  return `- **${id}** (${standing}): ${escapeInline(oneLine(title))}`;
}

export function taskSection(lines: readonly string[], omitted: number): string {
  const rest = omitted > 0 ? `\n_${omitted} more: \`handoff-steward task list\`_\n` : "";
  return `\n${HEADING}\n\n${NOTICE}\n\n${lines.join("\n")}\n${rest}`;
}

export function taskOn(line: string): string | undefined {
  return TASK_LINE.exec(line)?.[1];
}

/** Blanks our own lines. A heading "Tasks" that somebody typed, and all that they added, stays. */
export function withoutTasks(lines: readonly string[]): string[] {
  const notice = lines.findIndex((line) => line.trim() === NOTICE);
  const above = lines.slice(0, Math.max(notice, 0)).findLastIndex((line) => /^#+ /.test(line));
  const heading = lines[above]?.trim() === HEADING ? above : -1;
  return lines.map((line, index) =>
    index === notice || index === heading || taskOn(line) || REST_LINE.test(line) ? "" : line,
  );
}

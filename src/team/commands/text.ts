/** Tasks as a person reads them. */

import { lines, type Style } from "../../text/style.ts";
import type { Dispatch, DispatchDetail } from "../dispatches/dispatch.ts";
import type { ClaimedWrite } from "../dispatches/fold.ts";
import type { AbsentInput } from "../tasks/absent-inputs.ts";
import { describeWaits, type Task, type TaskDetail, type TaskStatus } from "../tasks/task.ts";

/** What a command that changes a task returns. */
export interface TaskResult extends TaskDetail {
  message: string;
  warnings?: string[];
  /** On a claim: the tasks before it whose work is not in the claimer's checkout. */
  absent_inputs?: AbsentInput[];
}

export function statusText(status: TaskStatus, style: Style, width = 0): string {
  const paints = {
    pending: style.bold,
    blocked: style.dim,
    in_progress: style.warn,
    done: style.good,
    failed: style.bad,
    cancelled: style.dim,
  };
  return paints[status](status.padEnd(width));
}

export function taskLine(task: Task, style: Style, idWidth = 0): string {
  const {
    id,
    title,
    status,
    priority,
    holder,
    assignee,
    gate,
    reviews,
    waiting_for,
    dispatch,
    phase,
  } = task;
  const notes = [
    priority !== "normal" && priority,
    dispatch && "dispatch",
    phase && `phase ${phase}`,
    holder ? `held by ${holder}` : assignee && `for ${assignee}`,
    reviews && `reviews ${reviews}`,
    gate && `gate ${gate}`,
    waiting_for.length > 0 && `waits for ${describeWaits(waiting_for)}`,
  ].filter(Boolean);
  const aside = notes.length > 0 ? `  ${style.dim(`[${style.line(notes.join(" · "), 400)}]`)}` : "";
  return (
    `${style.bold(id.padEnd(idWidth))}  ${statusText(status, style, idWidth && 11)}  ` +
    `${style.line(title, 100)}${aside}`
  );
}

export function idWidth(rows: readonly { id: string }[]): number {
  return Math.max(0, ...rows.map(({ id }) => id.length));
}

/** Somebody's words under a heading of ours. */
export function quoted(heading: string, text: string | null | undefined, style: Style): string[] {
  return text ? [`  ${style.dim(style.line(heading, 400))}`, `    | ${style.quote(text)}`] : [];
}

export function taskText(task: TaskDetail, style: Style): string {
  const { last_attempt, verdict } = task;
  const facts = [
    task.lease_expires_at && `Claim ${task.claim} lasts until ${task.lease_expires_at}`,
    task.blocked_by.length > 0 && `After ${task.blocked_by.join(", ")}`,
    task.blocks.length > 0 && `Before ${task.blocks.join(", ")}`,
    task.handed_from && `Handed on from ${task.handed_from}`,
    task.handed_to && `Handed on as ${task.handed_to}`,
    task.retries > 0 && `${task.retries} of ${task.max_retries} retries used`,
    task.escalation && `Waits for a person: handoff-steward escalations ${task.escalation}`,
    task.dispatch && `Its packet: handoff-steward dispatch show ${task.id}`,
    verdict && `Gate ${task.gate} by ${verdict.author_ref} at ${verdict.at}`,
    task.closed_by && `Closed by ${task.closed_by} at ${task.closed_at}`,
    (task.branch || task.commit) &&
      `Done on ${[task.branch, task.commit?.slice(0, 12)].filter(Boolean).join(" at ")}`,
    ...task.refs.map((ref) => `Ref ${ref}`),
    ...task.files.map(({ path, sha256 }) => `Wrote ${path} (sha256 ${sha256.slice(0, 12)})`),
    ...task.checks.map((command) => `Passed ${command}`),
  ].filter((fact) => typeof fact === "string");
  return lines(
    taskLine(task, style),
    facts.map((fact) => `  ${style.line(fact, 600)}`),
    style.line(task.title, 100) !== task.title && quoted("Title", task.title, style),
    quoted("Description", task.description, style),
    task.inputs.flatMap(({ id, author_ref, result }) =>
      quoted(`Result of ${id}, by ${author_ref}`, result, style),
    ),
    quoted(`Last attempt, by ${last_attempt?.author_ref}`, last_attempt?.text, style),
    quoted(`Verdict, by ${verdict?.author_ref}`, verdict?.text, style),
    quoted(`Cancelled by ${task.closed_by}`, task.cancel_reason, style),
    quoted(`Result, by ${task.result_by}`, task.result, style),
  );
}

export function resultText(result: TaskResult, style: Style): string {
  return lines(
    taskLine(result, style),
    style.line(result.message, 2000),
    result.warnings?.map((warning) => style.warn(`Warning: ${style.line(warning, 2000)}`)),
  );
}

export function moreText(next: string | null, style: Style): string | null {
  return next && style.dim(`More follow: --after ${next}`);
}

export function dispatchLine(
  { id, state, status, dispatcher, to, title }: Dispatch,
  style: Style,
): string {
  const paint = {
    open: style.bold,
    returned: style.warn,
    closed: status === "done" ? style.good : style.bad,
  }[state];
  const label = state === "closed" || status === "blocked" ? status : state;
  return (
    `${style.bold(id)}  ${paint(label.padEnd(8))}  ${style.line(`${dispatcher} → ${to}`)}  ` +
    `${style.line(title, 80)}`
  );
}

function writeLine(write: ClaimedWrite): string {
  if ("entry" in write) return `${write.kind} ${write.entry}`;
  return `${write.kind} ${write.path} (${write.reason ?? `sha256 ${write.sha256?.slice(0, 12)}`})`;
}

/** Each side's words stand under its own name. */
export function outcomeText(dispatch: DispatchDetail, style: Style): string {
  const { receipt } = dispatch;
  return lines(
    dispatchLine(dispatch, style),
    receipt && `  Receipt ${receipt.id}: ${receipt.outcome}, at ${receipt.at}`,
    receipt?.writes.map((write) => `    ${style.line(writeLine(write), 400)}`),
    quoted(`Result, in the words of ${receipt?.author_ref}`, dispatch.result, style),
    quoted(`Remarks of the dispatcher, ${dispatch.dispatcher}`, dispatch.remarks, style),
  );
}

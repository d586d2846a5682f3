/** From a tracker's items to the tasks that they stand for, in a graph without cycles. */
import { MOST_BLOCKERS } from "../../team/tasks/plan.ts";
import { oneLine, tidy } from "../../text/text.ts";
import { pieces } from "../part.ts";
import type { TrackerFile, TrackerItem } from "./item.ts";

export interface WantedTask extends TrackerItem {
  state: "pending" | "done" | "cancelled";
  blockers: WantedTask[];
}

const MOST_TITLE = 500;
const DONE = /^(?:done|closed|completed?|finished|resolved)$/;
const DROPPED = /^(?:cancell?ed|tombstone|archived|won'?t ?(?:do|fix)|rejected)$/;
const FRESH = /^(?:open|pending|to ?do|new|ready|)$/;
const PUT_OFF = /^(?:deferred|draft|pinned|on hold|backlog)$/;
const UNDER_WAY = /^(?:in progress|(?:in )?review|hooked|blocked)$/;

/** Adds its warnings, and what is too long for a description, to `found`. */
export function planTasks(found: TrackerFile): WantedTask[] {
  const byKey = new Map<string, WantedTask>();
  const keyOf = ({ home }: TrackerItem, ref: string): string => `${home}\n${ref}`;
  const unknown = new Set<string>();
  const repeated: string[] = [];
  // An archived task's id is given out again, and then means the live one.
  const isArchived = ({ status }: TrackerItem): number => Number(status === "archived");
  for (const item of found.items.toSorted((one, other) => isArchived(one) - isArchived(other))) {
    const task = wanted(item, found, unknown);
    for (let copy = 2; byKey.has(keyOf(task, task.ref)); copy++) task.ref = `${item.ref}#${copy}`;
    if (task.ref !== item.ref && !isArchived(item)) repeated.push(task.ref);
    byKey.set(keyOf(task, task.ref), task);
  }
  const tasks = [...byKey.values()];
  const missing: string[] = [];
  const cancelled: string[] = [];
  for (const task of tasks) {
    const find = (ref = ""): WantedTask | undefined => byKey.get(keyOf(task, ref));
    for (const ref of new Set(task.state === "pending" ? task.needs : [])) {
      if (!find(ref)) missing.push(`${task.ref} on ${ref}`);
      if (find(ref)?.state === "cancelled") cancelled.push(`${task.ref} on ${ref}`);
    }
    const refs = [...task.needs, ...(task.follows ?? [])];
    // A part waits for whatever holds up the whole, and the whole waits for its parts.
    const above = new Set([task]);
    for (let up = find(task.parent); up && !above.has(up); up = find(up.parent)) {
      if (up.needs.some((ref) => above.has(find(ref) as WantedTask))) break;
      above.add(up);
      for (const ref of up.needs) if (!task.parent || find(ref)?.parent !== up.ref) refs.push(ref);
    }
    for (const ref of refs) task.blockers.push(...[find(ref) ?? []].flat());
    if (!task.needs.includes(task.parent ?? "")) find(task.parent)?.blockers.push(task);
  }
  const crowded: string[] = [];
  for (const task of tasks) {
    const blockers = [...new Set(task.blockers)].filter(({ state }) => state !== "cancelled");
    if (blockers.length > MOST_BLOCKERS) crowded.push(task.ref);
    task.blockers = blockers.slice(0, MOST_BLOCKERS);
  }
  found.warnings.push(
    ...warning("An unknown status counts as open", [...unknown]),
    ...warning("An id is used twice, so the later one was numbered", repeated),
    ...warning("A dependency on something that is not in this import was left out", missing),
    ...warning("A dependency on a cancelled task was left out", cancelled),
    ...warning("A dependency that closes a cycle was left out", cutCycles(tasks)),
    ...warning(`Only the first ${MOST_BLOCKERS} dependencies were kept`, crowded),
  );
  return tasks;
}

export function warning(what: string, cases: readonly string[]): string[] {
  if (cases.length === 0) return [];
  const rest = cases.length > 5 ? ` and ${cases.length - 5} more` : "";
  const named = cases.slice(0, 5).map((one) => oneLine(one, 200));
  return [`${what}: ${named.join(", ")}${rest}.`];
}

function wanted(item: TrackerItem, found: TrackerFile, unknown: Set<string>): WantedTask {
  const status = oneLine(item.status.toLowerCase().replace(/[-_]/g, " "), 40);
  const state = DONE.test(status) ? "done" : DROPPED.test(status) ? "cancelled" : "pending";
  // Only a claim puts a task in progress here, so the title tells what the tracker says.
  const remark = state === "pending" && !FRESH.test(status) ? ` (${status})` : "";
  if (remark && !PUT_OFF.test(status) && !UNDER_WAY.test(status)) unknown.add(status);
  const whole = oneLine(tidy(item.title)) || item.ref;
  const title = oneLine(whole, MOST_TITLE - remark.length);
  const text = tidy(`${title === whole ? "" : item.title}\n\n${item.description}`);
  const [description = "", ...overflow] = pieces(text);
  const { file, line, ref } = item;
  for (const text of overflow)
    found.parts.push({ file, line, section: "notes", content: { text, refs: [ref] } });
  return {
    ...item,
    state,
    title: title + remark,
    description,
    priority: PUT_OFF.test(status) ? "low" : item.priority,
    phase: oneLine(item.phase ?? "", 200),
    blockers: [],
  };
}

/** Walks without recursion, since a chain may be thousands long. Returns the cut edges. */
function cutCycles(tasks: readonly WantedTask[]): string[] {
  const cut: string[] = [];
  const isOnPath = new Map<WantedTask, boolean>();
  for (const start of tasks) {
    const path = isOnPath.has(start) ? [] : [{ task: start, next: 0 }];
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const blocker = top.task.blockers[top.next++];
      isOnPath.set(top.task, blocker !== undefined);
      if (!blocker) path.pop();
      else if (!isOnPath.has(blocker)) path.push({ task: blocker, next: 0 });
      else if (isOnPath.get(blocker)) {
        top.task.blockers.splice(--top.next, 1);
        cut.push(`${top.task.ref} on ${blocker.ref}`);
      }
    }
  }
  return cut;
}

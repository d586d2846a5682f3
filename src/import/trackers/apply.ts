/** Adds and updates a tracker's tasks in one write, so that two imports at once double nothing. */
import { relative, resolve } from "node:path";
import { nextId } from "../../store/ids.ts";
import type { Store } from "../../store/store.ts";
import type { Transaction } from "../../store/transaction.ts";
import { requireTask } from "../../team/tasks/board.ts";
import type { StoredTask, TrackerMark } from "../../team/tasks/fold.ts";
import { numberOf } from "../../text/ids.ts";
import { marking } from "../undo/marks.ts";
import { type WantedTask, warning } from "./plan.ts";
import type { ImportedTask } from "./result.ts";
import { digestOf, PLAN_FIELDS, setState, updateImported } from "./update.ts";

type Tracked = StoredTask & { tracker: TrackerMark };

interface Options {
  author: string;
  cwd: string;
  dryRun: boolean;
  importId: string;
}

interface AppliedTasks {
  tasks: ImportedTask[];
  warnings: string[];
}

export async function applyTasks(
  store: Store | undefined,
  wanted: readonly WantedTask[],
  { author, cwd, dryRun, importId }: Options,
): Promise<AppliedTasks> {
  if (!store || wanted.length === 0)
    return { tasks: wanted.filter(isPresent).map(asAdded), warnings: [] };
  const homeOf = ({ home }: WantedTask): string =>
    home ? digestOf(relative(store.root, resolve(cwd, home))) : "";
  const decide = (tx: Transaction): AppliedTasks =>
    write(marking(tx, { import_id: importId }), wanted, homeOf, dryRun);
  return dryRun ? store.rehearse(author, decide) : store.write(author, decide);
}

/** What a tracker has deleted matters only if it was imported before. */
const isPresent = ({ status }: WantedTask): boolean => status !== "tombstone";

function asAdded({ file, line, ref, title, state }: WantedTask): ImportedTask {
  return { file, line: line ?? null, ref, task: null, title, status: state, outcome: "added" };
}

function write(
  tx: Transaction,
  all: readonly WantedTask[],
  homeOf: (task: WantedTask) => string,
  dryRun: boolean,
): AppliedTasks {
  const query = "SELECT json FROM tasks WHERE json -> 'tracker' IS NOT NULL";
  const byRef = Map.groupBy(tx.sql.json<Tracked>(query), ({ tracker }) => tracker.ref);
  const homes = homesOf(all, byRef, homeOf);
  const earlier = (task: WantedTask): Tracked | undefined =>
    byRef.get(digestOf(task.ref))?.find(({ tracker }) => tracker.home === homes.get(task.home));
  const wanted = all.filter((task) => isPresent(task) || earlier(task));
  let next = numberOf(nextId(tx.sql, "T"));
  const ids = new Map(wanted.map((task) => [task, earlier(task)?.id ?? `T-${next++}`]));
  const present = new Set(ids.values());
  const markOf = (task: WantedTask): TrackerMark => ({
    ref: digestOf(task.ref),
    home: homes.get(task.home) ?? "",
    state: task.state,
    digests: PLAN_FIELDS.map((name) => digestOf(task[name])),
    // One file of a tracker says nothing of the tasks in its others.
    blockers: [
      ...task.blockers.flatMap((blocker) => ids.get(blocker) ?? []),
      ...(earlier(task)?.tracker.blockers ?? []).filter((id) => !present.has(id)),
    ],
  });
  // New tasks go first, since an earlier one may now wait for them.
  for (const [task, id] of ids) {
    if (earlier(task)) continue;
    const { title, description, priority, phase, ref } = task;
    const tracker = markOf(task);
    const plan = { title, description, priority, phase, refs: [ref], blocked_by: tracker.blockers };
    tx.append({ type: "task_added", id, ...plan, tracker });
    if (task.state !== "pending") setState(tx, id, task);
  }
  const disputes: string[] = [];
  const tasks = [...ids].map(([task, id]): ImportedTask => {
    const stored = earlier(task);
    if (!stored) return { ...asAdded(task), task: dryRun ? null : id };
    const { changed, kept } = updateImported(tx, stored, task, markOf(task));
    if (kept.length > 0) disputes.push(`${id} (${task.ref}: ${kept.join(", ")})`);
    const { title, state: status } = requireTask(tx.sql, id);
    const outcome = kept.length > 0 ? "kept" : changed ? "updated" : "unchanged";
    return { ...asAdded(task), task: id, title, status, outcome };
  });
  return { tasks, warnings: warning("The tracker disagrees with what was done here", disputes) };
}

/**
 * Two trackers may both have a task 1. A tracker is one that was imported before if it is in
 * the same place, or has a task with the same id and title, as a moved or copied one does.
 */
function homesOf(
  tasks: readonly WantedTask[],
  byRef: ReadonlyMap<string, Tracked[]>,
  homeOf: (task: WantedTask) => string,
): Map<string | undefined, string> {
  const groups = [...Map.groupBy(tasks, ({ home }) => home)];
  const homes = new Map(groups.map(([home, [first]]) => [home, homeOf(first as WantedTask)]));
  for (const [home, group] of groups) {
    const marks = group.flatMap((task) =>
      (byRef.get(digestOf(task.ref)) ?? []).map(({ tracker }) => ({ task, tracker })),
    );
    if (marks.some(({ tracker }) => tracker.home === homes.get(home))) continue;
    const taken = new Set(homes.values());
    const twin = marks.find(
      ({ task, tracker }) =>
        !taken.has(tracker.home) && tracker.digests[0] === digestOf(task.title),
    );
    if (twin) homes.set(home, twin.tracker.home);
  }
  return homes;
}

/** A package must say no more than the log does, whenever a redaction comes. */

import { join } from "node:path";
import { contentOf } from "../document/entry.ts";
import { entryAt } from "../document/queries.ts";
import type { StoreFolder } from "../store/folder.ts";
import type { Sql } from "../store/sql.ts";
import { ERASED } from "../text/secrets.ts";
import type { Composed } from "./compose.ts";
import { savePackage } from "./destination.ts";
import { packageAt, seal } from "./envelope.ts";
import { sameSubstance } from "./find.ts";
import { findByPackage, findHandoff, HANDOFFS_FOLDER, listHandoffs } from "./fold.ts";
import { whereNow } from "./moved.ts";
import { requotedWork } from "./package-tasks.ts";
import type { Claim, PackageItem } from "./record.ts";

/** The draft with the entries that it quotes read again: a redaction may have come since. */
export function requoted(sql: Sql, draft: Composed["draft"]): Composed["draft"] {
  const again = <Item extends PackageItem>(item: Item): Item => {
    const entry = item.id ? entryAt(sql, item.id, draft.store?.version ?? 0) : undefined;
    if (!entry) return item;
    const quoted = Object.entries(contentOf(entry)).filter(([field]) => field in item);
    const fresh = { ...item, ...Object.fromEntries(quoted) };
    if (!("proofs" in item) || !entry.evidence?.includes(ERASED)) return fresh;
    const proofs = (item.proofs as Claim["proofs"]).map((proof) => ({
      ...proof,
      value: ERASED,
      result: proof.result && ERASED,
    }));
    return { ...fresh, proofs };
  };
  const { goal, current_state, next_action } = draft;
  const work = requotedWork(sql, draft);
  const task = work.tasks?.find(({ id }) => id === next_action?.id);
  return {
    ...draft,
    ...work,
    goal: goal && again(goal),
    current_state: current_state && again(current_state),
    next_action: task ? { id: task.id, text: task.title } : next_action && again(next_action),
    completed: draft.completed.map(again),
    unfinished: draft.unfinished.map(again),
    blockers: draft.blockers.map(again),
    open_questions: draft.open_questions.map(again),
    decisions: draft.decisions.map(again),
    dead_ends: draft.dead_ends.map(again),
  };
}

/**
 * Writes again each package whose record has changed. Returns those that may still hold the text:
 * edited, committed, unwritable, or with it in their patch. Call it holding the lock.
 */
export function renewPackages(
  sql: Sql,
  folder: StoreFolder,
  changed: ReadonlySet<string>,
  holdsText: (text: string) => boolean,
): string[] {
  const paths = new Set(
    folder.list(HANDOFFS_FOLDER).map((name) => folder.path(join(HANDOFFS_FOLDER, name))),
  );
  const routed = new Set<string>();
  const remaining: string[] = [];
  for (const { id } of listHandoffs(sql, true)) {
    const logged = findHandoff(sql, id);
    if (!logged) continue;
    const { path, route } = whereNow(logged, folder.root);
    paths.add(path);
    if (!route) continue;
    paths.add(route.path);
    routed.add(route.path);
    // Git has it, whatever has become of the file.
    if (route.commit && changed.has(id)) remaining.push(route.path);
  }
  for (const path of paths) {
    const old = packageAt(path);
    const handoff = old && findByPackage(sql, old.handoff.handoff_id)?.handoff;
    if (!old || !handoff) continue;
    if (old.patch && holdsText(old.patch.toString())) remaining.push(path);
    if (sameSubstance(old.handoff, handoff)) continue;
    if (!old.intact || routed.has(path) || !saved(folder, path, seal(handoff, old.patch)))
      remaining.push(path);
  }
  return remaining;
}

function saved(folder: StoreFolder, path: string, text: string): boolean {
  try {
    savePackage(folder, path, text);
    return true;
  } catch {
    return false;
  }
}

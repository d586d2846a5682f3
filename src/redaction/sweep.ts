/** Clearing away the copies in files, once the log and the projections are rid of a text. */
import { dirname, join } from "node:path";
import { Calls } from "../gate/model/calls-table.ts";
import { packageAt } from "../handoff/envelope.ts";
import { HANDOFFS_FOLDER } from "../handoff/fold.ts";
import { renewPackages } from "../handoff/renew.ts";
import type { LocalStore, PlanSweep } from "../store/features.ts";
import type { StoreFolder } from "../store/folder.ts";
import { FILES } from "../store/layout.ts";
import { placeOf } from "../store/place.ts";
import { Erasure } from "./erasure.ts";
import { sweepSpares } from "./spares.ts";
import { sweepUnsent } from "./unsent.ts";

/** A larger file is named without being read. */
const MOST_BYTES = 16 << 20;

/** For a replica that takes in another machine's redaction. */
export const planSweep: PlanSweep = (sql, ids, store) => {
  const erasures = ids.map((id) => new Erasure(sql, id));
  // Already now: a process that finds the replica caught up may send what is queued at once.
  if (placeOf(store.folder)?.home === "git") sweepUnsent(sql, store, erasures);
  return () => sweep(store, erasures);
};

/** Returns the copies that it could not or may not clear. */
export async function sweep(store: LocalStore, erasures: readonly Erasure[]): Promise<string[]> {
  Calls.forgetAnswers(store.root);
  const isIn = (text: string): boolean => erasures.some(({ passages }) => passages.areIn(text));
  const changed = new Set(erasures.flatMap(({ handoffs }) => [...handoffs]));
  // Under the lock, so that nobody writes one of these files from an earlier reading of the log.
  const remaining = await store.database.locked((sql) => [
    ...renewPackages(sql, store.folder, changed, isIn),
    ...sweepUnsent(sql, store, erasures),
    ...sweepSpares(sql, store),
    ...sweepStrays(store, erasures),
  ]);
  store.database.vacuum();
  return [...new Set(remaining)];
}

/** Files that do not follow the log: edited packages, earlier databases, edits set aside. */
function sweepStrays({ folder, features }: LocalStore, erasures: readonly Erasure[]): string[] {
  const ours = new Set([FILES.database, ...features.renderings.map(({ file }) => file)]);
  const holds = (name: string): boolean => {
    if (name.startsWith(`${FILES.database}.kept-`)) return true;
    // Nothing but SQLite may open its files.
    if (ours.has(name) || name === FILES.turnstile || name.startsWith(FILES.database)) return false;
    if ([FILES.escalations, FILES.unsent].some((own) => own === dirname(name))) return false;
    if (name.endsWith(".holds.json") || packageAt(folder.path(name))?.intact) return false;
    const text = folder.text(name, MOST_BYTES);
    if (text === undefined) return folder.has(name);
    const left = name.startsWith(`${HANDOFFS_FOLDER}/`) ? erasedFrom(name, text) : text;
    return erasures.some(({ passages }) => passages.areIn(left.replaceAll("\0", "")));
  };
  const erasedFrom = (name: string, text: string): string => {
    // Bytes that are not UTF-8 would not survive being written back.
    if (text.includes("\ufffd")) return text;
    const left = erasures.reduce((rest, { passages }) => passages.eraseFrom(rest), text);
    if (left !== text) folder.write(name, left, { sync: true });
    return left;
  };
  return filesIn(folder, ".")
    .filter(holds)
    .map((name) => folder.path(name));
}

function filesIn(folder: StoreFolder, within: string): string[] {
  return folder.list(within).flatMap((entry) => {
    const name = join(within, entry);
    // With --root the store may share its folder with a whole project.
    const isOurs = within !== "." || entry === HANDOFFS_FOLDER;
    return folder.isFolder(name) ? (isOurs ? filesIn(folder, name) : []) : name;
  });
}

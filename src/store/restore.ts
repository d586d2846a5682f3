import { badInput, refusal, StewardError } from "../system/errors.ts";
import { ChainCheck } from "./chain.ts";
import { createDatabase } from "./create.ts";
import { checkGoalId } from "./identity.ts";
import { FILES } from "./layout.ts";
import { type EventRow, eventOf, fromLine, hashAt, headOf } from "./log.ts";
import { markAsLocal, type Place, placeOf } from "./place.ts";
import { DamagedRow } from "./sql.ts";
import type { Store } from "./store.ts";
import { checkLog, rowsOf, type StoreProblem } from "./verify.ts";
import type { Views } from "./views.ts";

export interface ExportedLog {
  goal_id: string;
  rows: EventRow[];
  /** With `partial`, the damage at which reading stopped. */
  cut?: string;
}

/** `partial` takes the events before a damaged line instead of refusing the file. */
export function parseLog(views: Views, text: string, source: string, partial = false): ExportedLog {
  const chain = new ChainCheck();
  const rows: EventRow[] = [];
  const lineOf: number[] = [];
  let cut: string | undefined;
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (!line.trim()) continue;
    const row = fromLine(line);
    // A later format may be chained differently, so its first event is believed unchecked.
    if (row?.type === "store_created" && rows.length === 0) checkFormat(views, row, source);
    const problem = row ? chain.add(row)?.problem : describeLine(line);
    if (problem) cut = `${source}, line ${index + 1}: ${problem}.`;
    if (!row || problem) break;
    checkFormat(views, row, source);
    rows.push(row);
    lineOf[row.seq] = index + 1;
  }
  const broken = chain.finish();
  if (cut && (!partial || broken)) {
    const rescue =
      rows.length > 0 ? `, or take the ${rows.length} events before it with --partial` : "";
    throw badInput(
      "bad_log",
      cut,
      `Nothing was restored. Mend that line or use another copy${rescue}.`,
    );
  }
  const first = rows[0] && eventOf(rows[0]);
  if (broken || first?.type !== "store_created") {
    const line = lineOf[broken?.seq ?? 1] ?? 1;
    const problem = `${source}, line ${line}: ${broken?.problem ?? "it starts no store"}.`;
    throw badInput("bad_log", problem, "Nothing was restored. Use another copy.");
  }
  return { goal_id: checkGoalId(first.goal_id), rows, cut };
}

function describeLine(line: string): string {
  return /^(<{7}|={7}|>{7})/.test(line)
    ? "a merge conflict marker"
    : "not a whole event as `export` writes it";
}

function checkFormat(views: Views, row: EventRow, source: string): void {
  try {
    views.refuseNewer(row, source);
  } catch (error) {
    if (!(error instanceof DamagedRow)) throw error;
    const problem = `${source}: ${error.message}.`;
    throw badInput("bad_log", problem, "Nothing was restored. Use another copy.");
  }
}

export interface Restored {
  /** False if the store already had every event. */
  restored: boolean;
  /** Where the database that was there before is kept. */
  kept?: string;
  /** Where its log was kept, if it was a replica. It is now a local store. */
  detached?: Place;
}

/**
 * Never discards an event: a sound store is replaced only by a longer log of its own, and the old
 * file is kept.
 */
export async function restoreStore(store: Store, rows: readonly EventRow[]): Promise<Restored> {
  const restored = await restoreLog(store, rows);
  const detached = placeOf(store.folder);
  if (detached) await store.database.locked(() => markAsLocal(store.root));
  return { ...restored, detached };
}

async function restoreLog(
  store: Store,
  rows: readonly EventRow[],
): Promise<Omit<Restored, "detached">> {
  const present = store.folder.has(FILES.database);
  if (present && isSound(store)) {
    const { head, hashAtEnd } = store.read((sql) => ({
      head: headOf(sql),
      hashAtEnd: hashAt(sql, rows.length),
    }));
    if (hashAtEnd === rows.at(-1)?.hash) return { restored: false };
    if (rows[head.seq - 1]?.hash !== head.hash) {
      throw refusal(
        "diverged",
        `The store at ${store.root} has events that this log lacks: ` +
          "it is another store, or the two have diverged.",
        "Restore it beside that one, with --root NEW_FOLDER.",
      );
    }
  }
  const kept = await replaceDatabase(store, rows);
  return { restored: true, kept: present ? kept : undefined };
}

/** Puts a new database in place and returns where the old one is kept. */
export async function replaceDatabase(store: Store, rows: Iterable<EventRow>): Promise<string> {
  const kept = store.folder.path(`${FILES.database}.kept-${store.env.now().getTime()}`);
  await store.inTurn(async () => store.database.close());
  createDatabase(store, rows, kept);
  await store.project(true);
  return kept;
}

export function isSound(store: Store): boolean {
  try {
    store.read(headOf);
    return checkLog(store) === undefined;
  } catch (error) {
    if (error instanceof StewardError && error.code === "damaged") return false;
    throw error;
  }
}

/** Rebuilds all that follows from the log, unless that is damaged. Returns what was done. */
export async function repair(store: Store, problems: readonly StoreProblem[]): Promise<string[]> {
  if (problems.some(({ part }) => part === "log")) return [];
  if (!problems.some(({ part }) => part === "file") && (await rebuildInPlace(store))) {
    await store.project(true);
    return ["Rebuilt the views and the projections from the log."];
  }
  const kept = await replaceDatabase(store, [...rowsOf(store)]);
  return [`Copied the log into a new database. The damaged one is kept as ${kept}.`];
}

async function rebuildInPlace(store: Store): Promise<boolean> {
  try {
    await store.inTurn(() =>
      store.database.locked(
        (sql) => {
          store.views.rebuild(sql);
          sql.exec("COMMIT");
        },
        { logOnly: true },
      ),
    );
    return true;
  } catch (error) {
    if (error instanceof StewardError && error.code === "damaged") return false;
    throw error;
  }
}

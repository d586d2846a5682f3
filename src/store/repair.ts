import { StewardError } from "../system/errors.ts";
import { replaceDatabase } from "./restore.ts";
import type { Store } from "./store.ts";
import { type Problem, rowsOf } from "./verify.ts";

/**
 * Rebuilds all that follows from the log. A damaged log is left as it is. Returns what was done.
 */
export async function repair(store: Store, problems: readonly Problem[]): Promise<string[]> {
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

/** The line in which the processes of one clone wait to push. */

import { isBusy } from "../../faults.ts";
import { StoreFolder } from "../../folder.ts";
import { Sql } from "../../sql.ts";
import { poll } from "../../waiting.ts";
import type { GitSite } from "./branch.ts";

/** After this long a writer goes ahead of its machine's line, which only saves lost pushes. */
const LINE_MS = 10_000;

/** The writers of one clone push one at a time. The kernel frees the lock of one that dies. */
export async function inLine<Result>(
  { cache }: GitSite,
  job: () => Promise<Result>,
): Promise<Result> {
  cache.create();
  const until = Math.min(Date.now() + LINE_MS, cache.deadline);
  let line: Sql | undefined;
  try {
    const opened = new Sql(new StoreFolder(cache.folder).databasePath("line.db"));
    line = opened;
    await poll(
      (error) => isBusy(error) && Date.now() < until,
      20,
      () => opened.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE"),
    );
  } catch {
    // The push's own condition keeps the log right without it.
  }
  try {
    return await job();
  } finally {
    line?.rollBack();
    line?.close();
  }
}

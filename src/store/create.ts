/** Making a store's folder and database. Only `init`, `restore` and `join` do. */

import { basename, dirname } from "node:path";
import { badInput } from "../system/errors.ts";
import { DRAFT_SUFFIX, isFile, syncFolder } from "../system/files.ts";
import { DURABLE } from "./database.ts";
import { storeFault } from "./faults.ts";
import type { LocalStore } from "./features.ts";
import { StoreFolder } from "./folder.ts";
import { FILES, isStore } from "./layout.ts";
import { type EventRow, LOG_SCHEMA } from "./log.ts";
import { Sql } from "./sql.ts";
import type { Views } from "./views.ts";

/**
 * Builds the database aside and renames it into place, so that a store is never seen half made.
 * Returns false, and changes nothing, if there is a database already, unless it is to be kept as
 * `keepOldAs`.
 */
export function createDatabase(
  { root, views }: LocalStore,
  rows: Iterable<EventRow>,
  keepOldAs?: string,
): boolean {
  const folder = new StoreFolder(root);
  const draft = `.steward.draft-${crypto.randomUUID()}`;
  try {
    prepareFolder(folder);
    build(folder.databasePath(draft), views, rows);
    return holdingTurnstile(folder, () => {
      if (!keepOldAs && isFile(folder.databasePath(FILES.database))) return false;
      // A journal belongs to its database. Left here, it would be played into the new one.
      const old = keepOldAs ? basename(keepOldAs) : `${FILES.database}.old`;
      for (const suffix of ["", "-journal", "-wal"])
        folder.rename(FILES.database + suffix, old + suffix);
      folder.rename(draft, FILES.database);
      folder.sync();
      syncFolder(dirname(root));
      return true;
    });
  } catch (error) {
    throw storeFault(error, root);
  } finally {
    folder.remove(draft);
  }
}

function build(path: string, views: Views, rows: Iterable<EventRow>): void {
  const sql = new Sql(path);
  try {
    sql.exec(`${DURABLE}; PRAGMA journal_mode = MEMORY; PRAGMA cache_size = -65536; BEGIN`);
    // The first event names the format, and so brings the views.
    sql.exec(LOG_SCHEMA);
    for (const row of rows) views.apply(sql, row);
    sql.exec("COMMIT");
  } finally {
    sql.close();
  }
}

function holdingTurnstile<Result>(folder: StoreFolder, work: () => Result): Result {
  const turnstile = new Sql(folder.databasePath(FILES.turnstile));
  try {
    turnstile.exec("PRAGMA busy_timeout = 120000; PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return work();
  } finally {
    turnstile.rollBack();
    turnstile.close();
  }
}

function prepareFolder(folder: StoreFolder): void {
  const { root } = folder;
  folder.makeFolder();
  const present = folder.list();
  const ours: string[] = [...Object.values(FILES), ".gitignore"];
  const inTheWay = present.find((name) =>
    [".git", FILES.markdown, FILES.canonical, FILES.config].includes(name),
  );
  if (inTheWay && !isStore(root)) {
    throw badInput(
      "folder_in_use",
      `${root} is not a store, and already holds ${inTheWay}.`,
      "Give the store a folder of its own. " +
        "Existing notes come in with: handoff-steward import PATH",
    );
  }
  if (present.includes(".gitignore")) return;
  // Using a store leaves `git status` clean, but hides nothing that was there before.
  const shared = present.some(
    (name) => !name.startsWith(".steward") && !name.endsWith(DRAFT_SUFFIX),
  );
  folder.write(
    ".gitignore",
    shared ? [...ours, "handoffs"].map((name) => `/${name}*\n`).join("") : "*\n",
  );
}

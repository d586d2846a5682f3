/** Making a store's folder and database. Only `init`, `restore` and `join` do. */
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { badInput } from "../system/errors.ts";
import { syncFolder } from "../system/files.ts";
import { DURABLE } from "./database.ts";
import { storeFault } from "./faults.ts";
import type { LocalStore } from "./features.ts";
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
  const path = join(root, FILES.database);
  const draft = join(root, `.steward.draft-${crypto.randomUUID()}`);
  try {
    prepareFolder(root);
    build(draft, views, rows);
    return holdingTurnstile(root, () => {
      if (existsSync(path) && !keepOldAs) return false;
      // A journal belongs to its database. Left here, it would be played into the new one.
      for (const suffix of ["", "-journal"]) {
        if (existsSync(path + suffix))
          renameSync(path + suffix, (keepOldAs ?? `${path}.old`) + suffix);
      }
      renameSync(draft, path);
      for (const folder of [root, dirname(root)]) syncFolder(folder);
      return true;
    });
  } catch (error) {
    throw storeFault(error, root);
  } finally {
    if (existsSync(draft)) rmSync(draft);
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

function holdingTurnstile<Result>(root: string, work: () => Result): Result {
  const turnstile = new Sql(join(root, FILES.turnstile));
  try {
    turnstile.exec("PRAGMA busy_timeout = 120000; PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return work();
  } finally {
    turnstile.rollBack();
    turnstile.close();
  }
}

function prepareFolder(root: string): void {
  mkdirSync(root, { recursive: true });
  const present = readdirSync(root);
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
  const shared = present.some((name) => !name.startsWith(".steward"));
  writeFileSync(
    join(root, ".gitignore"),
    shared ? [...ours, "handoffs"].map((name) => `/${name}*\n`).join("") : "*\n",
  );
}

export function markAsReplica(root: string): void {
  writeFileSync(
    join(root, FILES.replica),
    "This store is a replica: its log is kept in PostgreSQL.\n",
  );
  syncFolder(root);
}

export function markAsLocal(root: string): void {
  rmSync(join(root, FILES.replica), { force: true });
  syncFolder(root);
}

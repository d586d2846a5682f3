import { join } from "node:path";
import { isFile } from "../system/files.ts";

/** The names in a store's folder. */
export const FILES = {
  /** Only SQLite may open it: closing any other handle to it drops this process's lock. */
  database: "steward.db",
  turnstile: ".steward.lock",
  markdown: "handoff.md",
  canonical: "canonical.json",
  config: "config.json",
  escalations: "escalations",
  archived: ".archived",
  /** Present if the log is kept in git or PostgreSQL, and `steward.db` follows it. */
  replica: ".steward.replica",
  /** The input of writes that did not reach the shared log. */
  unsent: "unsent",
  /** What became of those that were sent. Named so that every store's .gitignore covers it. */
  receipts: ".steward.replica.sent",
  /** When events reached a replica that is shared through git. */
  arrivals: ".steward.arrivals",
  /** How far each reader has heard the news. */
  readers: ".readers",
} as const;

/** In a store's folder, and only while a handoff is open. */
export const HOLDS_FILE = "handoffs/.holds.json";

/** The folder, at the top of a repository, that holds one store for each goal. */
export const STORES_FOLDER = ".handoff";

/** What the name of a branch that holds a goal's log begins with. */
export const LOG_BRANCHES = "handoff-steward/";
export const LOG_REFS = `refs/heads/${LOG_BRANCHES}`;

/** The log's format. A new type of event, or a new meaning for an old one, raises it. */
export const FORMAT = 2;

/** A folder whose log has gone is a damaged store, and must not be taken for no store. */
export function isStore(folder: string): boolean {
  return isFile(join(folder, FILES.database)) || isFile(join(folder, FILES.turnstile));
}

/** Whether a path from a project's top leads into its stores, or to any store's databases. */
export function isStorePath(path: string): boolean {
  const names = path.toLowerCase().split("/");
  const last = names.at(-1) ?? "";
  return names[0] === STORES_FOLDER || last.startsWith(FILES.database) || last === FILES.turnstile;
}

/** What SQLite's errors mean to a user. */
import { runtime } from "#runtime";
import { failure, messageOf, StewardError, systemCode } from "../system/errors.ts";
import { oneLine } from "../text/text.ts";
import { FORMAT } from "./layout.ts";
import { DamagedRow } from "./sql.ts";

const SQLITE = {
  perm: 3,
  busy: 5,
  readOnly: 8,
  ioError: 10,
  corrupt: 11,
  full: 13,
  cantOpen: 14,
  notADatabase: 26,
};

function primaryCode(error: unknown): number | undefined {
  const code = runtime.sqliteCode(error);
  return code === undefined ? undefined : code & 0xff;
}

export function isBusy(error: unknown): boolean {
  return primaryCode(error) === SQLITE.busy;
}

export function isCorrupt(error: unknown): boolean {
  return primaryCode(error) === SQLITE.corrupt;
}

/** SQLite could not make a file, or could not make it larger. */
export function lacksRoom(error: unknown): boolean {
  return [SQLITE.cantOpen, SQLITE.full, SQLITE.ioError].includes(primaryCode(error) ?? 0);
}

export function damaged(root: string, what: string): StewardError {
  return failure(
    "damaged",
    `The store at ${root} is damaged: ${what}. Nothing was changed.`,
    "See what can be done with: handoff-steward verify --repair",
  );
}

function tooNew(what: string): StewardError {
  return failure("newer_format", `${what}. It was left untouched.`, "Upgrade handoff-steward.");
}

export function newerFormat(source: string, format: number): StewardError {
  return tooNew(`${source} is in format ${format}, and this release reads up to format ${FORMAT}`);
}

export function unknownEvent(source: string, seq: number, type: string): StewardError {
  const event = `an event of type "${oneLine(type, 80)}" (event ${seq})`;
  return tooNew(`${source} has ${event}, which this release does not know`);
}

export function newerViews(root: string, version: number, ours: number): StewardError {
  const views = `views of version ${version}`;
  return tooNew(`The store at ${root} has ${views}, and this release reads up to version ${ours}`);
}

export function unwritable(root: string): StewardError {
  return failure(
    "read_only",
    `The store at ${root} cannot be written from here. Nothing was recorded.`,
    `Allow writing to ${root} (in Codex, ` +
      "add it to sandbox_workspace_write.writable_roots), or use the MCP tool submit_proposal.",
  );
}

export function busy(root: string): StewardError {
  return failure(
    "busy",
    `Another process has kept the store at ${root} locked for too long.`,
    "Resume or end the paused handoff-steward process. " +
      "The lock frees itself; there is nothing to delete.",
  );
}

export function storeFault(error: unknown, root: string): unknown {
  if (error instanceof StewardError) return error;
  if (["EACCES", "EPERM", "EROFS"].includes(systemCode(error) ?? "")) return unwritable(root);
  switch (primaryCode(error)) {
    case SQLITE.busy:
      return busy(root);
    case SQLITE.perm:
    case SQLITE.readOnly:
    case SQLITE.cantOpen:
      return unwritable(root);
    case SQLITE.full:
    case SQLITE.ioError:
      return failure(
        "disk_full",
        `The disk that holds ${root} is full or failing (${messageOf(error)}). ` +
          "Nothing was recorded.",
        "Free some space, then run the command again.",
      );
    case SQLITE.corrupt:
    case SQLITE.notADatabase:
      return damaged(root, `steward.db cannot be read (${messageOf(error)})`);
    case undefined:
      return error instanceof DamagedRow ? damaged(root, error.message) : error;
    default:
      return damaged(root, messageOf(error));
  }
}

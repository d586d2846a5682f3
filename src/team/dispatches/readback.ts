/**
 * The dispatcher's read-back: every claim in a receipt is checked again, against the root and
 * against the log.
 */

import {
  type CheckedFile,
  checkPath,
  describeFault,
  type FileFault,
  type FileScope,
} from "../../evidence/files.ts";
import { findProposal } from "../../gate/fold/proposals.ts";
import type { EventOf } from "../../store/events.ts";
import type { Sql } from "../../store/sql.ts";
import type { Store } from "../../store/store.ts";
import { StewardError, systemCode } from "../../system/errors.ts";
import { numberOf } from "../../text/ids.ts";
import type { DispatchRecord } from "./chain.ts";
import { rootOf } from "./dispatch.ts";
import { type ClaimedWrite, pathInKey, type Target } from "./fold.ts";

export interface ReceiptProblem {
  code:
    | FileFault
    | "changed"
    | "unreadable"
    | "missing_target"
    | "reused_receipt"
    | "unknown_receipt";
  message: string;
  target?: Target;
  path?: string;
}

type Returned = EventOf<"dispatch_returned">;

/** All that speaks against a receipt as things stand. Call it with no lock held. */
export function readBack(
  store: Store,
  record: DispatchRecord,
  returned: Returned,
): ReceiptProblem[] {
  const root = rootOf(record, store.root);
  return [
    ...fileProblems(returned.writes, { root, from: root, store: store.root }),
    ...store.read((sql) => logProblems(sql, record, returned)),
  ];
}

/** Reads the files, so it is called with no lock held. */
export function fileProblems(writes: readonly ClaimedWrite[], scope: FileScope): ReceiptProblem[] {
  return writes.flatMap((write): ReceiptProblem[] => {
    if ("entry" in write) return [];
    const { path } = write;
    const fault = (code: FileFault): ReceiptProblem[] => [
      { code, path, message: describeFault(path, code) },
    ];
    if (write.reason && write.reason !== "wrong_worktree") return fault(write.reason);
    const changed: ReceiptProblem[] = [
      { code: "changed", path, message: `${JSON.stringify(path)} has changed since the return.` },
    ];
    let now: CheckedFile;
    try {
      now = checkPath(path, { ...scope, from: scope.root });
    } catch (error) {
      // It was within the limit at the return.
      if (error instanceof StewardError && error.code === "too_large") return changed;
      if (!systemCode(error)) throw error;
      return [{ code: "unreadable", path, message: `${JSON.stringify(path)} cannot be read.` }];
    }
    // What was written in another worktree counts once it has been brought over.
    if (!now.reason && now.sha256 === write.sha256) return [];
    const reason = write.reason ?? now.reason;
    return reason ? fault(reason) : changed;
  });
}

const OWED: Record<Target, string> = {
  memory: "No memory file is named; a return names it with --memory PATH.",
  worklog: "No worklog file is named; a return names it with --worklog PATH.",
  journal: "Its recipient has added no journal entry since the dispatch.",
  board: "Its recipient has sent no proposal through the gate since the dispatch.",
};

const EMPTY_FILE = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

export function logProblems(
  sql: Sql,
  record: DispatchRecord,
  returned: Returned,
): ReceiptProblem[] {
  const missing = record.created.persist
    .filter((target) => !returned.writes.some(({ kind }) => kind === target))
    .map((target): ReceiptProblem => ({ code: "missing_target", target, message: OWED[target] }));
  const wanting = returned.writes.flatMap((write): ReceiptProblem[] => {
    const named = "entry" in write ? write.entry : JSON.stringify(write.path);
    const target = write.kind === "file" ? undefined : write.kind;
    const earlier = usedBefore(sql, record, write);
    if (earlier)
      return [
        {
          code: "reused_receipt",
          target,
          message: `${named} is already in the receipt of ${earlier}, unchanged.`,
        },
      ];
    const why =
      "entry" in write
        ? entryFault(sql, record, returned, write)
        : target && write.sha256 === EMPTY_FILE && "is empty";
    return why ? [{ code: "missing_target", target, message: `${named} ${why}.` }] : [];
  });
  return [...missing, ...wanting];
}

function entryFault(
  sql: Sql,
  { created }: DispatchRecord,
  { author }: Returned,
  { kind, entry }: Extract<ClaimedWrite, { entry: string }>,
): string | undefined {
  const proposal = kind === "board" ? findProposal(sql, entry) : undefined;
  const note =
    "SELECT author AS author_ref, added AS seq FROM journal WHERE kind = 'note' AND " +
    "'J-' || number = ?";
  const logged =
    kind === "board"
      ? proposal?.proposal
      : sql.get<{ author_ref: string; seq: number }>(note, entry);
  if (!logged) return `is no ${kind === "board" ? "proposal" : "note in the journal"}`;
  if (logged.author_ref !== author) return `is by ${logged.author_ref}, not by ${author}`;
  if (logged.seq < created.seq) return "is older than the dispatch";
  return proposal?.status === "rejected" || proposal?.status === "withdrawn"
    ? `was ${proposal.status}`
    : undefined;
}

/**
 * The dispatch that was first to claim this very write. One that failed has no claim on it. An
 * ordinary file may be the joint work of dispatches that ran at the same time, such as a parent and
 * its child. A worklog that has grown since an earlier return of this dispatch is still this one's
 * work too.
 */
function usedBefore(
  sql: Sql,
  { id, created }: DispatchRecord,
  write: ClaimedWrite,
): string | undefined {
  if (!("entry" in write) && !write.sha256) return undefined;
  const query = `SELECT 'T-' || number FROM receipted JOIN tasks USING (number)
    WHERE key = ? AND number <> ? AND seq < ? AND state <> 'failed' ORDER BY seq`;
  const firstClaimants = sql
    .all<{ key: string; seq: number }>(
      "SELECT key, seq FROM receipted WHERE number = ? ORDER BY seq",
      numberOf(id),
    )
    .filter(({ key }) => ("entry" in write ? key === write.entry : pathInKey(key) === write.path))
    .map(({ key, seq }) =>
      sql.value<string>(query, key, numberOf(id), write.kind === "file" ? created.seq : seq),
    );
  return firstClaimants.every(Boolean) ? firstClaimants.at(-1) : undefined;
}

/** For the receipt that a recipient quotes in its reply, which may be made up. */
export function quotedProblems(
  sql: Sql,
  { id, returned }: DispatchRecord,
  quoted?: string,
): ReceiptProblem[] {
  if (!quoted || quoted.toLowerCase() === returned?.receipt_id) return [];
  const owner = sql.value<string>(
    "SELECT 'T-' || number FROM receipted WHERE key = ?",
    quoted.toLowerCase(),
  );
  if (!owner)
    return [{ code: "unknown_receipt", message: "The store never gave out that receipt." }];
  const message =
    owner === id
      ? "A later return has replaced that receipt."
      : `That receipt was given for ${owner}.`;
  return [{ code: "reused_receipt", message }];
}

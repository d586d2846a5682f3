/** Returning a dispatch: its recipient's result, and a receipt of what it says it wrote. */

import { extname } from "node:path";
import { runtime } from "#runtime";
import { checkFile, type FileScope } from "../../evidence/files.ts";
import { identityOf } from "../../store/identity.ts";
import type { Sql } from "../../store/sql.ts";
import type { Transaction } from "../../store/transaction.ts";
import { refusal } from "../../system/errors.ts";
import type { Checkout } from "../../system/refs.ts";
import { numberOf } from "../../text/ids.ts";
import { sendMessage } from "../messages/inbox.ts";
import { takeUp } from "../tasks/claims.ts";
import { type DispatchRecord, dispatchesWhere, requireDispatch, UNCLOSED } from "./chain.ts";
import type { ClaimedWrite, Target } from "./fold.ts";

export interface NamedFiles {
  wrote?: string[];
  memory?: string;
  worklog?: string;
}

export interface Return {
  id: string;
  nonce: string;
  result: string;
  claim?: number;
  failed?: boolean;
  journal?: string;
  proposal?: string;
}

/** A file in `wrote` counts as an owed memory or worklog if its path says so: memory/codex.md. */
export function checkWrites(
  named: NamedFiles,
  persist: readonly Target[],
  scope: FileScope,
): ClaimedWrite[] {
  const plain = [...new Set(named.wrote)].map((path) => checkFile(path, scope));
  const personal = (["worklog", "memory"] as const).flatMap((kind): ClaimedWrite[] => {
    const given = named[kind];
    if (given) return [{ kind, ...checkFile(given, scope) }];
    const index = persist.includes(kind)
      ? plain.findIndex(({ path }) => isNamedFor(kind, path))
      : -1;
    return index < 0 ? [] : plain.splice(index, 1).map((found) => ({ kind, ...found }));
  });
  return [...personal, ...plain.map((found): ClaimedWrite => ({ kind: "file", ...found }))];
}

/** Notes only: src/memory.ts is nobody's memory. */
function isNamedFor(target: string, path: string): boolean {
  const isNotes = ["", ".md", ".txt", ".log", ".json", ".jsonl"].includes(
    extname(path).toLowerCase(),
  );
  return (
    isNotes &&
    path
      .toLowerCase()
      .replace(/[\s_-]/g, "")
      .includes(target)
  );
}

export function requireNonce({ id, created }: DispatchRecord, nonce: string): void {
  if (nonce.toLowerCase() === created.nonce) return;
  throw refusal(
    "wrong_nonce",
    `That is not the nonce of ${id}.`,
    "Copy the return command from the dispatch's prompt.",
  );
}

/**
 * It is recorded even if its claims are wanting, so that no words are lost. A later return takes
 * its place.
 */
export function returnDispatch(
  tx: Transaction,
  given: Return,
  files: readonly ClaimedWrite[],
  checkout: Checkout = {},
): void {
  const { id, result } = given;
  const record = requireDispatch(tx.sql, id);
  const { nonce } = record.created;
  requireNonce(record, given.nonce);
  takeUp(tx, given);
  refuseOpenChildren(tx.sql, id);
  const outcome = given.failed ? "failed" : "done";
  const writes = [...files, ...loggedWrites(tx, record, given)];
  const bound = [identityOf(tx.sql).store_id, id, nonce, tx.author, outcome, result, writes];
  const receipt_id = runtime.sha256(JSON.stringify(bound)).slice(0, 24);
  if (record.returned?.receipt_id === receipt_id) return;
  tx.append({
    type: "dispatch_returned",
    id,
    nonce,
    receipt_id,
    outcome,
    result,
    writes,
    ...checkout,
  });
  sendMessage(tx, { kind: "return", to: record.dispatcher, task_id: id, receipt_id, text: result });
}

/** Whoever pulled somebody in closes that loop before its own. */
function refuseOpenChildren(sql: Sql, id: string): void {
  const open = dispatchesWhere(sql, [UNCLOSED, ["parent = ?", numberOf(id)]]).map(
    (child) => child.id,
  );
  if (open.length === 0) return;
  const message =
    `${id} cannot be returned while what was delegated from it is not closed: ` +
    `${open.join(", ")}.`;
  throw refusal(
    "open_children",
    message,
    `Close it with: handoff-steward dispatch close ${open[0]}`,
    { open },
  );
}

/**
 * The entry and the proposal that the recipient names, or else its latest since the dispatch that
 * no other has used.
 */
function loggedWrites(
  { sql, author }: Transaction,
  { id, created }: DispatchRecord,
  given: Return,
): ClaimedWrite[] {
  const unused = "NOT EXISTS (SELECT 1 FROM receipted WHERE key = entry AND receipted.number <> ?)";
  const notes = `SELECT 'J-' || number AS entry FROM journal
    WHERE author = ? AND added > ? AND ${unused} AND kind = 'note'
      AND (task IS NULL OR task = ${numberOf(id)})
    ORDER BY task IS NULL, number DESC`;
  const proposals = `SELECT 'P-' || number AS entry FROM proposals JOIN events ON seq = submitted
    WHERE payload ->> 'author_ref' = ? AND submitted > ? AND ${unused}
    ORDER BY status IN ('rejected', 'withdrawn'), number DESC`;
  const latest = (query: string): string | undefined =>
    sql.value(`${query} LIMIT 1`, author, created.seq, numberOf(id));
  const journal =
    given.journal ?? (created.persist.includes("journal") ? latest(notes) : undefined);
  const board =
    given.proposal ?? (created.persist.includes("board") ? latest(proposals) : undefined);
  return [
    ...(journal ? [{ kind: "journal", entry: journal } as const] : []),
    ...(board ? [{ kind: "board", entry: board } as const] : []),
  ];
}

/** The commits that put a replica's events on the branch. */
import type { LocalStore } from "../../features.ts";
import { type EventRow, pagedRows, rowsAfter } from "../../log.ts";
import type { Batch } from "../home.ts";
import type { NewCommit } from "./objects.ts";
import { type BranchFile, filesOf, firstSeqIn, README, segmentOf } from "./segments.ts";

/** A redaction starts the history anew, since each earlier commit may hold the text. */
export function commitFor(store: LocalStore, batch: Batch, parent: string): NewCommit {
  if (batch.rows.some(({ type }) => type === "text_redacted")) return wholeLog(store, batch);
  const first = batch.base.seq + 1;
  const files = filesOf(rowsFrom(store, firstSeqIn(segmentOf(first)), batch));
  return { parent, message: messageFor(first, batch), files, isWhole: false };
}

/** All the store's events up to the batch's base, and then the batch. */
export function wholeLog(store: LocalStore, batch: Batch, parent?: string): NewCommit {
  function* files(): Generator<BranchFile> {
    yield ["README.md", README];
    yield* filesOf(rowsFrom(store, 1, batch));
  }
  return { parent, message: messageFor(1, batch), files: files(), isWhole: true };
}

/** It holds none of the users' words, which `redact` could not reach there. */
function messageFor(first: number, { base, rows }: Batch): string {
  const last = base.seq + rows.length;
  return first === last ? `Event ${last}` : `Events ${first} to ${last}`;
}

function* rowsFrom(store: LocalStore, first: number, batch: Batch): Generator<EventRow> {
  const rewritten = new Map(batch.rewritten.map((row) => [row.seq, row]));
  const page = (after: number): EventRow[] =>
    store.read((sql) => rowsAfter(sql, after, Math.min(1000, batch.base.seq - after)));
  for (const row of pagedRows(page, first - 1)) yield rewritten.get(row.seq) ?? row;
  yield* batch.rows;
}

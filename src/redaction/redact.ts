/** Erasing a text from the log and all that is made of it: the one change to old events. */

import { runtime } from "#runtime";
import { currentVersion, metaOf, unknownId } from "../document/queries.ts";
import { hasUnsettledEdits } from "../store/direct-edits.ts";
import { mentionsOf } from "../store/ids.ts";
import { allRows } from "../store/log.ts";
import type { Store } from "../store/store.ts";
import type { Transaction } from "../store/transaction.ts";
import type { Views } from "../store/views.ts";
import { failure } from "../system/errors.ts";
import { Erasure } from "./erasure.ts";
import { sweep } from "./sweep.ts";

export interface Redacted {
  id: string;
  version: number;
  /** How many events were rewritten. */
  events: number;
  /** The other ids whose words went too, because they were the target's: its proposals, say. */
  copies: string[];
  /** Entries, tasks and the like that hold some of the words as their own. None is changed. */
  quoted_by: string[];
  /** Files that may still hold the text, and that are not ours to alter. */
  remaining: string[];
}

type Rewritten = Omit<Redacted, "id" | "remaining"> & { erasure: Erasure };

const MOST_ATTEMPTS = 10;

/** `settleEdits` sends direct edits through the gate, so that their words have ids. */
export async function redact(
  store: Store,
  author: string,
  id: string,
  settleEdits: () => Promise<void>,
): Promise<Redacted> {
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    await settleEdits();
    const rewritten = await store.write(author, (tx) =>
      hasUnsettledEdits(tx.sql) ? undefined : rewriteLog(tx, store.views, id),
    );
    if (!rewritten) continue;
    const { erasure, ...done } = rewritten;
    await store.project(true);
    return { id, ...done, remaining: await sweep(store, [erasure]) };
  }
  throw failure(
    "busy",
    `Something keeps editing the files in ${store.root}, so nothing was erased.`,
    `Stop it, then run: handoff-steward redact ${id}`,
  );
}

function rewriteLog(tx: Transaction, views: Views, id: string): Rewritten {
  const { sql } = tx;
  if (id !== "goal" && mentionsOf(sql, id).length === 0) throw unknownId(id);
  const erasure = new Erasure(sql, id);
  const before = metaOf(sql).doc_hash;
  const rewritten: { seq: number; payload_hash: string }[] = [];
  for (const row of allRows(sql)) {
    const erased = erasure.fromRow(sql, row);
    if (erased === row.payload) continue;
    sql.run("UPDATE events SET payload = ? WHERE seq = ?", erased, row.seq);
    rewritten.push({ seq: row.seq, payload_hash: runtime.sha256(erased) });
  }
  if (rewritten.length > 0) {
    views.rebuild(sql);
    tx.append({ type: "text_redacted", target: id, rewritten });
  }
  if (metaOf(sql).doc_hash !== before) {
    const version = currentVersion(sql) + 1;
    tx.append({ type: "document_changed", version, redacted: id, put: [], retire: [] });
  }
  return {
    erasure,
    version: currentVersion(sql),
    events: rewritten.length,
    copies: [...erasure.changed].filter((other) => other !== id),
    quoted_by: erasure.quotedBy(sql),
  };
}

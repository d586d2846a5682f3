/** Erasing a text from the log and all that is made of it: the one change to old events. */

import { join } from "node:path";
import { runtime } from "#runtime";
import { currentVersion, unknownId } from "../document/queries.ts";
import { Calls } from "../gate/model/calls-table.ts";
import type { LocalStore, PlanSweep } from "../store/features.ts";
import { StoreFolder } from "../store/folder.ts";
import { identityOf } from "../store/identity.ts";
import { mentionsOf } from "../store/ids.ts";
import { FILES } from "../store/layout.ts";
import { allRows, hashAt } from "../store/log.ts";
import { deleteSpare, listSpares, sparePath } from "../store/spare.ts";
import type { Store } from "../store/store.ts";
import type { Transaction } from "../store/transaction.ts";
import type { Views } from "../store/views.ts";
import { Erasure } from "./erasure.ts";

export interface Redacted {
  id: string;
  version: number;
  /** How many events were rewritten. */
  events: number;
  /** Copies that may still hold the text, and that are not ours to alter. */
  remaining: string[];
}

/**
 * `renew` writes again the files that are made from the log elsewhere, and returns those that it
 * may not.
 */
export async function redact(
  store: Store,
  author: string,
  id: string,
  renew: (store: Store) => string[],
): Promise<Redacted> {
  // An edit of a projection may quote the text, so it must be in the log before the log is
  // rewritten.
  await store.project();
  const { erasure, ...done } = await store.write(author, (tx) => rewriteLog(tx, store.views, id));
  await store.project(true);
  return { id, ...done, remaining: [...renew(store), ...sweep(store, [erasure])] };
}

/** For a replica that takes in another machine's redaction. */
export const planSweep: PlanSweep = (sql, ids) => {
  const erasures = ids.map((id) => new Erasure(sql, id));
  return (store) => sweep(store, erasures);
};

/**
 * Clears away what is left of the texts once the log and the projections are rid of them. Returns
 * the copies that it may not.
 */
function sweep(store: LocalStore, erasures: readonly Erasure[]): string[] {
  store.database.vacuum();
  Calls.forgetAnswers(store.root);
  const folder = new StoreFolder(store.root);
  for (const name of filesThatQuote(store)) {
    const text = folder.text(name);
    if (text === undefined) continue;
    const erased = erasures.reduce((rest, erasure) => erasure.fromText(rest), text);
    if (erased !== text) folder.write(name, erased, { mode: folder.stat(name)?.mode });
  }
  return [...keptDatabases(store.root), ...otherSpares(store)];
}

function rewriteLog(
  tx: Transaction,
  views: Views,
  id: string,
): { erasure: Erasure; version: number; events: number } {
  const { sql } = tx;
  if (id !== "goal" && mentionsOf(sql, id).length === 0) throw unknownId(id);
  const erasure = new Erasure(sql, id);
  const before = documentRows(tx);
  const rewritten: { seq: number; payload_hash: string }[] = [];
  for (const { seq, type, payload } of allRows(sql)) {
    const erased = erasure.fromPayload(type, payload);
    if (erased === payload) continue;
    sql.run("UPDATE events SET payload = ? WHERE seq = ?", erased, seq);
    rewritten.push({ seq, payload_hash: runtime.sha256(erased) });
  }
  if (rewritten.length > 0) {
    views.rebuild(sql);
    tx.append({ type: "text_redacted", target: id, rewritten });
  }
  if (documentRows(tx) !== before) {
    tx.append({
      type: "document_changed",
      version: currentVersion(sql) + 1,
      redacted: id,
      put: [],
      retire: [],
    });
  }
  return { erasure, version: currentVersion(sql), events: rewritten.length };
}

function documentRows({ sql }: Transaction): string {
  return sql.column("SELECT json FROM entries ORDER BY place").join();
}

/**
 * Handoff packages, unsent writes, and on a replica a direct edit that would else bring the text
 * back into the log.
 */
function filesThatQuote({ root, projections }: LocalStore): string[] {
  const folder = new StoreFolder(root);
  const within = (name: string): string[] =>
    folder.isFolder(name) ? folder.list(name).flatMap((one) => within(join(name, one))) : [name];
  const edited = projections.foreign().map(({ file }) => file);
  return [...["handoffs", FILES.unsent].flatMap(within), ...edited];
}

function keptDatabases(root: string): string[] {
  const kept = new StoreFolder(root)
    .list()
    .filter((name) => name.startsWith(`${FILES.database}.kept-`));
  return kept.map((name) => join(root, name));
}

/**
 * Deletes the copies left behind when the store moved, and names any that holds events of its own
 * or is out of reach.
 */
function otherSpares(store: LocalStore): string[] {
  return store.read((sql) => {
    const { store_id } = identityOf(sql);
    const own = sparePath(store.env, store_id, store.root);
    const redactedAt =
      sql.value<number>("SELECT max(seq) FROM events WHERE type = 'text_redacted'") ?? 0;
    const spares = listSpares(store.env).filter((spare) => spare.store_id === store_id);
    return spares.flatMap(({ path, seq, hash }) => {
      const ours = hashAt(sql, seq) === hash;
      if (ours && seq >= redactedAt) return [];
      if (!ours || path === own) return [path];
      deleteSpare(path);
      return [];
    });
  });
}

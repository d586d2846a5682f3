/** Taking its home's events into a replica. Several processes may bring the same ones. */

import { failure } from "../../system/errors.ts";
import type { Access } from "../database.ts";
import type { LocalStore } from "../features.ts";
import { mentionsOf } from "../ids.ts";
import { type EventRow, eventOf, hashAt, headOf } from "../log.ts";
import type { Sql } from "../sql.ts";
import { isFoldedAside } from "../views.ts";
import { foldFault, rewritesIn } from "./download.ts";
import type { Batch, Wording } from "./home.ts";

/** Completes the rows that follow `base` in a store's own log into a batch. */
export function batchOf(sql: Sql, base: Batch["base"], rows: EventRow[]): Batch {
  const earlier = new Set(rewritesIn(rows).flatMap(({ seq }) => (seq <= base.seq ? seq : [])));
  const rewritten = [...earlier].flatMap((seq) =>
    sql.all<EventRow>("SELECT * FROM events WHERE seq = ?", seq),
  );
  return { base, rows, rewritten };
}

export async function absorb(
  store: LocalStore,
  batch: Batch,
  wording: Wording,
  access?: Access,
): Promise<void> {
  const isRedacting = batch.rows.some(({ type }) => type === "text_redacted");
  const planSweep = isRedacting ? await store.features.loadSweep() : undefined;
  const sweep = await store.database.locked((sql) => {
    const head = headOf(sql);
    const common = batch.rows.findLast(({ seq }) => seq <= head.seq) ?? batch.base;
    if (hashAt(sql, common.seq) !== common.hash) {
      throw failure(
        `${wording.code}_diverged`,
        "The replica's log was replaced while it caught up.",
        "Run the command again.",
      );
    }
    store.projections.projectedTo ??= head.seq;
    const fresh = batch.rows.filter(({ seq }) => seq > head.seq);
    const targets = fresh
      .flatMap(redactedBy)
      .filter((id) => id === "goal" || mentionsOf(sql, id).length > 0);
    // Worked out first, because it needs the words that are about to go.
    const sweep = planSweep?.(sql, targets, store);
    const latest = new Map([...batch.rows, ...batch.rewritten].map((row) => [row.seq, row]));
    const stale = rewritesIn(fresh).flatMap(({ seq }) =>
      seq <= head.seq ? (latest.get(seq) ?? []) : [],
    );
    for (const { seq, payload } of stale)
      sql.run("UPDATE events SET payload = ? WHERE seq = ?", payload, seq);
    if (stale.length > 0 || (fresh.length > 0 && isFoldedAside(sql))) store.views.rebuild(sql);
    for (const { seq } of fresh) {
      try {
        store.views.apply(sql, latest.get(seq) as EventRow);
      } catch (error) {
        throw foldFault(error, wording, seq);
      }
    }
    store.projections.updateUrgent(sql, fresh);
    sql.exec("COMMIT");
    return sweep;
  }, access);
  if (!sweep) return;
  await store.database.locked((sql) => store.projections.update(sql, true), access);
  for (const path of await sweep(store))
    store.warn(`This copy may still hold a redacted text: ${path}`);
}

function redactedBy(row: EventRow): string[] {
  const event = row.type === "text_redacted" ? eventOf(row) : undefined;
  return event?.type === "text_redacted" ? [event.target] : [];
}

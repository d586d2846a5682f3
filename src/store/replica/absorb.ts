/** Taking the database's events into a replica. Several processes may bring the same ones. */

import { updateHoldsFile } from "../../handoff/holds-file.ts";
import type { Erasure } from "../../redaction/erasure.ts";
import { failure } from "../../system/errors.ts";
import type { Access } from "../database.ts";
import { mentionsOf } from "../ids.ts";
import { type EventRow, eventOf, hashAt, headOf } from "../log.ts";
import type { Sql } from "../sql.ts";
import type { Store } from "../store.ts";
import { applyRow, rebuildViews } from "../views.ts";
import { isFoldedAside } from "../views-upkeep.ts";
import { rewritesIn } from "./download.ts";
import type { Batch } from "./table.ts";

/** Completes the rows that follow `base` in a store's own log into a batch. */
export function batchOf(sql: Sql, base: Batch["base"], rows: EventRow[]): Batch {
  const earlier = new Set(rewritesIn(rows).flatMap(({ seq }) => (seq <= base.seq ? seq : [])));
  const rewritten = [...earlier].flatMap((seq) =>
    sql.all<EventRow>("SELECT * FROM events WHERE seq = ?", seq),
  );
  return { base, rows, rewritten };
}

export async function absorb(store: Store, batch: Batch, access?: Access): Promise<void> {
  const redacting = batch.rows.some(({ type }) => type === "text_redacted")
    ? await import("../../redaction/redact.ts")
    : undefined;
  const erasures = await store.database.locked((sql): Erasure[] => {
    const head = headOf(sql);
    const common = batch.rows.findLast(({ seq }) => seq <= head.seq) ?? batch.base;
    if (hashAt(sql, common.seq) !== common.hash) {
      throw failure(
        "database_diverged",
        "The replica's log was replaced while it caught up.",
        "Run the command again.",
      );
    }
    store.projections.briefedTo ??= head.seq;
    const fresh = batch.rows.filter(({ seq }) => seq > head.seq);
    const targets = fresh
      .flatMap(redactedBy)
      .filter((id) => id === "goal" || mentionsOf(sql, id).length > 0);
    // Worked out first, because it needs the words that are about to go.
    const erasures = redacting ? targets.map((id) => redacting.erasureOf(sql, id)) : [];
    const latest = new Map([...batch.rows, ...batch.rewritten].map((row) => [row.seq, row]));
    const stale = rewritesIn(fresh).flatMap(({ seq }) =>
      seq <= head.seq ? (latest.get(seq) ?? []) : [],
    );
    for (const { seq, payload } of stale)
      sql.run("UPDATE events SET payload = ? WHERE seq = ?", payload, seq);
    if (stale.length > 0 || (fresh.length > 0 && isFoldedAside(sql))) rebuildViews(sql);
    for (const { seq } of fresh) applyRow(sql, latest.get(seq) as EventRow);
    // The guard reads no database, and must let go of a handoff that another machine has closed.
    if (fresh.some(({ type }) => type.startsWith("handoff_"))) updateHoldsFile(sql, store.root);
    sql.exec("COMMIT");
    return erasures;
  }, access);
  if (!redacting) return;
  await store.database.locked((sql) => store.projections.update(sql, true), access);
  for (const path of redacting.sweep(store, erasures))
    store.warn(`This copy may still hold a redacted text: ${path}`);
}

function redactedBy(row: EventRow): string[] {
  const event = row.type === "text_redacted" ? eventOf(row) : undefined;
  return event?.type === "text_redacted" ? [event.target] : [];
}

/** One pass: restore a store's files, take in direct edits, finish dead processes' proposals. */

import { type HeldEdit, takeInEdits } from "../gate/direct-edits.ts";
import { countUndecided } from "../gate/fold/proposals.ts";
import { gateOf } from "../gate/gate.ts";
import { finishAbandoned } from "../gate/retry.ts";
import type { Verdict } from "../gate/verdict.ts";
import type { Judge } from "../judge/judge.ts";
import { hasUnsettledEdits } from "../store/direct-edits.ts";
import type { Store } from "../store/store.ts";
import { WATCHDOG } from "./heartbeat.ts";

export interface Reconciled {
  /** Somebody wrote into a projection. */
  external_write: boolean;
  /** How many of their changes went through the gate. */
  recovered: number;
  /**
   * The verdicts on those changes and on abandoned proposals, and the escalations for what could
   * not be proposed.
   */
  results: (Verdict | HeldEdit)[];
  /** The files that were written again from the log. */
  restored: string[];
  warnings: string[];
  root: string;
}

/** With nothing to do it takes no lock and writes nothing. */
export async function reconcile(store: Store, ownJudge?: Judge): Promise<Reconciled> {
  const edited = store.projections.foreign().length > 0;
  const restored = store.read((sql) => store.projections.behind(sql));
  if (restored.length > 0) await store.project();
  const due = store.read((sql) => hasUnsettledEdits(sql) || countUndecided(sql) > 0);
  const gate = due ? await gateOf(store, ownJudge) : undefined;
  const edits = gate ? await takeInEdits(gate) : [];
  const finished = gate ? await finishAbandoned(gate, WATCHDOG) : [];
  return {
    external_write: edited || edits.length > 0,
    recovered: edits.flatMap(({ verdicts }) => verdicts).length,
    results: [
      ...edits.flatMap(({ verdicts, held }) => (held ? [...verdicts, held] : verdicts)),
      ...finished,
    ],
    restored,
    warnings: store.takeWarnings(),
    root: store.root,
  };
}

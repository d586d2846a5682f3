/**
 * What a ruling would do, found by running the gate's own code in a transaction that only takes
 * note of its events. That needs no lock, so it works on a read-only store and on a replica.
 */
import type { Edit } from "../../document/fold.ts";
import { currentVersion } from "../../document/queries.ts";
import type { InstantJudge } from "../../judge/judge.ts";
import { settingsOf } from "../../settings/fold.ts";
import type { Sql } from "../../store/sql.ts";
import type { Store } from "../../store/store.ts";
import type { Transaction } from "../../store/transaction.ts";
import { EXIT, StewardError } from "../../system/errors.ts";
import type { Escalation } from "../fold/escalations.ts";
import { type Settle, settle } from "./resolve.ts";
import type { Ruling, Settlement } from "./ruling.ts";

export type RulingAnswer = Omit<Ruling, "id" | "by" | "via">;

/** The store's judge is asked by the real ruling alone. An objection then stops it whole. */
const NO_OBJECTION: InstantJudge = {
  name: "rehearsal",
  instant: true,
  weigh: ({ candidates }) => ({
    conflicts: Object.fromEntries(candidates.map(({ id }) => [id, { probability: 0 }])),
  }),
};

/**
 * For a person who was shown `shown` with its entries as they are now. A brief that is out of date
 * then stops the ruling only if it would gain a conflict that they have not seen.
 */
export function settleAsShown(shown: Escalation): Settle {
  return (tx, gate, escalation, given, judged) => {
    const ruling = { ...given, wasShown: true };
    const first = settle(tx, gate, escalation, ruling, judged);
    if ("question" in first || !("refresh" in first.result)) return first;
    const { refresh } = first.result;
    const seen = new Set(shown.conflicts.map(({ id }) => id));
    if (refresh.conflicts.some(({ id }) => !seen.has(id))) return first;
    const renewed = { ...escalation, ...refresh, version: currentVersion(tx.sql) };
    const second = settle(tx, gate, renewed, ruling, judged);
    if ("result" in second && "closing" in second.result)
      tx.append({ type: "escalation_refreshed", ...renewed });
    return second;
  };
}

/** Nothing, if the gate would refuse the answer. */
export function rehearse(
  store: Store,
  sql: Sql,
  escalation: Escalation,
  answer: RulingAnswer,
  how: Settle,
): { settlement: Settlement; edit: Edit } | undefined {
  const edit: Edit = { put: [], retire: [] };
  const tx: Transaction = {
    sql,
    author: "rehearsal",
    now: store.env.now(),
    append(event) {
      if (event.type === "document_changed") {
        edit.put.push(...event.put);
        edit.retire.push(...event.retire);
      }
      return 0;
    },
  };
  const gate = { store, settings: settingsOf(sql), judge: NO_OBJECTION };
  try {
    const turn = how(tx, gate, escalation, {
      ...answer,
      id: escalation.id,
      by: tx.author,
      via: "script",
    });
    return "result" in turn ? { settlement: turn.result, edit } : undefined;
  } catch (error) {
    if (error instanceof StewardError && error.exit !== EXIT.failed) return undefined;
    throw error;
  }
}

/** The case with the conflicts that have arisen since its brief, as far as code can tell them. */
export function asItStands(store: Store, sql: Sql, escalation: Escalation): Escalation {
  if (escalation.kind !== "proposal") return escalation;
  const tried = rehearse(store, sql, escalation, { accept: true, coexist: true }, settle);
  if (!tried || !("refresh" in tried.settlement)) return escalation;
  const { refresh } = tried.settlement;
  const known = new Set(escalation.conflicts.map(({ id }) => id));
  const arisen = refresh.conflicts.filter(({ id }) => !known.has(id));
  return { ...escalation, ...refresh, conflicts: [...escalation.conflicts, ...arisen] };
}

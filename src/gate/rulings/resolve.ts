/** Applying a ruling. The first one wins. */

import type { Retired } from "../../document/fold.ts";
import { currentVersion, liveEntry, readsAsAt, unknownId } from "../../document/queries.ts";
import { nextId } from "../../store/ids.ts";
import type { Sql } from "../../store/sql.ts";
import type { Transaction } from "../../store/transaction.ts";
import { refusal } from "../../system/errors.ts";
import type { JudgeAnswers, Turn } from "../ask-judge.ts";
import { type Escalation, requireOpen } from "../fold/escalations.ts";
import { findProposal } from "../fold/proposals.ts";
import type { Gate } from "../gate.ts";
import { appendVersion } from "../plan.ts";
import { takeTurns } from "../submit.ts";
import { summarise } from "../verdict.ts";
import { acceptProposal } from "./accept.ts";
import { closingMessage } from "./closing-message.ts";
import { withEntries } from "./escalation-brief.ts";
import {
  badRuling,
  checkAnswer,
  disputeTakesSides,
  type Ruling,
  type RulingResult,
  revisionOfRuling,
  type Settlement,
} from "./ruling.ts";

/** A person is waiting. What the judge cannot answer in this time, it reviews later. */
const MOST_JUDGE_SECONDS = 4;

export type Settle = typeof settle;

/** It reads nothing after its first event, so that rehearsal.ts can run it without folding any. */
export function settle(
  tx: Transaction,
  gate: Gate,
  escalation: Escalation,
  ruling: Ruling,
  judged?: JudgeAnswers,
): Turn<Settlement> {
  checkAnswer(ruling, escalation.kind);
  return escalation.kind === "proposal" && !ruling.reject
    ? acceptProposal(tx, gate, escalation, ruling, judged)
    : { result: settleWithoutJudge(tx, escalation, ruling) };
}

export function resolve(given: Gate, ruling: Ruling, how: Settle = settle): Promise<RulingResult> {
  const seconds = Math.min(given.settings.judge_deadline_seconds, MOST_JUDGE_SECONDS);
  const gate = { ...given, settings: { ...given.settings, judge_deadline_seconds: seconds } };
  return takeTurns<RulingResult>(gate, ruling.by, (tx, judged) => {
    const { escalation, opened } = escalationToRuleOn(tx.sql, ruling);
    const turn = how(tx, gate, escalation, ruling, judged);
    if ("question" in turn) return turn;
    // Reviving a rejected proposal gives it an escalation, so that every ruling has the same
    // record.
    if (!opened) tx.append({ type: "escalation_opened", ...escalation });
    return { result: conclude(tx, escalation, ruling, turn.result) };
  });
}

function escalationToRuleOn(sql: Sql, ruling: Ruling): { escalation: Escalation; opened: boolean } {
  if (!ruling.id.startsWith("P-")) return { escalation: requireOpen(sql, ruling.id), opened: true };
  const record = findProposal(sql, ruling.id);
  if (!record) throw unknownId(ruling.id);
  const { status, latest, held_as } = record;
  if (status === "held" && held_as) return { escalation: requireOpen(sql, held_as), opened: true };
  if (status !== "rejected" || !latest || ruling.reject) {
    throw refusal(
      "already_resolved",
      `${ruling.id} is ${status}.`,
      `See it with: handoff-steward history ${ruling.id}`,
    );
  }
  const { reason, version, conflicts } = latest;
  const escalation = { id: nextId(sql, "E"), reason, version, conflicts, proposal: ruling.id };
  return { escalation: { ...escalation, kind: "proposal" }, opened: false };
}

function settleWithoutJudge(tx: Transaction, escalation: Escalation, ruling: Ruling): Settlement {
  if (escalation.kind === "dispute") return settleDispute(tx, escalation, ruling);
  const { conflicts, proposal, removes = [] } = escalation;
  if (ruling.reject) {
    const {
      target,
      replaces = [],
      also = [],
    } = findProposal(tx.sql, proposal ?? "")?.proposal ?? {};
    // Rejecting means "keep these", and the proposal may be welcome now that one of them is gone.
    const standing = conflicts.filter(({ id }) => liveEntry(tx.sql, id));
    if (standing.length < conflicts.length) return { refresh: { conflicts: standing } };
    const defended = [
      ...conflicts.map(({ id }) => id),
      ...(target ? [target] : []),
      ...replaces,
      ...also,
      ...removes,
    ];
    return {
      closing: { outcome: "rejected", upheld: defended.filter((id) => liveEntry(tx.sql, id)) },
    };
  }
  const live = removes.filter((id) => liveEntry(tx.sql, id));
  if (removes.length > 0 && live.length === 0) {
    const { id } = escalation;
    throw badRuling(id, `What ${id} would remove is gone already. Dismiss it with --reject.`);
  }
  if (removes.some((id) => !readsAsAt(tx.sql, id, escalation.version)))
    return { refresh: { conflicts, removes: live } };
  const retire = live.map((id): Retired => ({ id, status: "removed" }));
  appendVersion(tx, { put: [], retire }, { escalation: escalation.id });
  return { closing: { outcome: "accepted" } };
}

function settleDispute(
  tx: Transaction,
  { id, conflicts, version }: Escalation,
  { supersede = [], reject }: Ruling,
): Settlement {
  const sides = conflicts.map((side) => side.id) as [string, string];
  const [winner, ...others] = sides.filter((side) => !supersede.includes(side));
  if (supersede.some((loser) => !sides.includes(loser)) || !winner) {
    throw badRuling(id, `--supersede names the one of ${sides.join(" and ")} that must go.`);
  }
  const gone = sides.find((side) => !liveEntry(tx.sql, side));
  if (gone && supersede.length === 0) return { closing: { outcome: "cleared" } };
  if (gone) {
    const moot = `${gone} is no longer live, so nothing is left to decide`;
    throw badRuling(id, `${moot}. Dismiss ${id} with --reject.`);
  }
  if (reject) throw disputeTakesSides(id);
  if (sides.some((side) => !readsAsAt(tx.sql, side, version))) return { refresh: { conflicts } };
  if (others.length > 0)
    return { closing: { outcome: "coexist", upheld: sides, compatible: [sides] } };
  const superseded = sides.filter((side) => side !== winner);
  const retire = superseded.map(
    (loser): Retired => ({ id: loser, status: "superseded", superseded_by: winner }),
  );
  appendVersion(tx, { put: [], retire }, { escalation: id });
  return { closing: { outcome: "superseded", entry: winner, upheld: [winner] }, superseded };
}

function conclude(
  tx: Transaction,
  escalation: Escalation,
  { by, via }: Ruling,
  settlement: Settlement,
): RulingResult {
  const { id, proposal } = escalation;
  const version = currentVersion(tx.sql);
  const common = {
    version,
    escalation: id,
    proposal: proposal ?? null,
    entry: null,
    superseded: [],
    conflicts: [],
    unchecked: false,
    by,
    via,
  };
  if ("refresh" in settlement) {
    const changed = `the document has changed since the brief of ${id}, which is now refreshed`;
    const { refresh, why = changed } = settlement;
    tx.append({ type: "escalation_refreshed", ...escalation, ...refresh, version });
    const conflicts = withEntries(tx.sql, refresh.conflicts, version).map(summarise);
    const next = `Read it with \`handoff-steward escalations ${id}\`, and rule again.`;
    const message = `Not applied: ${why}. ${next}`;
    return { action: "escalate", outcome: "refreshed", message, ...common, conflicts };
  }
  const { closing, superseded = [] } = settlement;
  const seq = tx.append({ type: "escalation_closed", id, proposal, by, via, ...closing });
  return {
    action: closing.outcome === "rejected" ? "reject" : "auto_commit",
    outcome: closing.outcome,
    message: closingMessage(tx.sql, escalation, settlement),
    ...common,
    entry: closing.entry ?? null,
    superseded,
    unchecked: closing.unchecked ?? false,
    revision: revisionOfRuling(id, seq),
  };
}

/** Finishing the proposals that a dead process or an outage left without the judge's answer. */

import { eventTimes } from "../store/arrivals.ts";
import type { Sql } from "../store/sql.ts";
import type { Transaction } from "../store/transaction.ts";
import { badInput } from "../system/errors.ts";
import type { JudgeAnswers, Turn } from "./ask-judge.ts";
import { decideOrAsk } from "./decide.ts";
import {
  type Escalation,
  openEscalationsFor,
  requireEscalation,
  requireOpen,
} from "./fold/escalations.ts";
import { findProposal, type ProposalRecord, undecidedProposals } from "./fold/proposals.ts";
import { type Gate, isModel } from "./gate.ts";
import { subjectOf } from "./model/answers.ts";
import { planChange } from "./plan.ts";
import { finish, takeTurns } from "./submit.ts";
import type { Verdict } from "./verdict.ts";

/**
 * Proposals whose process stopped before the verdict. One younger than the judge's deadline may
 * still get its own.
 */
export async function finishAbandoned(gate: Gate, author: string): Promise<Verdict[]> {
  const now = gate.store.env.now();
  const oldest = now.getTime() - gate.settings.judge_deadline_seconds * 1000;
  const abandoned = gate.store.read((sql) => {
    const timeOf = eventTimes(sql, now);
    return undecidedProposals(sql).filter((one) => (timeOf?.(one) ?? Date.parse(one.at)) < oldest);
  });
  const verdicts: Verdict[] = [];
  for (const { id } of abandoned) verdicts.push(await finish(gate, id, author));
  return verdicts;
}

export interface Retried {
  results: Verdict[];
  /** The escalations that still wait for the judge, and why it gave no answer. */
  waiting: string[];
  problem?: string;
}

const RETRIED_UNASKED = ["judge_unavailable", "contended"];
const RETRIABLE = [...RETRIED_UNASKED, "judge_refused"];

export function heldByOutage(sql: Sql): Escalation[] {
  return openEscalationsFor(sql, RETRIED_UNASKED);
}

/** Retries, oldest first, what an outage held. `ids` may also name texts that the judge refused. */
export async function retryHeld(
  gate: Gate,
  author: string,
  ids: readonly string[] = [],
): Promise<Retried> {
  const held = gate.store.read((sql) =>
    ids.length > 0 ? ids.map((id) => retriable(requireOpen(sql, id))) : heldByOutage(sql),
  );
  const results: Verdict[] = [];
  const obstacle = await readTogether(gate, held);
  if (obstacle) return { results, waiting: held.map(({ id }) => id), problem: obstacle };
  for (const [index, { id }] of held.entries()) {
    const { verdict, problem } = await takeTurns(gate, author, (tx, judged) =>
      retryTurn(tx, gate, id, judged),
    );
    // While the judge is down, asking about the rest would only spend a deadline on each.
    if (problem) return { results, waiting: held.slice(index).map((rest) => rest.id), problem };
    if (verdict) results.push(verdict);
  }
  return { results, waiting: [] };
}

/** Has a model read all that is held, in as few calls as it can. Returns the failure, if any. */
async function readTogether(gate: Gate, held: readonly Escalation[]): Promise<string | undefined> {
  if (!isModel(gate.judge) || held.length === 0) return undefined;
  const subjects = gate.store.read((sql) =>
    held.flatMap(({ proposal = "" }) => {
      return (
        subjectOf(planChange(sql, (findProposal(sql, proposal) as ProposalRecord).proposal)) ?? []
      );
    }),
  );
  return subjects.length > 0
    ? (await import("./model/calls.ts")).ensureModelRead(gate, gate.judge, subjects)
    : undefined;
}

function retriable(escalation: Escalation): Escalation {
  if (RETRIABLE.includes(escalation.reason)) return escalation;
  const message =
    `${escalation.id} is held as ${escalation.reason}, ` +
    "so it waits for a person, not for the judge.";
  throw badInput("bad_input", message, `Settle it with: handoff-steward resolve ${escalation.id}`);
}

/** Logs nothing if somebody else was first, or if the judge is still down. */
function retryTurn(
  tx: Transaction,
  gate: Gate,
  id: string,
  judged?: JudgeAnswers,
): Turn<{ verdict?: Verdict; problem?: string }> {
  const { escalation, closing } = requireEscalation(tx.sql, id);
  if (closing || !RETRIABLE.includes(escalation.reason)) return { result: {} };
  if (judged?.judgeFailure === "judge_unavailable")
    return { result: { problem: judged.detail || "The judge is down." } };
  const { proposal } = findProposal(tx.sql, escalation.proposal ?? "") as ProposalRecord;
  const turn = decideOrAsk(tx, gate, proposal, { judged, heldAs: id });
  return "question" in turn ? turn : { result: { verdict: turn.result } };
}

/**
 * The submit pipeline: record, judge holding no lock, decide. With an instant judge it is one
 * transaction.
 */
import type { Proposal } from "../document/proposal.ts";
import type { Model } from "../judge/model.ts";
import { GROUP_LIMIT } from "../store/store.ts";
import type { Transaction } from "../store/transaction.ts";
import { StewardError } from "../system/errors.ts";
import { refuseSecrets } from "../text/secrets.ts";
import { advance } from "./decide.ts";
import { findProposal, type ProposalRecord, STATUS_AFTER } from "./fold/proposals.ts";
import { type Gate, isInstant, isModel } from "./gate.ts";
import { converse, type Hearing, type Turn } from "./hearing.ts";
import { type Subject, subjectOf } from "./model/answers.ts";
import { planChange } from "./plan.ts";
import { record } from "./record.ts";
import { asDryRun, type Verdict, verdictOf } from "./verdict.ts";

export async function submit(
  gate: Gate,
  proposal: Proposal,
  { dryRun = false } = {},
): Promise<Verdict> {
  let id: string | undefined;
  const turn = (tx: Transaction, hearing?: Hearing): Turn<Verdict> => {
    // A dry run keeps nothing, so each of its turns records the proposal anew.
    if (dryRun || !hearing || !id) id = record(tx, proposal);
    return takeTurn(tx, gate, id, hearing);
  };
  const verdict = await converse(gate, proposal.author_ref, turn, { dryRun });
  return dryRun ? asDryRun(verdict) : withStoreWarnings(gate, verdict);
}

/** Decides a proposal that was recorded earlier, by a process that may have died since. */
export function finish(gate: Gate, id: string, author: string): Promise<Verdict> {
  return converse(gate, author, (tx, hearing) => takeTurn(tx, gate, id, hearing));
}

function takeTurn(tx: Transaction, gate: Gate, id: string, hearing?: Hearing): Turn<Verdict> {
  const { proposal, first, status } = findProposal(tx.sql, id) as ProposalRecord;
  if (!first) return advance(tx, gate, proposal, { hearing });
  const result = verdictOf(tx.sql, gate, proposal, first);
  if (status !== STATUS_AFTER[first.action])
    result.warnings.push(`This is the first result. ${id} is now ${status}.`);
  return { result };
}

function withStoreWarnings({ store }: Gate, verdict: Verdict): Verdict {
  return { ...verdict, warnings: [...verdict.warnings, ...store.takeWarnings()] };
}

/**
 * Runs proposals in order and stops at the first that fails. An instant judge lets many share one
 * synced commit.
 */
export async function* submitAll(
  gate: Gate,
  proposals: readonly Proposal[],
  { dryRun = false } = {},
): AsyncGenerator<Verdict> {
  const { store } = gate;
  refuseSecrets(proposals, store.ownKeys());
  if (isModel(gate.judge) && !gate.obstacle)
    return yield* submitInBatches(gate, gate.judge, proposals, dryRun);
  if (
    !isInstant(gate.judge) &&
    !(gate.obstacle && (gate.fallback || (dryRun && isModel(gate.judge))))
  ) {
    for (const proposal of proposals) yield await submit(gate, proposal, { dryRun });
    return;
  }
  // A dry run keeps nothing, so its proposals meet each other only within one transaction.
  const size = dryRun ? proposals.length : GROUP_LIMIT;
  for (let start = 0; start < proposals.length; start += size) {
    const group = proposals.slice(start, start + size);
    const decide = (tx: Transaction): Run => runInOrder(tx, gate, group);
    const author = group[0]?.author_ref ?? "";
    const { verdicts, error } = await (dryRun
      ? store.rehearse(author, decide)
      : store.write(author, decide));
    for (const verdict of verdicts)
      yield dryRun ? asDryRun(verdict) : withStoreWarnings(gate, verdict);
    if (error) throw error;
  }
}

/**
 * A model reads a few dozen proposals in one call. Each is then decided in its turn, from that
 * answer.
 */
async function* submitInBatches(
  gate: Gate,
  model: Model,
  proposals: readonly Proposal[],
  dryRun: boolean,
): AsyncGenerator<Verdict> {
  const [{ haveRead }, { BATCH }] = [
    await import("./model/calls.ts"),
    await import("./model/limits.ts"),
  ];
  const tried: Subject[] = [];
  let obstacle: string | undefined;
  for (let start = 0; start < proposals.length && !obstacle; start += BATCH) {
    const batch = proposals.slice(start, start + BATCH);
    const subjects = await gate.store.rehearse("", (tx) =>
      batch.flatMap((proposal) => subjectIn(tx, proposal) ?? []),
    );
    obstacle = subjects.length > 0 ? await haveRead(gate, model, subjects, tried) : undefined;
    if (dryRun) tried.push(...subjects);
    // Asking about the rest would only spend a deadline on each batch.
    else if (obstacle) yield* submitAll({ ...gate, obstacle }, proposals.slice(start));
    else for (const proposal of batch) yield await submit(gate, proposal);
  }
  obstacle ??= "In a dry run, the judge does not read a change to an entry that the same run adds.";
  if (dryRun) yield* submitAll({ ...gate, obstacle }, proposals, { dryRun });
}

/** What a model must read for a proposal. One that is refused now may yet be valid in its turn. */
function subjectIn(tx: Transaction, proposal: Proposal): Subject | undefined {
  try {
    const { proposal: recorded, first } = findProposal(
      tx.sql,
      record(tx, proposal),
    ) as ProposalRecord;
    return first ? undefined : subjectOf(planChange(tx.sql, recorded));
  } catch (error) {
    if (error instanceof StewardError) return undefined;
    throw error;
  }
}

interface Run {
  verdicts: Verdict[];
  error?: StewardError;
}

function runInOrder(tx: Transaction, gate: Gate, proposals: readonly Proposal[]): Run {
  const verdicts: Verdict[] = [];
  for (const proposal of proposals) {
    let id: string;
    try {
      id = record(tx, proposal);
    } catch (error) {
      // `record` refuses before it appends, so those before this one can still be kept.
      if (error instanceof StewardError) return { verdicts, error };
      throw error;
    }
    const turn = takeTurn(tx, gate, id);
    if ("result" in turn) verdicts.push(turn.result);
  }
  return { verdicts };
}

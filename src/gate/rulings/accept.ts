/**
 * Accepting a held proposal. The person has read its brief, so it is judged only against what they
 * have not seen.
 */
import { sameContent, sameWords } from "../../document/entry.ts";
import {
  currentVersion,
  entryAt,
  latestEntry,
  liveEntry,
  readsAsAt,
  requireEntry,
} from "../../document/queries.ts";
import { isTextSection } from "../../document/sections.ts";
import type { Sql } from "../../store/sql.ts";
import type { Transaction } from "../../store/transaction.ts";
import {
  answerOrAsk,
  type JudgeAnswers,
  modelAnswerOrAsk,
  questionAbout,
  type Turn,
} from "../ask-judge.ts";
import { asCompared, liveCandidates } from "../candidates.ts";
import { distinctClashes, judgedClashes, keyClashes, successorClash } from "../clashes.ts";
import type { Closing, Escalation } from "../fold/escalations.ts";
import { type Clash, findProposal, type ProposalRecord, type Recorded } from "../fold/proposals.ts";
import { type Gate, isInstant, isModel } from "../gate.ts";
import { canContradict } from "../model/answers.ts";
import { addsWords, commitPlan, leaves, planChange, replacedBy } from "../plan.ts";
import { badRuling, namesSides, type Ruling, type Settlement } from "./ruling.ts";

export function acceptProposal(
  tx: Transaction,
  gate: Gate,
  escalation: Escalation,
  ruling: Ruling,
  earlier?: JudgeAnswers,
): Turn<Settlement> {
  const { sql } = tx;
  const { id, version: briefed } = escalation;
  const { proposal, latest } = findProposal(sql, escalation.proposal ?? "") as ProposalRecord;
  checkNamed(sql, escalation, proposal, ruling);
  const supersede = [...new Set(ruling.supersede)];
  const plan = planChange(sql, amended(sql, proposal, ruling));
  const named = [...replacedBy(plan), ...supersede];
  const known = escalation.conflicts.filter((clash) => readsAsAt(sql, clash.id, briefed));
  const unresolved = known.filter((clash) => !named.includes(clash.id));
  // New words may have ended the conflict. If the ruling takes no side, the judge says whether they
  // have.
  const retried = ruling.amend && !namesSides(ruling) ? unresolved : [];
  if (unresolved.length > retried.length && !ruling.coexist) throw needsSides(id, unresolved);

  const comparable = addsWords(plan) ? liveCandidates(sql, gate, plan.statement, named) : [];
  const toAsk = [
    ...retried.map((clash) => asCompared(requireEntry(sql, clash.id))),
    ...comparable.filter((candidate) => !readsAsAt(sql, candidate.id, briefed)),
  ].filter(
    (candidate) =>
      earlier?.fingerprint !== plan.fingerprint || !earlier.pairs.has(candidate.fingerprint),
  );
  const question =
    toAsk.length > 0
      ? questionAbout(sql, { ...plan, operation: proposal.operation }, toAsk)
      : undefined;
  const turn = isModel(gate.judge)
    ? modelAnswerOrAsk(sql, gate, plan, earlier)
    : answerOrAsk(gate, question, earlier);
  if ("question" in turn) return turn;
  const judged = turn.result;

  const found = distinctClashes(keyClashes(sql, plan), judgedClashes(sql, gate, judged, named));
  const fresh = found.filter((clash) => !includes(known, clash) && !named.includes(clash.id));
  // Lines that are added to a text do not depend on what else it says.
  const watched =
    proposal.operation === "append" ? named.filter((other) => !isTextSection(other)) : named;
  if (
    fresh.length > 0 ||
    watched.some((other) => hasMoved(sql, other, briefed, leaves(proposal)))
  ) {
    const conflicts = distinctClashes(known, fresh, successorClash(sql, plan));
    const reason = plan.collision
      ? "edit_conflict"
      : conflicts.length > 0
        ? "conflict"
        : escalation.reason;
    return { result: { refresh: { conflicts, reason, detail: plan.collision } } };
  }
  const unended = retried.filter((clash) => judged?.judgeFailure || includes(found, clash));
  if (unended.length > 0) throw needsSides(id, unended);

  // A model has just read the words against every live entry. Any other judge was asked only about
  // the newest.
  const wasUnjudged = latest?.gate.unreviewed || /^judge_|^contended$/.test(latest?.reason ?? "");
  const unchecked =
    judged?.judgeFailure || (wasUnjudged && !isModel(gate.judge)) ? true : undefined;
  const isDue = unchecked && !isInstant(gate.judge) && latest?.reason !== "judge_refused";
  const unreviewed = isDue && addsWords(plan) && canContradict(proposal.section) ? true : undefined;
  const entry = commitPlan(tx, plan, {
    escalation: id,
    ruled_by: ruling.by,
    supersedes: supersede,
    unreviewed,
  });
  const closing: Omit<Closing, "id"> = {
    outcome: ruling.amend ? "amended" : "accepted",
    entry,
    upheld: unresolved.map((clash) => clash.id),
    compatible: entry ? unresolved.map((clash) => [entry, clash.id]) : [],
    unchecked,
  };
  const superseded = [...new Set([...plan.replaced.map((old) => old.id), ...supersede])];
  return { result: { closing, superseded } };
}

function includes(clashes: readonly Clash[], { id }: Clash): boolean {
  return clashes.some((clash) => clash.id === id);
}

/** An amendment is based on the entry as the person sees it now, so it collides with nothing. */
function amended(sql: Sql, proposal: Recorded, { amend }: Ruling): Recorded {
  if (!amend) return proposal;
  return {
    ...proposal,
    base_version: currentVersion(sql),
    content: { ...proposal.content, ...amend },
  };
}

function checkNamed(
  sql: Sql,
  { id, version }: Escalation,
  proposal: Recorded,
  { amend, supersede = [] }: Ruling,
): void {
  if (leaves(proposal) && (amend || supersede.length > 0)) {
    throw badRuling(id, `${id} is a removal, which takes only --accept or --reject.`);
  }
  if (proposal.successor && !liveEntry(sql, proposal.successor)) {
    const gone = `${proposal.successor} is no longer live, so it cannot replace ${proposal.target}`;
    throw badRuling(id, `${gone}. Close ${id} with --reject.`);
  }
  for (const named of supersede) {
    const entry = requireEntry(sql, named);
    if (isTextSection(named)) throw badRuling(id, `${named} cannot be superseded.`);
    if (entry.status !== "active" && entry.version <= version)
      throw badRuling(id, `${named} is no longer live.`);
  }
}

/**
 * Whether an entry differs from what the brief showed. New evidence matters only if the entry is to
 * be removed.
 */
function hasMoved(sql: Sql, id: string, briefed: number, evidenceCounts: boolean): boolean {
  const [then, now] = [entryAt(sql, id, briefed), latestEntry(sql, id)];
  if (!then || !now) return now !== undefined && (now.status !== "active" || isTextSection(id));
  return then.status !== now.status || !(evidenceCounts ? sameContent : sameWords)(then, now);
}

function needsSides(id: string, clashes: readonly Clash[]): Error {
  const ids = clashes.map((clash) => clash.id);
  const flags = ids.map((loser) => `--supersede ${loser}`).join(" ");
  return badRuling(
    id,
    `${id} conflicts with ${ids.join(", ")}. Add ${flags} to replace, ` +
      "or --coexist to let both stand.",
  );
}

/**
 * Accepting a held proposal. The person has read its brief, so it is judged only against what the
 * gate has not compared it with. Amended words are new, and are judged against everything.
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
import { oneLine } from "../../text/text.ts";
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
import {
  type Clash,
  type Decision,
  findProposal,
  type ProposalRecord,
  type Recorded,
} from "../fold/proposals.ts";
import { type Gate, isInstant, isModel } from "../gate.ts";
import { canContradict } from "../model/answers.ts";
import { addsWords, commitPlan, leaves, type Plan, planChange, replacedBy } from "../plan.ts";
import { amended, fieldsLeftOut, linesReverted } from "./amendment.ts";
import { badRuling, namesSides, type Ruling, type Settlement } from "./ruling.ts";

const REVERTS = "The amended text leaves out lines that others have written since the proposal.";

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
  // New words are based on the entry as it is now, so they collide with nothing.
  const amendment = ruling.amend
    ? { content: ruling.amend, by: ruling.by, base_version: currentVersion(sql) }
    : escalation.amendment;
  const plan = planChange(sql, amended(sql, proposal, amendment));
  checkSomethingLeft(sql, id, plan);
  const named = [...replacedBy(plan), ...supersede];
  const known = escalation.conflicts.filter((clash) => readsAsAt(sql, clash.id, briefed));
  const unresolved = known.filter((clash) => !named.includes(clash.id));
  // New words may have ended the conflict. If the ruling takes no side, the judge says whether they
  // have.
  const retried = ruling.amend && !namesSides(ruling) ? unresolved : [];
  if (unresolved.length > retried.length && !ruling.coexist) throw needsSides(id, unresolved);

  const comparable = addsWords(plan) ? liveCandidates(sql, gate, plan.statement, named) : [];
  // A refresh may move the brief on without the judge, so the verdict's version is what counts.
  const judgedAt = !amendment && wasJudged(latest) ? latest.version : 0;
  const toAsk = [
    ...retried.map((clash) => asCompared(requireEntry(sql, clash.id))),
    ...comparable.filter(
      (candidate) => !includes(known, candidate) && !readsAsAt(sql, candidate.id, judgedAt),
    ),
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
  const hasLostSide = ruling.coexist && known.length < escalation.conflicts.length;
  const isStale =
    hasLostSide || watched.some((other) => hasMoved(sql, other, briefed, leaves(proposal)));
  // Once the case holds a person's words, they have been told what those leave out.
  const isTold = ruling.wasShown || (escalation.amendment && !isStale);
  const reverted = isTold ? [] : linesReverted(sql, proposal, ruling.amend?.text);
  const reverts = reverted.length > 0;
  if (fresh.length > 0 || isStale || reverts) {
    const conflicts = distinctClashes(known, fresh, successorClash(sql, plan));
    const reason =
      plan.collision || reverts
        ? "edit_conflict"
        : conflicts.length > 0
          ? "conflict"
          : escalation.reason;
    const detail = reverts ? REVERTS : plan.collision;
    if (!ruling.amend || !(reverts || fresh.length > 0))
      return { result: { refresh: { conflicts, reason, detail } } };
    const problems = [
      fresh.length > 0 && `conflict with ${fresh.map((clash) => clash.id).join(", ")}`,
      reverts && `leave out what others have written: "${oneLine(reverted.join(" / "), 400)}"`,
    ];
    const why = `your words ${problems.filter(Boolean).join(", and ")}. ${id} now holds them`;
    return { result: { refresh: { conflicts, reason, detail, amendment }, why } };
  }
  const unended = retried.filter((clash) => judged?.judgeFailure || includes(found, clash));
  if (unended.length > 0) throw needsSides(id, unended);

  const unchecked = judged?.judgeFailure ? true : undefined;
  const isDue = unchecked && !isInstant(gate.judge) && judged?.judgeFailure !== "judge_refused";
  const unreviewed = isDue && addsWords(plan) && canContradict(proposal.section) ? true : undefined;
  const entry = commitPlan(tx, plan, {
    escalation: id,
    ruled_by: ruling.by,
    supersedes: supersede,
    unreviewed,
  });
  const closing: Omit<Closing, "id"> = {
    outcome: amendment ? "amended" : "accepted",
    entry,
    upheld: unresolved.map((clash) => clash.id),
    compatible: entry ? unresolved.map((clash) => [entry, clash.id]) : [],
    unchecked,
  };
  const superseded = [...new Set([...plan.replaced.map((old) => old.id), ...supersede])];
  const leftOut = fieldsLeftOut(proposal.content, plan.proposal.content);
  return { result: { closing, superseded, leftOut, unreviewed } };
}

function includes(clashes: readonly Clash[], { id }: { id: string }): boolean {
  return clashes.some((clash) => clash.id === id);
}

/** Whether the store's own judge compared the proposal with the entries that were live then. */
function wasJudged(verdict?: Decision): verdict is Decision {
  if (!verdict || verdict.gate.unreviewed) return false;
  return verdict.gate.checked > 0 && !/^judge_|^contended$/.test(verdict.reason);
}

function checkSomethingLeft(sql: Sql, id: string, plan: Plan): void {
  const { proposal, target, collision } = plan;
  if (!leaves(proposal) || target || !collision) return;
  if (proposal.also?.some((other) => liveEntry(sql, other))) return;
  throw badRuling(id, `${collision} Nothing is left to accept. Dismiss ${id} with --reject.`);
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

/**
 * Deciding a recorded proposal, under the lock: gather the facts, route them to an action, commit
 * the change and log the decision.
 */

import { runtime } from "#runtime";
import { searchableText } from "../document/fold.ts";
import { currentVersion, liveEntry } from "../document/queries.ts";
import { sectionOf } from "../document/sections.ts";
import type { Answers } from "../judge/judge.ts";
import type { Settings } from "../settings/fold.ts";
import { nextId } from "../store/ids.ts";
import { type Neighbours, neighboursOf } from "../store/search.ts";
import type { Sql } from "../store/sql.ts";
import type { Transaction } from "../store/transaction.ts";
import { type JudgeAnswers, type JudgeFailure, judgePlan, type Turn } from "./ask-judge.ts";
import { countComparable, relatedIds } from "./candidates.ts";
import {
  distinctClashes,
  judgedClashes,
  keyClashes,
  successorClash,
  worthChecking,
} from "./clashes.ts";
import {
  type Escalation,
  findEscalation,
  openEscalationsAbout,
  wasUpheld,
} from "./fold/escalations.ts";
import type { Decision, Reason, Recorded } from "./fold/proposals.ts";
import type { Gate } from "./gate.ts";
import {
  addsWords,
  changedSince,
  commitPlan,
  leaves,
  type Plan,
  planChange,
  replacedBy,
} from "./plan.ts";
import {
  clearMoot,
  isSameChange,
  mayOvertake,
  needsPerson,
  othersDecisions,
  outdoneCases,
} from "./replacing.ts";
import { type Committed, commitRuled, logRuling } from "./rulings/one-step.ts";
import { type Verdict, verdictOf } from "./verdict.ts";

interface Circumstances {
  judged?: JudgeAnswers;
  /** The escalation that holds the proposal, when it is being put to the judge again. */
  heldAs?: string;
  /** Another proposal's escalation about the same change. */
  twin?: Escalation;
  /** The author's earlier escalations about the same words, which name less to replace. */
  outdone?: Escalation[];
}

/** Decides the proposal, or says what the judge must be asked first. */
export function decideOrAsk(
  tx: Transaction,
  gate: Gate,
  proposal: Recorded,
  { judged, heldAs }: Circumstances,
): Turn<Verdict> {
  const plan = planChange(tx.sql, proposal);
  const holders = openEscalationsAbout(tx.sql, dedupeKeyOf(plan)).filter(({ id }) => id !== heldAs);
  const twin = holders.find(
    (holder) =>
      isSameChange(tx.sql, holder, plan) && !mayOvertake(tx.sql, holder, plan, gate.settings),
  );
  const outdone = twin ? [] : outdoneCases(tx.sql, plan, holders);
  const neighbours = neighboursOf(tx.sql, searchableText(plan.statement));
  const turn =
    twin && !proposal.ruling
      ? { result: judged }
      : judgePlan(tx.sql, gate, plan, neighbours, judged);
  if ("question" in turn) return turn;
  const decision = decide(tx, gate, plan, neighbours, {
    judged: turn.result,
    twin,
    heldAs,
    outdone,
  });
  return { result: verdictOf(tx.sql, gate, proposal, decision) };
}

function decide(
  tx: Transaction,
  gate: Gate,
  plan: Plan,
  neighbours: Neighbours,
  circumstances: Circumstances,
): Decision {
  const { sql } = tx;
  const { judged, twin, heldAs, outdone = [] } = circumstances;
  const byKey = keyClashes(sql, plan);
  const byMeaning = plan.duplicate ? [] : judgedClashes(sql, gate, judged, replacedBy(plan));
  const changed = changedSince(sql, plan);
  const facts: Facts = {
    duplicate: plan.duplicate && plan.replaced.length === 0 && !plan.collision,
    alreadyHeld: twin !== undefined,
    editConflict: plan.collision !== undefined,
    keyConflict: byKey.length > 0,
    settled: isSettled(sql, plan) || needsPerson(sql, plan, gate.settings),
    judgeFailure: judged?.judgeFailure,
    conflictProbability: byMeaning[0]?.probability ?? 0,
    stale: changed.length > 0,
    merged: plan.merged,
    answers: judged?.answers ?? {},
  };
  const { ruling } = plan.proposal;
  const { action, reason } = route(ruling ? overruled(facts, plan, gate) : facts, gate.settings);
  const held = action === "escalate";
  const conflicts = held
    ? (twin?.conflicts ?? distinctClashes(byKey, byMeaning, successorClash(sql, plan)))
    : [];
  const related = relatedIds(neighbours, [plan.target?.id, ...conflicts.map(({ id }) => id)]);
  const check =
    held || action === "reject" ? [] : worthChecking(sql, gate, plan, neighbours, judged);
  const report = judgeRecord(gate, judged, countComparable(sql));
  const trusted = othersDecisions(plan).map(({ id, author_ref }) => ({ id, author_ref }));
  const commit = (unreviewed?: true): Committed => {
    if (!ruling)
      return { entry: commitPlan(tx, plan, { unreviewed, trusted: unlessEmpty(trusted) }) };
    const waiting = heldAs ? findEscalation(sql, heldAs)?.escalation : twin;
    return commitRuled(tx, plan, ruling, { twin: waiting, matter: dedupeKeyOf(plan), unreviewed });
  };
  const { entry, ruled } = held || action === "reject" ? {} : commit(judged?.unreviewed);
  const decision: Decision = {
    proposal: plan.proposal.id,
    action,
    reason,
    version: currentVersion(sql),
    entry,
    escalation: held ? (twin?.id ?? heldAs ?? nextId(sql, "E")) : ruled?.id,
    conflicts,
    related,
    check: check.length > 0 ? check : undefined,
    replaced: unlessEmpty(plan.replaced.map(({ id }) => id)),
    withdrew: action === "reject" ? undefined : unlessEmpty(outdone.map(({ id }) => id)),
    detail: plan.collision ?? judged?.detail,
    changed_since: reason === "outdated" ? changed : undefined,
    ...report,
  };
  if (ruled) {
    tx.append({ type: "proposal_decided", ...decision }, plan.proposal.author_ref);
    logRuling(tx, plan, { entry, ruled });
  } else logDecision(tx, plan, decision, circumstances);
  if (entry) clearMoot(tx, plan, entry, dedupeKeyOf(plan));
  return decision;
}

function unlessEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

/**
 * A person needs nobody's approval, and the judge's opinion of their change does not count. What is
 * left is whether it clashes with something that they did not name.
 */
function overruled(facts: Facts, plan: Plan, { settings }: Gate): Facts {
  const judgeFailure = addsWords(plan) ? facts.judgeFailure : undefined;
  const clashes =
    facts.editConflict ||
    facts.keyConflict ||
    facts.conflictProbability > settings.conflict_probability;
  const alreadyHeld = facts.alreadyHeld && (clashes || judgeFailure !== undefined);
  return { ...facts, alreadyHeld, judgeFailure, settled: false, answers: {} };
}

export interface Facts {
  duplicate: boolean;
  alreadyHeld: boolean;
  editConflict: boolean;
  keyConflict: boolean;
  settled: boolean;
  judgeFailure?: JudgeFailure;
  /** The likeliest conflict with a live entry, other than the one being replaced. */
  conflictProbability: number;
  stale: boolean;
  /** Code merged the change with others made since its base. */
  merged: boolean;
  answers: Omit<Answers, "conflicts">;
}

type Route = Pick<Decision, "action" | "reason">;

/** The routing table. It is pure, and the first row that matches wins. */
export function route(facts: Facts, limits: Settings): Route {
  const { update_kind: kind, merge_risk: risk, still_applies, resolution } = facts.answers;
  const hold = (reason: Reason): Route => ({ action: "escalate", reason });
  const unsure = (answer?: { confidence: number }): boolean =>
    answer !== undefined && answer.confidence < limits.confidence_floor;
  const score = risk?.score ?? 0;

  if (facts.duplicate) return { action: "field_merge", reason: "duplicate" };
  if (facts.alreadyHeld) return hold("already_held");
  if (facts.editConflict) return hold("edit_conflict");
  if (facts.keyConflict) return hold("conflict");
  if (facts.settled) return hold("settled");
  if (facts.judgeFailure) return hold(facts.judgeFailure);
  if (facts.conflictProbability > limits.conflict_probability) return hold("conflict");
  if (kind?.choice === "unrelated" && !unsure(kind))
    return { action: "reject", reason: "unrelated" };
  if (facts.stale && (still_applies ?? 1) < limits.still_applies_floor)
    return { action: "reject", reason: "outdated" };
  if (unsure(kind) || unsure(risk)) return hold("uncertain");
  if (score <= limits.auto_commit_max_risk) {
    return facts.merged
      ? { action: "field_merge", reason: "merged" }
      : { action: "auto_commit", reason: "compatible" };
  }
  const mayPick = score <= limits.field_select_max_risk;
  if (mayPick && resolution && resolution.confidence >= limits.field_select_min_confidence) {
    if (resolution.choice === "accept_proposed")
      return { action: "field_merge", reason: "selected" };
    if (resolution.choice === "keep_existing") return { action: "reject", reason: "kept_existing" };
  }
  return hold("needs_human");
}

function logDecision(
  tx: Transaction,
  plan: Plan,
  decision: Decision,
  { twin, heldAs, outdone = [] }: Circumstances,
): void {
  const { proposal, escalation: id, reason, version, conflicts, detail, entry } = decision;
  const author = plan.proposal.author_ref;
  tx.append({ type: "proposal_decided", ...decision }, author);
  for (const { id, proposal } of decision.withdrew ? outdone : [])
    tx.append({ type: "escalation_closed", id, outcome: "withdrawn", proposal }, author);
  if (id && !twin) {
    const brief: Escalation = {
      id,
      kind: "proposal",
      reason,
      version,
      conflicts,
      detail,
      matter: dedupeKeyOf(plan),
      proposal,
    };
    tx.append(
      heldAs ? { type: "escalation_refreshed", ...brief } : { type: "escalation_opened", ...brief },
      author,
    );
  } else if (heldAs) {
    tx.append({ type: "escalation_closed", id: heldAs, outcome: "cleared", proposal, entry });
  }
}

/** What the log keeps of the judge's answers. */
function judgeRecord(
  gate: Gate,
  judged: JudgeAnswers | undefined,
  live: number,
): Pick<Decision, "gate" | "answers" | "pairs"> {
  const all = [...(judged?.pairs ?? [])];
  const pairs: Decision["pairs"] = all.flatMap(([fingerprint, { undecided, ...answer }]) =>
    undecided && judged ? [{ fingerprints: [judged.fingerprint, fingerprint], ...answer }] : [],
  );
  const answers = judged?.answers ?? {};
  const asked = judged?.compared ?? all.length;
  const counts = {
    checked: asked - (answers.not_compared?.length ?? 0),
    candidates: Math.max(live, asked),
  };
  const { name } = (judged?.unreviewed && gate.fallback) || gate.judge;
  return {
    gate: {
      judge: name,
      model: answers.model ?? null,
      ...counts,
      ...(judged?.unreviewed && { unreviewed: true }),
    },
    answers: Object.keys(answers).length > 0 ? answers : undefined,
    pairs: pairs.length > 0 ? pairs : undefined,
  };
}

/** Equal for proposals that ask for the same change. */
function dedupeKeyOf({ proposal, fingerprint }: Plan): string {
  const { operation, target, successor, also = [] } = proposal;
  const change = [operation, target, ...also, fingerprint, ...(successor ? [successor] : [])];
  return runtime.sha256(JSON.stringify(change)).slice(0, 24);
}

/**
 * The goal, another author's decision, and a decision that a person ruled on, are not one agent's
 * to change. What a plan declares that it replaces has a rule of its own.
 */
function isSettled(sql: Sql, plan: Plan): boolean {
  if (!addsWords(plan) && !leaves(plan.proposal)) return false;
  return replacedBy(plan).some((id) => {
    if (plan.replaced.some((entry) => entry.id === id)) return false;
    const decision = sectionOf(id) === "decisions" ? liveEntry(sql, id) : undefined;
    if (!decision) return id === "goal";
    return (
      decision.author_ref !== plan.proposal.author_ref ||
      decision.ruled_by !== undefined ||
      wasUpheld(sql, id)
    );
  });
}

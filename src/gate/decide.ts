/**
 * One turn of a proposal toward its verdict, taken under the lock: either decide, or say what to
 * ask the judge.
 */
import { runtime } from "#runtime";
import { searchableText } from "../document/fold.ts";
import { currentVersion, liveEntry, wordedAt } from "../document/queries.ts";
import { isTextSection, sectionOf } from "../document/sections.ts";
import { nextId } from "../store/ids.ts";
import { type Neighbours, neighboursOf } from "../store/search.ts";
import type { Sql } from "../store/sql.ts";
import type { Transaction } from "../store/transaction.ts";
import {
  countComparable,
  liveCandidates,
  relatedIds,
  replacedBy,
  undecidedCandidates,
} from "./candidates.ts";
import { distinctClashes, judgedClashes, keyClashes, successorClash } from "./clashes.ts";
import { commitPlan } from "./commit.ts";
import { type Escalation, openEscalationAbout, wasUpheld } from "./fold/escalations.ts";
import { type Clash, type Decision, loggedAnswer, type Recorded } from "./fold/proposals.ts";
import { type Gate, isInstant, isModel } from "./gate.ts";
import { consult, consultModel, frame, type Hearing, type Question, type Turn } from "./hearing.ts";
import { canContradict, PROBABILITY } from "./model/answers.ts";
import { addsWords, leaves, type Plan, planChange } from "./plan.ts";
import { type Facts, route } from "./routing.ts";
import { changedSince } from "./staleness.ts";
import { type Verdict, verdictOf } from "./verdict.ts";

const MOST_CHECKS = 2;

/**
 * Up to this probability the rules are often wrong. Where a better judge will look later, that is
 * only a doubt.
 */
const WEAK_RULE = 0.7;

interface Circumstances {
  hearing?: Hearing;
  /** The escalation that holds the proposal, when it is being put to the judge again. */
  heldAs?: string;
  /** Another proposal's escalation about the same change. */
  twin?: Escalation;
}

export function advance(
  tx: Transaction,
  gate: Gate,
  proposal: Recorded,
  { hearing, heldAs }: Circumstances,
): Turn<Verdict> {
  const plan = planChange(tx.sql, proposal);
  const holder = openEscalationAbout(tx.sql, matterOf(plan));
  const twin = holder?.id === heldAs ? undefined : holder;
  const neighbours = neighboursOf(tx.sql, searchableText(plan.statement));
  const heard = twin ? { result: hearing } : judgePlan(tx.sql, gate, plan, neighbours, hearing);
  if ("question" in heard) return heard;
  const decision = decide(tx, gate, plan, neighbours, { hearing: heard.result, twin, heldAs });
  return { result: verdictOf(tx.sql, gate, proposal, decision) };
}

/**
 * The judge's word on the plan. Under `review_later`, the rules speak for a judge that gives none.
 */
function judgePlan(
  sql: Sql,
  gate: Gate,
  plan: Plan,
  neighbours: Neighbours,
  earlier?: Hearing,
): Turn<Hearing | undefined> {
  const heard = isModel(gate.judge)
    ? consultModel(sql, gate, plan, earlier)
    : consult(gate, openQuestion(sql, gate, plan, neighbours, earlier), earlier);
  if ("question" in heard || !gate.fallback) return heard;
  const { silence, detail, pairs = [] } = heard.result ?? {};
  if (!silence || silence === "judge_refused") return heard;
  const ruled = judgePlan(
    sql,
    { store: gate.store, settings: gate.settings, judge: gate.fallback },
    plan,
    neighbours,
  );
  if ("question" in ruled || !ruled.result) return ruled;
  const isDue = addsWords(plan) && canContradict(plan.proposal.section);
  const later =
    isDue && ({ unreviewed: true, detail: detail ?? "The document kept changing." } as const);
  for (const answer of ruled.result.pairs.values()) {
    const isGuess =
      answer.probability > gate.settings.conflict_probability && answer.probability <= WEAK_RULE;
    if (isGuess) Object.assign(answer, { probability: PROBABILITY.unsure });
  }
  return {
    result: { ...ruled.result, pairs: new Map([...ruled.result.pairs, ...pairs]), ...later },
  };
}

/** Equal for proposals that ask for the same change. */
function matterOf({ proposal, print }: Plan): string {
  return runtime.sha256(JSON.stringify([proposal.operation, proposal.target, print])).slice(0, 24);
}

/** What the judge has yet to be asked before the plan can be routed, if anything. */
function openQuestion(
  sql: Sql,
  gate: Gate,
  plan: Plan,
  neighbours: Neighbours,
  hearing?: Hearing,
): Question | undefined {
  const { operation, section } = plan.proposal;
  const removes = leaves(plan.proposal) && plan.target !== undefined;
  if (!removes && !addsWords(plan)) return undefined;
  const subject = { ...plan, operation };
  const live = removes
    ? []
    : liveCandidates(sql, gate, plan.statement, replacedBy(plan), neighbours);
  // Lines that were merged into a text since it was judged have each passed the gate themselves.
  if (!hearing || (hearing.print !== plan.print && !isTextSection(section))) {
    const undecided = removes || isInstant(gate.judge) ? [] : undecidedCandidates(sql, gate, plan);
    return frame(sql, subject, [...live, ...undecided], changedSince(sql, plan));
  }
  const isNew = (id: string, print: string): boolean =>
    !hearing.pairs.has(print) && wordedAt(sql, id) > hearing.version;
  const newcomers = live.filter(({ id, print }) => isNew(id, print));
  for (const { print } of newcomers) {
    const theirs = loggedAnswer(sql, hearing.print, print);
    if (theirs) hearing.pairs.set(print, { ...theirs, undecided: false });
  }
  const uncovered = newcomers.filter(({ print }) => !hearing.pairs.has(print));
  return uncovered.length > 0
    ? frame(sql, { ...subject, print: hearing.print }, uncovered)
    : undefined;
}

/**
 * The goal, another author's decision, and a decision that a person ruled on, are not one agent's
 * to change.
 */
function isSettled(sql: Sql, plan: Plan): boolean {
  if (!addsWords(plan) && !leaves(plan.proposal)) return false;
  return replacedBy(plan).some((id) => {
    const decision = sectionOf(id) === "decisions" ? liveEntry(sql, id) : undefined;
    if (!decision) return id === "goal";
    return (
      decision.author_ref !== plan.proposal.author_ref ||
      decision.ruled_by !== undefined ||
      wasUpheld(sql, id)
    );
  });
}

function decide(
  tx: Transaction,
  gate: Gate,
  plan: Plan,
  neighbours: Neighbours,
  circumstances: Circumstances,
): Decision {
  const { sql } = tx;
  const { hearing, twin, heldAs } = circumstances;
  const byKey = keyClashes(sql, plan);
  const byMeaning = plan.duplicate ? [] : judgedClashes(sql, gate, hearing, replacedBy(plan));
  const changed = changedSince(sql, plan);
  const facts: Facts = {
    duplicate: plan.duplicate,
    alreadyHeld: twin !== undefined,
    editConflict: plan.collision !== undefined,
    keyConflict: byKey.length > 0,
    settled: isSettled(sql, plan),
    silence: hearing?.silence,
    conflictProbability: byMeaning[0]?.probability ?? 0,
    stale: changed.length > 0,
    merged: plan.merged,
    answers: hearing?.answers ?? {},
  };
  const { action, reason } = route(facts, gate.settings);
  const held = action === "escalate";
  const conflicts = held
    ? (twin?.conflicts ?? distinctClashes(byKey, byMeaning, successorClash(sql, plan)))
    : [];
  const related = relatedIds(neighbours, [plan.target?.id, ...conflicts.map(({ id }) => id)]);
  const doubts =
    !held && (isModel(gate.judge) || hearing?.unreviewed) ? doubtsOf(sql, gate, plan, hearing) : [];
  const judged = judgeRecord(gate, hearing, countComparable(sql));
  const entry =
    held || action === "reject"
      ? undefined
      : commitPlan(tx, plan, { unreviewed: hearing?.unreviewed });
  const decision: Decision = {
    proposal: plan.proposal.id,
    action,
    reason,
    version: currentVersion(sql),
    entry,
    escalation: held ? (twin?.id ?? heldAs ?? nextId(sql, "E")) : undefined,
    conflicts,
    related,
    check: doubts.length > 0 ? doubts.slice(0, MOST_CHECKS).map(({ id }) => id) : undefined,
    detail: plan.collision ?? hearing?.detail,
    changed_since: reason === "outdated" ? changed : undefined,
    ...judged,
  };
  logDecision(tx, plan, decision, circumstances);
  return decision;
}

/** The conflicts that are suspected, and not certain. */
function doubtsOf(sql: Sql, gate: Gate, plan: Plan, hearing?: Hearing): Clash[] {
  const lenient = { ...gate, settings: { ...gate.settings, conflict_probability: 0 } };
  const found = judgedClashes(sql, lenient, hearing, replacedBy(plan));
  return found.filter(({ probability }) => probability === PROBABILITY.unsure);
}

function logDecision(
  tx: Transaction,
  plan: Plan,
  decision: Decision,
  { twin, heldAs }: Circumstances,
): void {
  const { proposal, escalation: id, reason, version, conflicts, detail, entry } = decision;
  const author = plan.proposal.author_ref;
  tx.append({ type: "proposal_decided", ...decision }, author);
  if (id && !twin) {
    const brief: Escalation = {
      id,
      kind: "proposal",
      reason,
      version,
      conflicts,
      detail,
      matter: matterOf(plan),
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

/** What the log keeps of a hearing. */
function judgeRecord(
  gate: Gate,
  hearing: Hearing | undefined,
  live: number,
): Pick<Decision, "gate" | "answers" | "pairs"> {
  const heard = [...(hearing?.pairs ?? [])];
  const pairs: Decision["pairs"] = heard.flatMap(([print, { undecided, ...answer }]) =>
    undecided && hearing ? [{ fingerprints: [hearing.print, print], ...answer }] : [],
  );
  const answers = hearing?.answers ?? {};
  const asked = hearing?.compared ?? heard.length;
  const counts = {
    checked: asked - (answers.not_compared?.length ?? 0),
    candidates: Math.max(live, asked),
  };
  const { name } = (hearing?.unreviewed && gate.fallback) || gate.judge;
  return {
    gate: {
      judge: name,
      model: answers.model ?? null,
      ...counts,
      ...(hearing?.unreviewed && { unreviewed: true }),
    },
    answers: Object.keys(answers).length > 0 ? answers : undefined,
    pairs: pairs.length > 0 ? pairs : undefined,
  };
}

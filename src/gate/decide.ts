/** One turn of a proposal toward its verdict, taken under the lock: either decide, or say what to ask the judge. */
import { runtime } from "#runtime";
import { isTextSection, sectionOf } from "../document/sections.ts";
import { currentVersion, liveEntry, wordedAt } from "../store/entries.ts";
import { type Neighbours, neighboursOf } from "../store/search.ts";
import type { Sql } from "../store/sql.ts";
import type { Transaction } from "../store/transaction.ts";
import { searchableText } from "../store/views/document.ts";
import { type Escalation, openEscalationAbout, wasUpheld } from "../store/views/escalations.ts";
import { nextId } from "../store/views/ids.ts";
import { type Decision, loggedAnswer, type Recorded } from "../store/views/proposals.ts";
import { countComparable, liveCandidates, relatedIds, replacedBy, undecidedCandidates } from "./candidates.ts";
import { distinctClashes, judgedClashes, keyClashes, successorClash } from "./clashes.ts";
import { commitPlan } from "./commit.ts";
import type { Gate } from "./gate.ts";
import { consult, frame, type Hearing, type Question, type Turn } from "./hearing.ts";
import { addsWords, leaves, type Plan, planChange } from "./plan.ts";
import { type Facts, route } from "./routing.ts";
import { changedSince } from "./staleness.ts";
import { type Verdict, verdictOf } from "./verdict.ts";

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
  const heard = consult(gate, twin ? undefined : openQuestion(tx.sql, gate, plan, neighbours, hearing), hearing);
  if ("question" in heard) return heard;
  const decision = decide(tx, gate, plan, neighbours, { hearing: heard.result, twin, heldAs });
  return { result: verdictOf(tx.sql, gate, proposal, decision) };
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
  const live = removes ? [] : liveCandidates(sql, gate, plan.statement, replacedBy(plan), neighbours);
  // Lines that were merged into a text since it was judged have each passed the gate themselves.
  if (!hearing || (hearing.print !== plan.print && !isTextSection(section))) {
    const undecided = removes || gate.judge.instant ? [] : undecidedCandidates(sql, gate, plan);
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
  return uncovered.length > 0 ? frame(sql, { ...subject, print: hearing.print }, uncovered) : undefined;
}

/** The goal, another author's decision, and a decision that a person ruled on, are not one agent's to change. */
function isSettled(sql: Sql, plan: Plan): boolean {
  if (!addsWords(plan) && !leaves(plan.proposal)) return false;
  return replacedBy(plan).some((id) => {
    const decision = sectionOf(id) === "decisions" ? liveEntry(sql, id) : undefined;
    if (!decision) return id === "goal";
    return decision.author_ref !== plan.proposal.author_ref || decision.ruled_by !== undefined || wasUpheld(sql, id);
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
  const conflicts = held ? (twin?.conflicts ?? distinctClashes(byKey, byMeaning, successorClash(sql, plan))) : [];
  const related = relatedIds(neighbours, [plan.target?.id, ...conflicts.map(({ id }) => id)]);
  const judged = judgeRecord(gate, hearing, countComparable(sql));
  const entry = held || action === "reject" ? undefined : commitPlan(tx, plan);
  const decision: Decision = {
    proposal: plan.proposal.id,
    action,
    reason,
    version: currentVersion(sql),
    entry,
    escalation: held ? (twin?.id ?? heldAs ?? nextId(sql, "E")) : undefined,
    conflicts,
    related,
    detail: plan.collision ?? hearing?.detail,
    changed_since: reason === "outdated" ? changed : undefined,
    ...judged,
  };
  logDecision(tx, plan, decision, circumstances);
  return decision;
}

function logDecision(tx: Transaction, plan: Plan, decision: Decision, { twin, heldAs }: Circumstances): void {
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
    tx.append(heldAs ? { type: "escalation_refreshed", ...brief } : { type: "escalation_opened", ...brief }, author);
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
  const counts = {
    checked: heard.length - (answers.not_compared?.length ?? 0),
    candidates: Math.max(live, heard.length),
  };
  return {
    gate: { judge: gate.judge.name, model: answers.model ?? null, ...counts },
    answers: Object.keys(answers).length > 0 ? answers : undefined,
    pairs: pairs.length > 0 ? pairs : undefined,
  };
}

/** Asking the judge, and keeping its answers so that they outlast changes to the document. */

import { currentVersion, latestEntry, liveEntry, wordedAt } from "../document/queries.ts";
import { isTextSection } from "../document/sections.ts";
import {
  type Answers,
  type Case,
  type ConflictAnswer,
  type InstantJudge,
  JudgeRefusal,
} from "../judge/judge.ts";
import type { Neighbours } from "../store/search.ts";
import type { Sql } from "../store/sql.ts";
import { messageOf } from "../system/errors.ts";
import { maskSecrets } from "../text/secrets.ts";
import { oneLine } from "../text/text.ts";
import { type Compared, liveCandidates, undecidedCandidates } from "./candidates.ts";
import { loggedAnswer } from "./fold/proposals.ts";
import { type Gate, isInstant, isModel } from "./gate.ts";
import { canContradict, PROBABILITY, recall, type Subject, subjectOf } from "./model/answers.ts";
import { Calls } from "./model/calls-table.ts";
import { addsWords, changedSince, describeChange, leaves, type Plan, replacedBy } from "./plan.ts";

/** How often the judge is asked again about entries that went live while it was thinking. */
const EXTRA_ROUNDS = 3;

/**
 * Up to this probability the built-in rules are often wrong. When they stand in for a better judge,
 * such a conflict counts only as a doubt.
 */
const WEAK_RULE = 0.7;

/** A case, with what the gate must remember about it. */
export interface Question {
  judgeCase: Case;
  /** The statement's fingerprint, and the version of the document that the case was drawn from. */
  fingerprint: string;
  version: number;
  candidates: readonly Compared[];
}

/** Why the judge's answers are missing or do not cover the live document. */
export type JudgeFailure = "judge_unavailable" | "judge_refused" | "contended";

/** All that the judge has said about one statement, over one or more rounds. */
export interface JudgeAnswers extends Pick<Question, "fingerprint" | "version"> {
  /**
   * By the candidate's fingerprint, so that an answer about a proposal covers the entry that it
   * becomes.
   */
  pairs: Map<string, ConflictAnswer & { undecided: boolean }>;
  answers: Omit<Answers, "conflicts">;
  rounds: number;
  judgeFailure?: JudgeFailure;
  detail?: string;
  /** How many entries a model read. It speaks only of the conflicts among them. */
  compared?: number;
  /** The answers are the built-in rules', since the store's judge gave none. */
  unreviewed?: true;
}

/** A result, or what must be asked before there can be one. */
export type Turn<Result> = { result: Result } | { question: Question | Subject };

/**
 * The judge's answers about the plan, or the question to ask it. Under `review_later`, the built-in
 * rules answer in place of a judge that fails.
 */
export function judgePlan(
  sql: Sql,
  gate: Gate,
  plan: Plan,
  neighbours: Neighbours,
  earlier?: JudgeAnswers,
): Turn<JudgeAnswers | undefined> {
  const turn = isModel(gate.judge)
    ? modelAnswerOrAsk(sql, gate, plan, earlier)
    : answerOrAsk(gate, openQuestion(sql, gate, plan, neighbours, earlier), earlier);
  if ("question" in turn || !gate.fallback) return turn;
  const { judgeFailure, detail, pairs = [] } = turn.result ?? {};
  if (!judgeFailure || judgeFailure === "judge_refused") return turn;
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

/** What the judge has yet to be asked before the plan can be routed, if anything. */
function openQuestion(
  sql: Sql,
  gate: Gate,
  plan: Plan,
  neighbours: Neighbours,
  judged?: JudgeAnswers,
): Question | undefined {
  const { operation, section } = plan.proposal;
  const removes = leaves(plan.proposal) && plan.target !== undefined;
  // Both sides of a `replace` are live, so the judge has seen them.
  if (plan.proposal.successor || (!removes && !addsWords(plan))) return undefined;
  const subject = { ...plan, operation };
  const live = removes
    ? []
    : liveCandidates(sql, gate, plan.statement, replacedBy(plan), neighbours);
  // Lines that were merged into a text since it was judged have each passed the gate themselves.
  if (!judged || (judged.fingerprint !== plan.fingerprint && !isTextSection(section))) {
    const undecided = removes || isInstant(gate.judge) ? [] : undecidedCandidates(sql, gate, plan);
    return questionAbout(sql, subject, [...live, ...undecided], changedSince(sql, plan));
  }
  const isNew = (id: string, fingerprint: string): boolean =>
    !judged.pairs.has(fingerprint) && wordedAt(sql, id) > judged.version;
  const newcomers = live.filter(({ id, fingerprint }) => isNew(id, fingerprint));
  for (const { fingerprint } of newcomers) {
    const theirs = loggedAnswer(sql, judged.fingerprint, fingerprint);
    if (theirs) judged.pairs.set(fingerprint, { ...theirs, undecided: false });
  }
  const uncovered = newcomers.filter(({ fingerprint }) => !judged.pairs.has(fingerprint));
  return uncovered.length > 0
    ? questionAbout(sql, { ...subject, fingerprint: judged.fingerprint }, uncovered)
    : undefined;
}

type Change = Pick<Plan, "statement" | "fingerprint" | "target"> & { operation: Case["operation"] };

export function questionAbout(
  sql: Sql,
  subject: Change,
  candidates: readonly Compared[],
  changed: string[] = [],
): Question {
  const judgeCase: Case = {
    goal: liveEntry(sql, "goal")?.text ?? "",
    operation: subject.operation,
    statement: subject.statement,
    replaces: subject.operation === "update" ? subject.target?.text : undefined,
    candidates: candidates.map(({ fingerprint, ...candidate }) => candidate),
    changedSince: changed.map((id) =>
      describeChange(id, (wanted) => latestEntry(sql, wanted), 600),
    ),
  };
  return { judgeCase, fingerprint: subject.fingerprint, version: currentVersion(sql), candidates };
}

/**
 * Runs under the lock. A judge that answers at once is asked here. For any other, the question is
 * handed back, to be asked once the lock is released.
 */
export function answerOrAsk(
  gate: Gate,
  question: Question | undefined,
  judged?: JudgeAnswers,
): Turn<JudgeAnswers | undefined> {
  if (!question || judged?.judgeFailure) return { result: judged };
  if (isInstant(gate.judge)) return { result: askInstantJudge(gate, gate.judge, question) };
  if (gate.obstacle && gate.fallback) return { result: unanswered(gate, question, gate.obstacle) };
  return judged && judged.rounds > EXTRA_ROUNDS
    ? { result: { ...judged, judgeFailure: "contended" } }
    : { question };
}

/**
 * As `answerOrAsk`, for a model. Its answers are kept outside the process, since one call serves
 * several writers.
 */
export function modelAnswerOrAsk(
  sql: Sql,
  gate: Gate,
  plan: Plan,
  earlier?: JudgeAnswers,
): Turn<JudgeAnswers | undefined> {
  const subject = subjectOf(plan);
  if (!subject) return { result: undefined };
  const { judged, needsCall } = storedModelAnswers(sql, gate, subject);
  if (!needsCall) return { result: judged };
  const detail = earlier?.judgeFailure ? earlier.detail : gate.obstacle;
  if (detail) return { result: { ...judged, judgeFailure: "judge_unavailable", detail } };
  const isContended = earlier && earlier.rounds > EXTRA_ROUNDS;
  return isContended ? { result: { ...judged, judgeFailure: "contended" } } : { question: subject };
}

export function storedModelAnswers(
  sql: Sql,
  gate: Gate,
  subject: Subject,
): { judged: JudgeAnswers; needsCall: boolean } {
  const { conflicts, calls, needsCall } = Calls.in(gate.store.root, (all) =>
    recall(sql, all, gate, subject),
  );
  const answers = calls.flatMap(({ answer }) => answer ?? []);
  const judged: JudgeAnswers = {
    fingerprint: subject.fingerprint,
    version: currentVersion(sql),
    pairs: new Map(
      [...conflicts].map(([fingerprint, answer]) => [fingerprint, { ...answer, undecided: false }]),
    ),
    answers: answers[0] ? { model: answers[0].model } : {},
    rounds: 1,
    compared: answers.reduce((sum, { compared }) => sum + compared, 0),
  };
  return { judged, needsCall };
}

/**
 * Asks what a turn left open. About the same statement the first answers stand: asking again must
 * not shop for a verdict.
 */
export async function askNextRound(
  gate: Gate,
  question: Question | Subject,
  first?: JudgeAnswers,
): Promise<JudgeAnswers> {
  const later = await ("note" in question ? askModel(gate, question) : askJudge(gate, question));
  const rounds = (first?.rounds ?? 0) + 1;
  if (first?.fingerprint !== later.fingerprint) return { ...later, rounds };
  const request_ids = [...(first.answers.request_ids ?? []), ...(later.answers.request_ids ?? [])];
  const answers = { ...first.answers, ...(request_ids.length > 0 && { request_ids }) };
  return { ...later, rounds, answers, pairs: new Map([...later.pairs, ...first.pairs]) };
}

/** It never throws: a judge that fails is a fact to route on. */
export async function askJudge(gate: Gate, question: Question): Promise<JudgeAnswers> {
  const { judge, settings } = gate;
  if (isInstant(judge)) return askInstantJudge(gate, judge, question);
  if (gate.obstacle || isModel(judge)) return unanswered(gate, question, gate.obstacle);
  const deadline = new AbortController();
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => {
    late.reject(new Error(`The judge did not answer within ${settings.judge_deadline_seconds} s.`));
    deadline.abort();
  }, settings.judge_deadline_seconds * 1000);
  try {
    return answered(
      question,
      await Promise.race([late.promise, judge.weigh(question.judgeCase, deadline.signal)]),
    );
  } catch (error) {
    return unanswered(gate, question, error);
  } finally {
    clearTimeout(timer);
  }
}

function askInstantJudge(gate: Gate, judge: InstantJudge, question: Question): JudgeAnswers {
  try {
    return answered(question, judge.weigh(question.judgeCase));
  } catch (error) {
    return unanswered(gate, question, error);
  }
}

async function askModel(gate: Gate, subject: Subject): Promise<JudgeAnswers> {
  const { ensureModelRead } = await import("./model/calls.ts");
  const detail = isModel(gate.judge)
    ? await ensureModelRead(gate, gate.judge, [subject])
    : undefined;
  const judgeFailure = detail === undefined ? undefined : "judge_unavailable";
  return {
    fingerprint: subject.fingerprint,
    version: 0,
    pairs: new Map(),
    answers: {},
    rounds: 1,
    judgeFailure,
    detail,
  };
}

function answered(
  { fingerprint, version, candidates }: Question,
  { conflicts, ...answers }: Answers,
): JudgeAnswers {
  const inRange = (value: unknown, most = 1): boolean =>
    typeof value === "number" && value >= 0 && value <= most;
  const pairs: JudgeAnswers["pairs"] = new Map();
  for (const { id, fingerprint: theirs } of candidates) {
    const answer = answers.not_compared?.includes(id)
      ? { probability: 0, why: undefined }
      : conflicts[id];
    if (!answer || !inRange(answer.probability))
      throw new Error(`The judge left out its answer about ${id}.`);
    pairs.set(theirs, {
      probability: answer.probability,
      why: answer.why,
      undecided: id.startsWith("P-") && id in conflicts,
    });
  }
  const { update_kind, merge_risk, resolution, still_applies } = answers;
  const confident = [update_kind, merge_risk, resolution].every(
    (answer) => !answer || inRange(answer.confidence),
  );
  if (!confident || !inRange(still_applies ?? 1) || (merge_risk && !inRange(merge_risk.score, 2))) {
    throw new Error("The judge gave an answer that is out of range.");
  }
  return { fingerprint, version, pairs, answers, rounds: 1 };
}

function unanswered(
  { store }: Gate,
  { fingerprint, version }: Question,
  error: unknown,
): JudgeAnswers {
  const judgeFailure = error instanceof JudgeRefusal ? "judge_refused" : "judge_unavailable";
  const detail = oneLine(maskSecrets(messageOf(error), store.ownKeys()), 500);
  return { fingerprint, version, pairs: new Map(), answers: {}, rounds: 1, judgeFailure, detail };
}

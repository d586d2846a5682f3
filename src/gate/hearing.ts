/** Asking the judge, and keeping its answers so that they outlast changes to the document. */

import { currentVersion, latestEntry, liveEntry } from "../document/queries.ts";
import {
  type Answers,
  type Case,
  type ConflictAnswer,
  type InstantJudge,
  JudgeRefusal,
} from "../judge/judge.ts";
import type { Sql } from "../store/sql.ts";
import type { Transaction } from "../store/transaction.ts";
import { messageOf } from "../system/errors.ts";
import { maskSecrets } from "../text/secrets.ts";
import { oneLine } from "../text/text.ts";
import type { Compared } from "./candidates.ts";
import { type Gate, isInstant, isModel } from "./gate.ts";
import { recall, type Subject, subjectOf } from "./model/answers.ts";
import { Calls } from "./model/calls-table.ts";
import type { Plan } from "./plan.ts";
import type { Silence } from "./routing.ts";
import { describeChange } from "./staleness.ts";

/** How often the judge is asked again about entries that went live while it was thinking. */
const EXTRA_ROUNDS = 3;

/** A case, with what the gate must remember about it. */
export interface Question {
  matter: Case;
  /** The statement's fingerprint, and the version of the document that the case was drawn from. */
  print: string;
  version: number;
  candidates: readonly Compared[];
}

export interface Hearing extends Pick<Question, "print" | "version"> {
  /**
   * By the candidate's fingerprint, so that an answer about a proposal covers the entry that it
   * becomes.
   */
  pairs: Map<string, ConflictAnswer & { undecided: boolean }>;
  answers: Omit<Answers, "conflicts">;
  rounds: number;
  silence?: Silence;
  detail?: string;
  /** How many entries a model read. It speaks only of the conflicts among them. */
  compared?: number;
  /** The answers are the built-in rules', since the store's judge gave none. */
  unreviewed?: true;
}

/** A result, or what must be asked before there can be one. */
export type Turn<Result> = { result: Result } | { question: Question | Subject };

/**
 * Takes turns between the store and the judge until there is a result. The judge's turns hold no
 * lock.
 */
export async function converse<Result>(
  gate: Gate,
  author: string,
  turn: (tx: Transaction, hearing: Hearing | undefined) => Turn<Result>,
  { dryRun = false } = {},
): Promise<Result> {
  let hearing: Hearing | undefined;
  for (;;) {
    const decide = (tx: Transaction): Turn<Result> => turn(tx, hearing);
    const next = await (dryRun
      ? gate.store.rehearse(author, decide)
      : gate.store.write(author, decide));
    if ("result" in next) return next.result;
    const { question } = next;
    hearing = combine(
      hearing,
      await ("note" in question ? hearModel(gate, question) : hear(gate, question)),
    );
  }
}

/**
 * Within a turn: has the question answered on the spot if the judge can, or else hands it back to
 * be asked.
 */
export function consult(
  gate: Gate,
  question: Question | undefined,
  hearing?: Hearing,
): Turn<Hearing | undefined> {
  if (!question || hearing?.silence) return { result: hearing };
  if (isInstant(gate.judge)) return { result: hearNow(gate, gate.judge, question) };
  if (gate.obstacle && gate.fallback) return { result: unanswered(gate, question, gate.obstacle) };
  return hearing && hearing.rounds > EXTRA_ROUNDS
    ? { result: { ...hearing, silence: "contended" } }
    : { question };
}

/**
 * As `consult`, for a model. Its answers are kept outside the process, since one call serves
 * several writers.
 */
export function consultModel(
  sql: Sql,
  gate: Gate,
  plan: Plan,
  earlier?: Hearing,
): Turn<Hearing | undefined> {
  const subject = subjectOf(plan);
  if (!subject) return { result: undefined };
  const { hearing, needsCall } = recallHearing(sql, gate, subject);
  if (!needsCall) return { result: hearing };
  const detail = earlier?.silence ? earlier.detail : gate.obstacle;
  if (detail) return { result: { ...hearing, silence: "judge_unavailable", detail } };
  const isContended = earlier && earlier.rounds > EXTRA_ROUNDS;
  return isContended ? { result: { ...hearing, silence: "contended" } } : { question: subject };
}

export function recallHearing(
  sql: Sql,
  gate: Gate,
  subject: Subject,
): { hearing: Hearing; needsCall: boolean } {
  const { conflicts, calls, needsCall } = Calls.in(gate.store.root, (all) =>
    recall(sql, all, gate, subject),
  );
  const answers = calls.flatMap(({ answer }) => answer ?? []);
  const hearing: Hearing = {
    print: subject.print,
    version: currentVersion(sql),
    pairs: new Map(
      [...conflicts].map(([print, answer]) => [print, { ...answer, undecided: false }]),
    ),
    answers: answers[0] ? { model: answers[0].model } : {},
    rounds: 1,
    compared: answers.reduce((sum, { compared }) => sum + compared, 0),
  };
  return { hearing, needsCall };
}

async function hearModel(gate: Gate, subject: Subject): Promise<Hearing> {
  const { haveRead } = await import("./model/calls.ts");
  const detail = isModel(gate.judge) ? await haveRead(gate, gate.judge, [subject]) : undefined;
  const silence = detail === undefined ? undefined : "judge_unavailable";
  return {
    print: subject.print,
    version: 0,
    pairs: new Map(),
    answers: {},
    rounds: 1,
    silence,
    detail,
  };
}

type Change = Pick<Plan, "statement" | "print" | "target"> & { operation: Case["operation"] };

export function frame(
  sql: Sql,
  subject: Change,
  candidates: readonly Compared[],
  changed: string[] = [],
): Question {
  const matter: Case = {
    goal: liveEntry(sql, "goal")?.text ?? "",
    operation: subject.operation,
    statement: subject.statement,
    replaces: subject.operation === "update" ? subject.target?.text : undefined,
    candidates: candidates.map(({ print, ...candidate }) => candidate),
    changedSince: changed.map((id) =>
      describeChange(id, (wanted) => latestEntry(sql, wanted), 600),
    ),
  };
  return { matter, print: subject.print, version: currentVersion(sql), candidates };
}

function hearNow(gate: Gate, judge: InstantJudge, question: Question): Hearing {
  try {
    return answered(question, judge.weigh(question.matter));
  } catch (error) {
    return unanswered(gate, question, error);
  }
}

/** It never throws: a judge that fails is a fact to route on. */
export async function hear(gate: Gate, question: Question): Promise<Hearing> {
  const { judge, settings } = gate;
  if (isInstant(judge)) return hearNow(gate, judge, question);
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
      await Promise.race([late.promise, judge.weigh(question.matter, deadline.signal)]),
    );
  } catch (error) {
    return unanswered(gate, question, error);
  } finally {
    clearTimeout(timer);
  }
}

function answered(
  { print, version, candidates }: Question,
  { conflicts, ...answers }: Answers,
): Hearing {
  const inRange = (value: unknown, most = 1): boolean =>
    typeof value === "number" && value >= 0 && value <= most;
  const pairs: Hearing["pairs"] = new Map();
  for (const { id, print: theirs } of candidates) {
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
  return { print, version, pairs, answers, rounds: 1 };
}

function unanswered({ store }: Gate, { print, version }: Question, error: unknown): Hearing {
  const silence = error instanceof JudgeRefusal ? "judge_refused" : "judge_unavailable";
  const detail = oneLine(maskSecrets(messageOf(error), store.ownKeys()), 500);
  return { print, version, pairs: new Map(), answers: {}, rounds: 1, silence, detail };
}

/**
 * Adds a later round. About the same statement the first answers stand: asking again must not shop
 * for a verdict.
 */
function combine(first: Hearing | undefined, later: Hearing): Hearing {
  const rounds = (first?.rounds ?? 0) + 1;
  if (first?.print !== later.print) return { ...later, rounds };
  const request_ids = [...(first.answers.request_ids ?? []), ...(later.answers.request_ids ?? [])];
  const answers = { ...first.answers, ...(request_ids.length > 0 && { request_ids }) };
  return { ...later, rounds, answers, pairs: new Map([...later.pairs, ...first.pairs]) };
}

/**
 * Putting to the store's judge the live entries that it has not seen. They stay live, and a clash
 * opens a dispute.
 */

import { currentVersion, entriesAt, liveEntry, wordedAt } from "../document/queries.ts";
import { type Section, sectionOf } from "../document/sections.ts";
import { BUILT_IN } from "../judge/kinds.ts";
import type { Model } from "../judge/model.ts";
import type { Sql } from "../store/sql.ts";
import type { Transaction } from "../store/transaction.ts";
import { askJudge, type JudgeAnswers, questionAbout, storedModelAnswers } from "./ask-judge.ts";
import { asCompared, liveCandidates } from "./candidates.ts";
import { judgedClashes } from "./clashes.ts";
import { clearedLocally } from "./fold/proposals.ts";
import { unreviewedIds } from "./fold/unreviewed.ts";
import { type Gate, isModel } from "./gate.ts";
import { canContradict, noteOf, type Subject } from "./model/answers.ts";
import { openDispute } from "./rulings/escalate.ts";

export interface Reviewed {
  /** How many entries the judge has now seen, and how many it has yet to. */
  reviewed: number;
  unreviewed: number;
  /** The escalations opened, one for each clash. */
  opened: string[];
  problem?: string;
}

export interface ReviewOptions {
  /** Also those that the built-in rules cleared before the store had this judge. */
  earlier?: boolean;
  /** Every live entry, seen or not, and with the built-in rules too. */
  everything?: boolean;
  progress?: (message: string) => void;
}

const AT_ONCE = 4;

type Review = Pick<JudgeAnswers, "judgeFailure" | "detail"> & { opened: string[] };

export async function reviewEntries(
  gate: Gate,
  author: string,
  options: ReviewOptions = {},
): Promise<Reviewed> {
  const { judge, store } = gate;
  const unseen = store.read((sql) => {
    const more = options.everything
      ? entriesAt(sql, currentVersion(sql)).map(({ id }) => id)
      : options.earlier
        ? clearedLocally(sql)
        : [];
    const ids = new Set([...unreviewedIds(sql), ...more]);
    return [...ids].filter((id) => canContradict(sectionOf(id)) && liveEntry(sql, id));
  });
  const due = judge.name === BUILT_IN.name && !options.everything ? [] : unseen;
  const size = isModel(judge) ? (await import("./model/limits.ts")).BATCH : AT_ONCE;
  const reviews: Review[] = [];
  while (
    reviews.length < due.length &&
    !reviews.some(({ judgeFailure }) => judgeFailure === "judge_unavailable")
  ) {
    options.progress?.(`Asking ${judge.name} about entry ${reviews.length + 1} of ${due.length}`);
    const next = due.slice(reviews.length, reviews.length + size);
    if (isModel(judge)) reviews.push(...(await reviewTogether(gate, judge, author, next)));
    else reviews.push(...(await Promise.all(next.map((id) => reviewOne(gate, author, id)))));
  }
  const reviewed = reviews.filter(({ judgeFailure }) => !judgeFailure).length;
  return {
    reviewed,
    unreviewed: due.length - reviewed,
    opened: reviews.flatMap((one) => one.opened),
    problem: reviews.findLast(({ judgeFailure }) => judgeFailure)?.detail,
  };
}

async function reviewOne(gate: Gate, author: string, id: string): Promise<Review> {
  const question = gate.store.read((sql) => {
    const entry = liveEntry(sql, id);
    if (!entry) return undefined;
    const { id: _, fingerprint, ...statement } = asCompared(entry);
    return questionAbout(
      sql,
      { operation: "append", statement, fingerprint },
      liveCandidates(sql, gate, statement, [id]),
    );
  });
  if (!question) return { opened: [] };
  const judged = await askJudge(gate, question);
  if (judged.judgeFailure)
    return { opened: [], judgeFailure: judged.judgeFailure, detail: `${id}: ${judged.detail}` };
  return gate.store.write(author, (tx) => logReview(tx, gate, id, judged));
}

async function reviewTogether(
  gate: Gate,
  model: Model,
  author: string,
  ids: string[],
): Promise<Review[]> {
  const subjects = gate.store.read((sql) => ids.flatMap((id) => subjectOfEntry(sql, id) ?? []));
  const detail = await (await import("./model/calls.ts")).ensureModelRead(gate, model, subjects);
  if (detail) return ids.map(() => ({ opened: [], judgeFailure: "judge_unavailable", detail }));
  return gate.store.write(author, (tx) =>
    ids.map((id) => {
      const subject = subjects.find(({ note }) => note.id === id);
      return subject
        ? logReview(tx, gate, id, storedModelAnswers(tx.sql, gate, subject).judged)
        : { opened: [] };
    }),
  );
}

function subjectOfEntry(sql: Sql, id: string): Subject | undefined {
  const entry = liveEntry(sql, id);
  if (!entry) return undefined;
  const note = noteOf(id, sectionOf(id) as Section, entry);
  return {
    note,
    fingerprint: asCompared(entry).fingerprint,
    except: [id],
    since: wordedAt(sql, id),
  };
}

function logReview(tx: Transaction, gate: Gate, id: string, judged: JudgeAnswers): Review {
  const entry = liveEntry(tx.sql, id);
  if (!entry || asCompared(entry).fingerprint !== judged.fingerprint) return { opened: [] };
  const disputes = judgedClashes(tx.sql, gate, judged, [id]).map((clash) =>
    openDispute(tx, id, clash, "conflict"),
  );
  // A better judge that the store gets later must still see what only the rules have read.
  if (gate.judge.name !== BUILT_IN.name)
    tx.append({
      type: "entry_rechecked",
      entry: id,
      judge: gate.judge.name,
      model: judged.answers.model ?? null,
    });
  return {
    opened: disputes.flatMap(({ escalation, already_held }) => (already_held ? [] : escalation)),
  };
}

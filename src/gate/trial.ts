/**
 * Putting pairs of statements to a judge, apart from the document: for `calibrate` and
 * `doctor --live`.
 */
import { fingerprintOf } from "../document/entry.ts";
import type { Statement } from "../judge/judge.ts";
import type { Model } from "../judge/model.ts";
import type { Note } from "../judge/question.ts";
import { failure } from "../system/errors.ts";
import { askJudge } from "./ask-judge.ts";
import { type Gate, isModel } from "./gate.ts";
import { PROBABILITY } from "./model/answers.ts";
import { BATCH, deadlineFor, problemOf, readInTime } from "./model/limits.ts";

export interface Pair {
  entry: Statement;
  proposed: Statement;
}

export interface Tried {
  /** That the two conflict. None if the judge refused the text. */
  probability?: number;
  model?: string;
}

const AT_ONCE = 4;

/** An outage ends the run: figures from the pairs that happened to get through would mislead. */
export async function tryPairs(
  gate: Gate,
  goal: string,
  pairs: readonly Pair[],
  progress: (message: string) => void = () => {},
): Promise<Tried[]> {
  const { judge } = gate;
  const tried: Tried[] = [];
  while (tried.length < pairs.length) {
    progress(`Asking ${judge.name} about pair ${tried.length + 1} of ${pairs.length}`);
    const next = pairs.slice(tried.length, tried.length + (isModel(judge) ? BATCH / 2 : AT_ONCE));
    if (isModel(judge)) tried.push(...(await tryTogether(gate, judge, goal, next)));
    else tried.push(...(await Promise.all(next.map((pair) => tryOne(gate, goal, pair)))));
  }
  return tried;
}

function outage(problem = ""): Error {
  return failure(
    "judge_unavailable",
    problem,
    "Check the judge with: handoff-steward doctor --live",
  );
}

async function tryOne(gate: Gate, goal: string, { entry, proposed }: Pair): Promise<Tried> {
  const candidate = { ...entry, id: "D-1" };
  const judgeCase = {
    goal,
    operation: "append",
    statement: proposed,
    candidates: [candidate],
    changedSince: [],
  } as const;
  const question = {
    judgeCase,
    fingerprint: "proposed",
    version: 0,
    candidates: [{ ...candidate, fingerprint: "entry" }],
  };
  const { judgeFailure, detail, answers, pairs } = await askJudge(gate, question);
  if (judgeFailure === "judge_unavailable") throw outage(detail);
  return {
    probability: answers.not_compared?.length ? undefined : pairs.get("entry")?.probability,
    model: answers.model,
  };
}

/** One call reads all the pairs. Conflicts between the sides of different pairs are ignored. */
async function tryTogether(
  gate: Gate,
  model: Model,
  goal: string,
  pairs: readonly Pair[],
): Promise<Tried[]> {
  const [live, added] = [new Map<string, Note>(), new Map<string, Note>()];
  const idIn = (notes: Map<string, Note>, letter: string, statement: Statement): string => {
    const fingerprint = fingerprintOf(statement.section, statement);
    const note = notes.get(fingerprint) ?? { ...statement, id: `${letter}-${notes.size + 1}` };
    notes.set(fingerprint, note);
    return note.id;
  };
  const ids = pairs.map(({ entry, proposed }) => ({
    a: idIn(added, "P", proposed),
    b: idIn(live, "D", entry),
  }));
  const reading = {
    goal,
    live: [...live.values()].map((note, since) => ({ ...note, since })),
    added: [...added.values()],
  };
  const read = await readInTime(gate, model, reading, deadlineFor(gate, pairs.length)).catch(
    (error) => {
      throw outage(problemOf(gate, error));
    },
  );
  // A small context may have left some entries out, and their pairs would count as missed.
  if (read.compared < live.size) {
    const halves = [pairs.slice(0, pairs.length >> 1), pairs.slice(pairs.length >> 1)] as const;
    return [
      ...(await tryTogether(gate, model, goal, halves[0])),
      ...(await tryTogether(gate, model, goal, halves[1])),
    ];
  }
  return ids.map(({ a, b }) => {
    const found = read.findings.filter((finding) => finding.a === a && finding.b === b);
    const probabilities = found.map(({ sure }) => (sure ? PROBABILITY.sure : PROBABILITY.unsure));
    return { probability: Math.max(0, ...probabilities), model: read.model };
  });
}

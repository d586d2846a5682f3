import type { ConflictAnswer } from "../../judge.ts";
import type { Clause, ClauseItem } from "../reading.ts";
import type { ClauseSide } from "../subject.ts";

/** Looks for one kind of clash between a clause of the proposal and a clause of an entry. */
export type Rule = (ours: ClauseSide, theirs: ClauseSide) => Required<ConflictAnswer>[];

/** Looks for a clash that shows only when all the clauses of both notes are read together. */
export type NoteRule = (ours: Clause[], theirs: Clause[]) => Required<ConflictAnswer>[];

export function against(
  ours: ClauseItem,
  theirs: ClauseItem,
  probability: number,
): Required<ConflictAnswer> {
  return { probability, why: `${ours.text} against ${theirs.text}` };
}

export function pairsOf<Thing>(ours: readonly Thing[], theirs: readonly Thing[]): [Thing, Thing][] {
  return ours.flatMap((our) => theirs.map((their): [Thing, Thing] => [our, their]));
}

/** A few of a clause's own words, for a reason. */
export function quote(items: readonly ClauseItem[]): string {
  const words = [...new Set(items.map(({ text }) => text))].slice(0, 5);
  return `"${words.join(" ").replace(/(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])/g, "")}"`;
}

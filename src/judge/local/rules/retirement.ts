/** One note retires or replaces, by name, something that the other rests on. */
import type { ConflictAnswer } from "../../judge.ts";
import { type Farewell, farewellsOf, isProper } from "../farewells.ts";
import { type Clause, type ClauseItem, isSubstantial } from "../reading.ts";
import { isSame } from "../subject.ts";
import { anyOf } from "../vocabulary.ts";
import { type NoteRule, quote } from "./rule.ts";

const namesMeans = anyOf("use with via on in by is choose");
const namesCase = /^(?:for|in|on|from|during|if|unless|before|after|at|as)$/;
const PROBABILITY = 0.75;

export const retirement: NoteRule = (one, other) => retires(one, other).concat(retires(other, one));

function retires(note: readonly Clause[], other: readonly Clause[]): Required<ConflictAnswer>[] {
  return note.flatMap((clause) =>
    (clause.aside ? [] : farewellsOf(clause))
      .filter(({ former }) => restsOn(other, former))
      .filter((farewell) => reaches(farewell, clause, note, other))
      .map(({ former }) => ({
        probability: PROBABILITY,
        why: `${quote(former)} is given up in one and relied on in the other`,
      })),
  );
}

/** The words by which a name is known again. */
function coreOf(former: readonly ClauseItem[]): ClauseItem[] {
  return former.filter((item) => isSubstantial(item) || item.literal);
}

/** It has the name as a subject or a means, and nowhere gives it up or denies it. */
function restsOn(note: readonly Clause[], former: readonly ClauseItem[]): boolean {
  const core = coreOf(former);
  const isPart = (item: ClauseItem): boolean => core.some((part) => isSame(part, item));
  const agrees = note.some(
    (clause) =>
      clause.items.some((item) => isPart(item) && (item.denied || clause.negative)) ||
      farewellsOf(clause).some((farewell) => farewell.former.some(isPart)),
  );
  return core.length > 0 && !agrees && note.some((clause) => reliesOn(clause, core));
}

function reliesOn({ aside, items, units }: Clause, core: readonly ClauseItem[]): boolean {
  const words = coreOf(items);
  return words.some((first, at) => {
    if (aside || first.under === "if") return false;
    const run = words.slice(at, at + core.length);
    if (!core.every((part, step) => run[step] && isSame(part, run[step]))) return false;
    const place = units.indexOf(first.unit);
    return first === items[0] || units.slice(Math.max(0, place - 2), place).some(namesMeans);
  });
}

/** Whether it is given up for the job that the other note gives it. */
function reaches(
  { former, outright }: Farewell,
  clause: Clause,
  note: readonly Clause[],
  other: readonly Clause[],
): boolean {
  const theirs = other.flatMap(({ items }) => items);
  const isShared = (item: ClauseItem): boolean => theirs.some((their) => isSame(item, their));
  const isBeside = (item: ClauseItem): boolean => !former.some((part) => isSame(part, item));
  const rest = clause.items.filter((item) => isSubstantial(item) && isBeside(item));
  const cases = rest.filter(({ under }) => namesCase.test(under ?? ""));
  if (cases.length > 0 && cases.filter(isShared).length * 2 <= cases.length) return false;
  // A note that already has the successor is no vote against it.
  if (rest.some((item) => isProper(item) && !cases.includes(item) && isShared(item))) return false;
  const around = note.flatMap(({ items }) => items.filter(isSubstantial).filter(isBeside));
  return outright || around.some(isShared);
}

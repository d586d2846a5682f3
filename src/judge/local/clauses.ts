/** Cutting a note into clauses, and telling its claims from its reasons, doubts and questions. */
import type { Word } from "../../language/words.ts";
import { anyOf } from "./vocabulary.ts";

export interface Span<Unit extends Word> {
  units: Unit[];
  /** A reason, an aside, a guess or a question: it gives context, but claims nothing. */
  aside: boolean;
}

const endsSentence = anyOf(". ; ! ? 。 \n |");
const isPause = anyOf(", : — – _-_");
const opensAside = anyOf("because so");
const opensAsideAfterPause = anyOf("which as see like");
const isDoubt = anyOf("maybe yet consider what todo investigate propose suggest");
const opensPreamble = anyOf("if in on for at during after before under with from unless");
const isLink = anyOf("and or ,");
const opensClause = anyOf("the a we not no is do has will there if only all every");
const isBut = anyOf("but");

export function spansOf<Unit extends Word>(units: readonly Unit[]): Span<Unit>[] {
  const spans: Span<Unit>[] = [];
  const open = (aside: boolean): Span<Unit> =>
    spans[spans.push({ units: [], aside }) - 1] as Span<Unit>;
  let [span, sentence] = [open(false), 0];
  let interrupted: Span<Unit> | undefined;
  for (const [at, unit] of units.entries()) {
    if (unit.plain === "(" && !interrupted) [interrupted, span] = [span, open(true)];
    else if (unit.plain === ")" && interrupted) [span, interrupted] = [interrupted, undefined];
    else if (endsSentence(unit)) {
      if (unit.plain === "?") for (const asked of spans.slice(sentence)) asked.aside = true;
      [sentence, span, interrupted] = [spans.length, open(false), undefined];
    } else if (interrupted) span.units.push(unit);
    else if (opensAside(unit)) span = open(unit.text !== "所以" && unit.text !== "因此");
    else if (isBut(unit) || joinsClauses(span.units, units, at)) span = open(false);
    else if (isPause(unit) && !runsOn(span.units, units, at))
      span = open(opensAsideAfterPause(units[at + 1]));
    else {
      if (isDoubt(unit) && (unit.term !== "what" || unit.plain === "whether")) span.aside = true;
      span.units.push(unit);
    }
  }
  return spans.filter((found) => found.units.length > 0);
}

/** An "and" between two claims, as against one between two things. */
function joinsClauses(soFar: readonly Word[], units: readonly Word[], at: number): boolean {
  if (units[at]?.term !== "and" || soFar.length < 4) return false;
  const startsRival = units[at + 1]?.kind === "technology" && units[at - 1]?.kind !== "technology";
  return startsRival || opensClause(units[at + 1]);
}

/**
 * A pause after a heading ("Timeout: 30 s") or a preamble ("In staging, …"), or within a list, ends
 * no clause.
 */
function runsOn(soFar: readonly Word[], units: readonly Word[], at: number): boolean {
  if (units[at]?.plain === ":") return soFar.length <= 3;
  if (units[at]?.plain !== ",") return false;
  if (opensPreamble(soFar[0]) && !soFar.some(isPause)) return true;
  const [next, second, third] = units.slice(at + 1, at + 4);
  if (next?.term === "not" && second?.kind !== "function") return true;
  if (next?.term === "or" || next?.term === "unless" || next?.term === "instead of") return true;
  return (
    next?.kind !== "function" &&
    (isLink(second) || (second?.kind !== "function" && third?.term === "or"))
  );
}

/** What a clause gives up in so many words: "X is retired", "replace X", "Y instead of X". */
import { type Clause, type ClauseItem, isSubstantial, type Unit } from "./reading.ts";
import { anyOf } from "./vocabulary.ts";

export interface Farewell {
  /** The words that name what is given up. */
  former: ClauseItem[];
  /** It is given up everywhere, unless the clause says where. "Instead of" speaks of one job. */
  outright: boolean;
}

const isEnding = anyOf("remove drop deprecate forbid replace supersede decommission obsolete");
const isChore = anyOf("remove drop");
const isMove = anyOf("switch migrate");
const isUse = anyOf("use support require");
const isAuxiliary = anyOf("is has will always require");
const opensName = anyOf("the a all our use of support legacy current exist existing");
const isAlternative = anyOf("instead_of moved_off");
const isPreferring = anyOf("prefer choose");

const found = new WeakMap<Clause, Farewell[]>();

export function farewellsOf(clause: Clause): Farewell[] {
  const farewells = found.get(clause) ?? clause.units.flatMap((_, at) => farewellAt(clause, at));
  found.set(clause, farewells);
  return farewells;
}

function farewellAt({ units, items }: Clause, at: number): Farewell[] {
  const [before, unit, after] = [units[at - 1], units[at] as Unit, units[at + 1]];
  if (unit.literal) return [];
  const giveUp = (name: readonly Unit[], outright: boolean): Farewell[] => {
    const former = items.filter((item) => name.includes(item.unit) && item.under !== "if");
    // "Remove unused imports" is a chore, so what is removed must have a name of its own.
    const isDescribed = !isChore(unit) && former.filter(isSubstantial).length > 1;
    return isDescribed || former.some(isProper) ? [{ former, outright }] : [];
  };
  const earlier = units.slice(0, at);
  if (before?.term === "not" && unit.term === "use" && before.plain !== "no longer") {
    const name = nameAt(units, at + 1);
    const isBlanket = items.every((item) => name.includes(item.unit) || !isSubstantial(item));
    return isBlanket ? giveUp(name, true) : [];
  }
  // "Never remove X" and "X is not deprecated" keep X.
  if (earlier.slice(-4).some(({ term }) => term === "not" || term === "no")) return [];
  const stops = unit.plain === "no longer" || unit.term === "stop";
  const ends = isEnding(unit) || /^(?:retir|sunset)/.test(unit.plain);
  const isPassive = earlier.slice(-2).some(({ term }) => term === "is");
  if (isPassive && ((ends && !unit.plain.endsWith("ing")) || (stops && isUse(after))))
    return giveUp(subjectOf(earlier), true);
  if (stops && isUse(after)) return giveUp(nameAt(units, at + 2), true);
  // "The cleaner removes X" tells what a program does.
  const isHabit = isChore(unit) && unit.plain.endsWith("s");
  if (ends && !isHabit && before?.term !== "the") return giveUp(nameAt(units, at + 1), true);
  if (unit.term === "from" && isMove(before)) return giveUp(nameAt(units, at + 1), true);
  const leaves =
    isAlternative(unit) ||
    (unit.term === "from" && earlier.some(isMove)) ||
    (unit.term === "over" && earlier.some(isPreferring));
  return leaves ? giveUp(nameAt(units, at + 1), false) : [];
}

export function isProper({ kind, named, literal, text }: ClauseItem): boolean {
  if (kind === "technology" || literal !== undefined) return true;
  return (named && /^[A-Z][a-z]/.test(text)) || /[a-z][A-Z]/.test(text);
}

/** The noun phrase that starts here. */
function nameAt(units: readonly Unit[], at: number): Unit[] {
  const rest = units.slice(at);
  const start = rest.findIndex((unit) => !opensName(unit));
  const end = rest.findIndex((unit, place) => place >= start && isGrammar(unit));
  return start < 0 ? [] : rest.slice(start, end < 0 ? undefined : end);
}

/** The noun phrase that opens a clause, if only auxiliary verbs come after it. */
function subjectOf(units: readonly Unit[]): Unit[] {
  const verb = units.findIndex(isAuxiliary);
  const name = nameAt(units.slice(0, verb), 0);
  return name.at(-1) === units[verb - 1] && units.slice(verb).every(isAuxiliary) ? name : [];
}

function isGrammar({ kind, literal }: Unit): boolean {
  return !literal && (kind === "function" || kind === "mark");
}

/** What the rules see of a note: clauses of weighed items, each affirmed or denied. */
import { type Word, wordOf, wordsOf } from "../../language/words.ts";
import { spansOf } from "./clauses.ts";
import { type Quantity, withPlainDates } from "./dates.ts";
import { type Quoted, withLiterals } from "./literals.ts";
import { polarityOf } from "./polarity.ts";
import { quantityAt } from "./quantities.ts";
import { anyOf } from "./vocabulary.ts";

export interface Unit extends Quoted {
  quantity?: Quantity;
}

export interface ClauseItem extends Unit {
  /** The unit of its clause that it weighs. */
  unit: Unit;
  /** How much it says about what the clause is on, up to 1. */
  weight: number;
  denied: boolean;
  /** The preposition or "if" whose phrase it stands in. */
  under?: string;
  /** The units on either side, grammar included. */
  before?: Unit;
  after?: Unit;
}

export interface Clause {
  items: ClauseItem[];
  /** Every unit, grammar included. */
  units: readonly Unit[];
  aside: boolean;
  /** The clause as a whole says that something is not so. */
  negative: boolean;
  /** Its own items and those of the clauses around it, which often name its subject. */
  context: ClauseItem[];
  /**
   * The first words of those clauses, which set the scene for the rest: "Staging deploys itself,
   * with no approval".
   */
  opening: ClauseItem[];
  /** Its terms, roles and dimensions: a quick test of whether a clause is worth comparing. */
  topics: Set<string>;
}

/**
 * The judge runs under the store's lock and compares clause with clause, so it reads no further
 * into a note.
 */
const CHARACTERS_READ = 4000;
const CLAUSES_READ = 100;
const LONGEST_CLAUSE = 40;
const CLAUSES_OF_CONTEXT = 3;

const WEIGHTS: Record<Word["kind"], number> = {
  content: 1,
  technology: 1,
  number: 1,
  dense: 0.8,
  path: 1,
  light: 0.2,
  function: 0,
  mark: 0,
};
const SLIGHT = 0.4;
const pointsTo = anyOf("in at under from is check");
const BOUNDS: Record<string, string> = { "no more than": "limit", "at least": "minimum" };
const governs = anyOf(
  "for in on at to from with via over as during by of if before after than under unless per",
);
const endsPhrase = anyOf("is has do will can not require ,");

export function read(text: string): Clause[] {
  const start = withPlainDates(text.slice(0, CHARACTERS_READ));
  const spans = spansOf(unitsOf(withLiterals(wordsOf(start), start)));
  const clauses = spans
    .slice(0, CLAUSES_READ)
    .map(({ units, aside }) =>
      clauseOf(withoutOpenCondition(units.slice(0, LONGEST_CLAUSE)), aside),
    );
  for (const [at, clause] of clauses.entries()) {
    const around = clauses.slice(Math.max(0, at - CLAUSES_OF_CONTEXT), at + CLAUSES_OF_CONTEXT + 1);
    clause.context = around.flatMap(({ items }) => items);
    clause.opening = clause.context.slice(0, 2);
  }
  return clauses;
}

function unitsOf(words: readonly Quoted[]): Unit[] {
  const units: Unit[] = [];
  for (let at = 0; at < words.length; ) {
    const word = words[at] as Quoted;
    const [quantity, length = 1] = quantityAt(words, at) ?? [];
    const bound =
      word.kind === "function" && Object.hasOwn(BOUNDS, word.term) ? BOUNDS[word.term] : undefined;
    if (quantity) {
      const text = words
        .slice(at, at + length)
        .map((part) => part.text)
        .join(" ")
        .replace(/ ([%,])/, "$1");
      const term = `${quantity.dimension} ${quantity.parts}`;
      const number = wordOf({ kind: "number", term, forms: [], roles: undefined }, text, text);
      units.push({ ...number, quantity, literal: word.literal });
    } else units.push(bound ? { ...word, kind: "content", term: bound, forms: [bound] } : word);
    at += length;
  }
  return units;
}

/** With no comma to end it, an opening "when" would take the whole clause for its condition. */
function withoutOpenCondition(units: Unit[]): Unit[] {
  return units[0]?.term === "if" && !units.some(({ plain }) => plain === ",")
    ? units.slice(1)
    : units;
}

function clauseOf(units: readonly Unit[], aside: boolean): Clause {
  const { negative, denied, negators } = polarityOf(units);
  const items: ClauseItem[] = [];
  let under: string | undefined;
  for (const [at, unit] of units.entries()) {
    if (unit.plain === "," || (under !== "if" && endsPhrase(unit))) under = undefined;
    else if (under !== "if" && governs(unit) && !(under && unit.term === "of")) under = unit.term;
    const weight = isSlight(unit, units[at - 1]) ? SLIGHT : WEIGHTS[unit.kind];
    if (weight === 0 || negators.has(unit)) continue;
    const { kind, term, forms, roles, text, plain, named, quantity, literal } = unit;
    const [before, after] = [units[at - 1], units[at + 1]];
    items.push({
      kind,
      term,
      forms,
      roles,
      text,
      plain,
      named,
      quantity,
      literal,
      unit,
      weight,
      denied: denied.has(unit),
      under,
      before,
      after,
    });
  }
  const topics = items
    .filter(isSubstantial)
    .flatMap(({ term, roles = [], quantity }) => [quantity?.dimension ?? term, ...roles]);
  return { items, units, aside, negative, context: items, opening: [], topics: new Set(topics) };
}

/** Half of an unknown Chinese word, or a path that only says where to look. */
function isSlight({ kind, text }: Unit, before: Unit | undefined): boolean {
  return (kind === "dense" && text.length === 1) || (kind === "path" && pointsTo(before));
}

export function isSubstantial({ weight }: ClauseItem): boolean {
  return weight > 0.5;
}

/** Two different things are given the same job. */
import { senseOf } from "../../../language/thesaurus.ts";
import { type ClauseItem, isSubstantial } from "../reading.ts";
import { type ClauseSide, isSame, leads, likeness, weightOf } from "../subject.ts";
import { anyOf, type Vocabulary } from "../vocabulary.ts";
import { against, pairsOf, type Rule } from "./rule.ts";

const isAdding = anyOf(
  "also support fallback accept compatible both either than benchmark compare",
);
const isRemoving = anyOf("remove");
const isMerging = anyOf("merge combine");
const isSole = anyOf("only default");
const descriptions = new Map<string, Vocabulary>();

function describes(role: string): Vocabulary {
  const description =
    descriptions.get(role) ??
    anyOf(role.replace(/\S+/g, (word) => senseOf([word])?.head.replaceAll(" ", "_") ?? word));
  descriptions.set(role, description);
  return description;
}

/** What a clause settles on, as against what it rejects, lists or only mentions. */
function chosen({ own, clause }: ClauseSide): ClauseItem[] {
  if (
    clause.units.some((unit) => isAdding(unit) && !isModifier(unit, clause.items)) &&
    !clause.units.some(isSole)
  )
    return [];
  return own.filter(
    (item) =>
      !item.denied && item.under !== "if" && item.under !== "for" && !isTidied(item, clause),
  );
}

/** To remove a thing, or to merge two of its instances, is not to choose it over another. */
function isTidied(item: ClauseItem, { items }: ClauseSide["clause"]): boolean {
  const earlier = items.slice(0, items.indexOf(item));
  if (!item.under && earlier.slice(-2).some(isRemoving)) return true;
  return earlier.some(isMerging) && items.filter((other) => isSame(item, other)).length > 1;
}

/** The "support" of "support bot". */
function isModifier(
  { term, plain }: Pick<ClauseItem, "term" | "plain">,
  items: readonly ClauseItem[],
): boolean {
  return (
    plain === "support" &&
    items.some(
      (item) => item.term === term && item.after?.kind === "content" && item.before?.term !== "we",
    )
  );
}

export const rivalTechnology: Rule = (ours, theirs) =>
  pairsOf(
    chosen(ours).filter(({ roles }) => roles),
    chosen(theirs).filter(({ roles }) => roles),
  ).flatMap(([our, their]) => {
    const roles = our.roles?.filter((role) => their.roles?.includes(role)) ?? [];
    if (
      roles.length === 0 ||
      (isSubject(our, ours) && isSubject(their, theirs) && !hasSamePredicate(ours, theirs))
    )
      return [];
    if (haveOwnSubjects(ours, theirs, roles)) return [];
    return roles
      .filter((role) => !hasOtherJob(our, ours, role) && !hasOtherJob(their, theirs, role))
      .map((role) => against(our, their, 0.95 * likenessInRole(role, [our, their], ours, theirs)));
  });

/** Redis can be a database, but in "cached in Redis" it is not one. */
function hasOtherJob({ roles = [] }: ClauseItem, { own }: ClauseSide, role: string): boolean {
  const namesRole = (item: ClauseItem): boolean =>
    roles.some((other) => item.forms.includes(other.split(" ", 1)[0] as string));
  return own.some((item) => namesRole(item) && !describes(role)(item));
}

/** "Photos are…" and "Icons are…", even where one of them is a word of the role. */
function haveOwnSubjects(ours: ClauseSide, theirs: ClauseSide, roles: readonly string[]): boolean {
  const subjects = [ours, theirs].map(({ own, clause }) =>
    own.find(
      (item) =>
        item.after?.term === "is" &&
        (item.kind === "light"
          ? item.after.plain === "are"
          : item.kind === "content" && leads(item, clause)),
    ),
  );
  return subjects.every(Boolean) && !roles.some((role) => subjects.every(describes(role)));
}

/** Words that describe the role ("store", "database") are the same thing said in two ways. */
function likenessInRole(
  role: string,
  rivals: ClauseItem[],
  ours: ClauseSide,
  theirs: ClauseSide,
): number {
  const ofRole = [ours, theirs].map(({ own }) => own.filter(describes(role)));
  const except = [...rivals, ...ofRole.flat()];
  const rest = [ours, theirs].map(({ own }) =>
    weightOf(own.filter((item) => !except.includes(item) && isSubstantial(item))),
  );
  const sharesSubject = ours.shared.some(isSubstantial) || theirs.shared.some(isSubstantial);
  const bothNameRole = [ours, theirs].every(({ clause }) => clause.items.some(describes(role)));
  const isGeneral =
    Math.max(...rest) === 0 || (bothNameRole && Math.min(...rest) === 0 && Math.max(...rest) <= 1);
  return likeness(ours, theirs, { except, credit: isGeneral ? 1.2 : sharesSubject ? 0.5 : 0 });
}

/** In "JSON files are validated" the technology says which files are meant. */
function isSubject(item: ClauseItem, { clause }: ClauseSide): boolean {
  return clause.items[0] === item && item.after?.kind !== "function" && clause.items.length > 2;
}

function hasSamePredicate(ours: ClauseSide, theirs: ClauseSide): boolean {
  return [ours, theirs].every(
    ({ clause }) =>
      clause.items[1]?.kind === "light" ||
      (/s$/.test(clause.items[1]?.plain ?? "") && !clause.units.some(({ term }) => term === "is")),
  );
}

/**
 * Clauses that differ in one word alone, where that is a name or is said to be the only or the
 * default one.
 */
export const otherAnswer: Rule = (ours, theirs) => {
  const [[our, ...moreOurs], [their, ...moreTheirs]] = [ours, theirs].map((side) =>
    side.own.filter((item) => item.weight > 0.3),
  ) as [ClauseItem[], ClauseItem[]];
  if (!our || !their || moreOurs.length + moreTheirs.length > 0 || our.quantity || their.quantity)
    return [];
  if (!chosen(ours).includes(our) || !chosen(theirs).includes(their) || (our.roles && their.roles))
    return [];
  const isAnswer = (item: ClauseItem, { clause }: ClauseSide): boolean =>
    clause.items.findLast(({ weight }) => weight > 0.3) === item || item.before?.term === "use";
  if (
    !isAnswer(our, ours) ||
    !isAnswer(their, theirs) ||
    !ours.clause.items.some(
      (item) => isSubstantial(item) && theirs.clause.items.some((other) => isSame(item, other)),
    )
  )
    return [];
  const areNames =
    [our, their].every(({ named, roles }) => named || roles) &&
    our.before?.term === their.before?.term &&
    our.before?.kind !== "content";
  const isExclusive =
    [ours, theirs].some(({ clause }) => clause.units.some(isSole)) && our.under === their.under;
  return areNames || isExclusive
    ? [against(our, their, 0.8 * likeness(ours, theirs, { except: [our, their] }))]
    : [];
};

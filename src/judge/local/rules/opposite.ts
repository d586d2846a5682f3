/** One thing is said to be one way and its opposite, or two are put in opposite orders. */
import opposites from "../lexicons/opposites.json" with { type: "json" };
import wordnet from "../lexicons/wordnet.json" with { type: "json" };
import { type Clause, type ClauseItem, isSubstantial } from "../reading.ts";
import { type ClauseSide, isSame, likeness } from "../subject.ts";
import { anyOf } from "../vocabulary.ts";
import { against, pairsOf, quote, type Rule } from "./rule.ts";

type Kind = "verbs" | "qualities";

/** A line holds axes such as "accept,allow:reject". */
const LINES = (["verbs", "qualities"] as const).flatMap((kind) =>
  opposites[kind].map((line) => ({ kind, line })),
);

/** Opposites in a dictionary, but two steps in a project: what is started is also finished. */
const isStep = anyOf(
  "start finish end stop open close read write send receive upload download import export " +
    "encode decode encrypt decrypt " +
    "lock unlock install uninstall connect disconnect add create delete remove first last new " +
    "legacy go come give take load unload",
);

const isManner = anyOf("order mode way form format");

export const opposite: Rule = (ours, theirs) => {
  if (ours.clause.negative !== theirs.clause.negative || ours.clause.negative) return [];
  const candidates = ({ clause }: ClauseSide, other: ClauseSide): ClauseItem[] =>
    clause.items.filter((item) => !item.denied && item.under !== "if" && !isStated(item, other));
  const lone = [ours, theirs].every(({ own }) => own.filter(isSubstantial).length <= 1);
  const found = pairsOf(candidates(ours, theirs), candidates(theirs, ours)).flatMap(
    ([our, their]) => {
      const kind =
        listedAs(our, their) ??
        (isPrefixed(our, their) || isPrefixed(their, our) || (lone && inWordNet(our, their))
          ? "qualities"
          : undefined);
      return kind
        ? [
            {
              our,
              their,
              picksCase:
                kind === "qualities" &&
                (picksCase(our, ours.clause) || picksCase(their, theirs.clause)),
            },
          ]
        : [];
    },
  );
  // "Small files are kept" and "Large files are dropped" agree, as do "A is faster than B" and "B
  // is slower than A".
  if (found.some(({ picksCase }) => picksCase) || areSwapped(ours.clause, theirs.clause)) return [];
  return found.map(({ our, their }) =>
    against(
      our,
      their,
      0.95 *
        likeness(ours, theirs, {
          except: [our, their],
          credit: ours.shared.some(isSubstantial) ? 0.5 : 0,
        }),
    ),
  );
};

/** A note that speaks of both "public" and "private" things takes no side against either. */
function isStated(item: ClauseItem, { clause }: ClauseSide): boolean {
  return clause.context.some(
    (their) => isSame(item, their) && (!their.denied || clause.items.includes(their)),
  );
}

const mentions = new WeakMap<ClauseItem, typeof LINES>();

function linesMentioning(item: ClauseItem): typeof LINES {
  const lines =
    mentions.get(item) ??
    LINES.filter(({ line }) => item.forms.some((form) => line.includes(form)));
  mentions.set(item, lines);
  return lines;
}

function listedAs(our: ClauseItem, their: ClauseItem): Kind | undefined {
  for (const { kind, line } of linesMentioning(our).filter((one) =>
    linesMentioning(their).includes(one),
  )) {
    for (const axis of line.split("; ")) {
      const poles = axis.split(":").map((pole) => pole.split(","));
      const [ours, theirs] = [our, their].map(({ forms }) =>
        poles.findIndex((pole) => forms.some((form) => pole.includes(form))),
      );
      if ((ours === 0 && theirs === 1) || (ours === 1 && theirs === 0)) return kind;
    }
  }
  return undefined;
}

const NEGATING_PREFIX =
  /^(?:un|non|in(?=[acdersv].*(?:ble|ive|ent|id|ure|ct|ate)$)|im(?=mut|pos)|ir(?=re))(.{4,})/;

/** "unsigned" and "signed". */
function isPrefixed(negated: ClauseItem, plain: ClauseItem): boolean {
  if (negated.term === `non${plain.term}`) return true;
  const root = NEGATING_PREFIX.exec(negated.plain)?.[1];
  return (
    root !== undefined &&
    !(isStep(plain) && isStep(negated)) &&
    (root === plain.plain ||
      plain.forms.some(
        (form) => form.length > 3 && root.replace(/e?d$/, "") === form.replace(/e$/, ""),
      ))
  );
}

function inWordNet(our: ClauseItem, their: ClauseItem): boolean {
  if (our.kind !== "content" || their.kind !== "content" || isStep(our) || isStep(their))
    return false;
  return our.forms.some((one) =>
    their.forms.some((other) => wordnet.antonyms.includes(` ${[one, other].sort().join(":")} `)),
  );
}

/**
 * A quality that stands before the subject, or after "for", says which things are meant and not how
 * they are.
 */
function picksCase(item: ClauseItem, { items }: Clause): boolean {
  const qualifies =
    item.after !== undefined &&
    item.after.kind !== "function" &&
    item.after.kind !== "mark" &&
    !isManner(item.after);
  return (
    item.under === "for" ||
    (qualifies &&
      (items[0] === item || /^(?:in|on|during|of)$/.test(item.under ?? "")) &&
      !/ly$/.test(item.plain))
  );
}

const PIVOTS = ["than", "before", "after"];

function pivotOf({ items }: Clause): string | undefined {
  return items.find(({ under }) => PIVOTS.includes(under ?? ""))?.under;
}

/** Whether what follows "than", "before" or "after" in each clause comes before it in the other. */
function areSwapped(one: Clause, other: Clause): boolean {
  const [ours, theirs] = [one, other].map((clause) =>
    clause.items.filter((item) => isSubstantial(item) && PIVOTS.includes(item.under ?? "")),
  ) as [ClauseItem[], ClauseItem[]];
  const crosses = (objects: ClauseItem[], clause: Clause, theirObjects: ClauseItem[]): boolean =>
    objects.some(
      (object) =>
        !theirObjects.some((their) => isSame(object, their)) &&
        clause.items.some((their) => isSame(object, their)),
    );
  return crosses(ours, other, theirs) && crosses(theirs, one, ours);
}

export const reversedOrder: Rule = (ours, theirs) => {
  const [our, their] = [pivotOf(ours.clause), pivotOf(theirs.clause)];
  if (
    !our ||
    !their ||
    (our === "than") !== (their === "than") ||
    ours.clause.negative ||
    theirs.clause.negative
  )
    return [];
  if ([ours, theirs].every(({ own }) => own.some(isSubstantial))) return [];
  if ((our === their) !== areSwapped(ours.clause, theirs.clause)) return [];
  const object = ({ clause }: ClauseSide): string =>
    quote(clause.items.filter(({ under }) => PIVOTS.includes(under ?? "")));
  return [
    {
      probability: 0.85 * likeness(ours, theirs),
      why: `${our} ${object(ours)} against ${their} ${object(theirs)}`,
    },
  ];
};

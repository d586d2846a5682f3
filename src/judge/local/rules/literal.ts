/** The same words give another path, name or format: "Logs go in `var/log`", "…in `tmp/log`". */
import { partsOf } from "../../../language/tokens.ts";
import { type Clause, type ClauseItem, isSubstantial } from "../reading.ts";
import { isSame, likeness, sideOf } from "../subject.ts";
import { anyOf } from "../vocabulary.ts";
import type { NoteRule } from "./rule.ts";

/** A note around the first literal that the other note lacks. */
interface Frame {
  slot: ClauseItem;
  literal: string;
  /** Its prose before the literal, and all of its prose as one clause. */
  lead: ClauseItem[];
  prose: Clause;
}

/** After these a literal is the answer. After "run" or "edit" it is one of many. */
const givesAnswer = anyOf("use in to at under is as via with : name call");
const LISTING = "also see check add include support allow accept example like compatible work";
const isOneOfMany = anyOf(LISTING);
const narrowsCase = /^(?:for|if|unless|during|before|after)$/;
/** So many words are not the same by chance: one note is the other, revised. */
const REVISION = 8;

export const otherLiteral: NoteRule = (ourNote, theirNote) => {
  const [ours, theirs] = [frameOf(ourNote, theirNote), frameOf(theirNote, ourNote)];
  if (!ours || !theirs || !haveSameLead(ours, theirs)) return [];
  const sides = [sideOf(ours.prose, theirs.prose), sideOf(theirs.prose, ours.prose)] as const;
  const own = sides.flatMap((side) => side.own).filter(isSubstantial);
  const shared = sides[0].shared.filter(isSubstantial).length;
  const isRevised = own.length === 0 && shared >= REVISION;
  const areAlike = areVariants(ours, theirs);
  if (!isRevised && !(isAnswer(ours, areAlike) && isAnswer(theirs, areAlike))) return [];
  // "Use `a` to sign" and "Use `b` to verify" name their subjects after the literal.
  const isNamedLater = ours.lead.filter(isSubstantial).length < 2;
  if (isNamedLater && (own.length > 0 || !areAlike)) return [];
  if (own.some(narrows) && !sides.every((side) => side.shared.some(narrows))) return [];
  const why = `${ours.literal} against ${theirs.literal}`;
  return [{ probability: 0.9 * likeness(...sides), why }];
};

function frameOf(note: readonly Clause[], other: readonly Clause[]): Frame | undefined {
  const known = other.flatMap(({ items }) => items.flatMap(({ literal }) => literal ?? []));
  const items = note.flatMap((clause) => clause.items);
  const slot = items.find(({ literal }) => literal && !known.includes(literal));
  const clause = slot && note.find((one) => one.items.includes(slot));
  if (!slot?.literal || !clause || clause.aside || clause.negative || slot.denied) return undefined;
  const isProse = ({ literal }: ClauseItem): boolean => !literal || known.includes(literal);
  const prose = items.filter(isProse);
  return {
    slot,
    literal: slot.literal,
    lead: items.slice(0, items.indexOf(slot)),
    prose: { ...clause, items: prose, context: prose, opening: [] },
  };
}

function haveSameLead(ours: Frame, theirs: Frame): boolean {
  const within = (one: Frame, other: Frame): boolean =>
    one.lead.every((item) => other.lead.some((their) => isSame(item, their)));
  return ours.lead.length > 0 && within(ours, theirs) && within(theirs, ours);
}

/** Two spellings of one name are also rivals after a colon, or after the noun that they name. */
function isAnswer({ slot, prose: { units } }: Frame, isVariant: boolean): boolean {
  const start = units.findIndex(({ literal }) => literal === slot.literal);
  if (slot.under === "if" || units.slice(0, start).some(isOneOfMany)) return false;
  const namesNoun = start > 1 && units[start - 1]?.kind === "content";
  if (isVariant && (start === 0 || namesNoun)) return true;
  return units.slice(Math.max(0, start - 2), start).some(givesAnswer);
}

function narrows(item: ClauseItem): boolean {
  return isSubstantial(item) && narrowsCase.test(item.under ?? "");
}

function areVariants(ours: Frame, theirs: Frame): boolean {
  const parts = partsOf(theirs.literal);
  return partsOf(ours.literal).some((part) => part.length > 2 && parts.includes(part));
}

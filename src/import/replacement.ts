/** Reads a clause that says one record replaces another: in which direction, and whether wholly. */
import { REPLACED, stateOf } from "./status-words.ts";

export interface Replacement {
  /** What the record that says so is to the others. */
  side: "newer" | "older";
  partial: boolean;
  /** The words that name the others. */
  others: string;
}

const AMENDED = "amended|modified|updated|revised|refined|narrowed|overridden|changed";
const AMENDS = "amends|modifies|updates|revises|refines|narrows|overrides";
const REPLACES =
  "super[sc]edes?|replaces|obsoletes|reverses|ersetzt|remplace|reemplaza|sustituye|substitui|" +
  "sostituisce|заменяет";
const BY = "by|with|durch|von|par|por|pel[oa]|da|door";
const PASSIVE = new RegExp(
  `(?:(${AMENDED})|${REPLACED})(?:[ ,(]+(?:in part|part\\w+|teilweise|parcialmente)[,)]?)?` +
    `[ _-](?:${BY})(?![a-z])[*_:\\s]*(.*)|被(.{1,40}?)(?:取代|替代)`,
  "iu",
);
const ACTIVE = new RegExp(`(?<!\\p{L})(?:(${AMENDS})|${REPLACES})(?!\\p{L})[*_:\\s]*(.*)`, "iu");
const SAYS_REPLACED = new RegExp(`${REPLACED}|取代|替代|置換|置き換え|대체`, "i");

/** A field or heading that holds such a link, as in `partially_superseded_by`. */
export const LINK_LABEL = new RegExp(
  `^(?:(?:partly|partially) )?(?:${REPLACES}|${AMENDS}|${REPLACED}|(?:${AMENDED})(?= by))` +
    `(?: in part| partially)?(?: (?:${BY}))?$`,
  "i",
);

const PARTLY = new RegExp(
  "\\b(?:partly|partial(?:ly)?|parts?|portions?|sections?|clauses?|aspects?|only|mostly|largely|" +
    "except|teilweise|partiellement|en partie|parcialmente|e[nm] parte|parzialmente)\\b|" +
    "\\d['’]s\\b|§|部分|一部|일부|부분|частично",
  "i",
);
const REST_HOLDS = new RegExp(
  "\\b(?:(?:remains?|stays?|still) (?:in (?:force|effect)|valid|accepted|appl|stand|hold)|" +
    "(?:the rest|the remainder|everything else)\\b|only (?:the|for|its|in|where)\\b|in part\\b)",
  "i",
);
/** Where another record is named, once each link is an @. */
const NAME = /@|(?:\b(?:adr|dec|dr|d)[ _#‑-]{0,2}|#)?\d+(?:-[a-z][\w.-]*)?/i;
const FILLER = new RegExp(
  "\\b(?:the|an?|adrs?|decisions?|records?|earlier|previous|older|old|original|our|in|of|all|" +
    "both|and|fully|entirely|completely|full|following|no|docs?|el|la|le|l|o|den|die)\\b",
  "gi",
);
const ABOUT_THE_WHOLE =
  /\b(?:on|and|but|then|later|now|since|it|this|the|adr|decision|record|is|was|has|been|fully)\b/gi;
const SCOPE = new RegExp(
  "^[\\s,(*_]*(?:for|regarding|concerning|where|when|insofar|as (?:to|far|regards)|" +
    "with (?:respect|regard)|(?:on|in)(?! (?:full|favou?r|its entirety|\\S*\\d|\\w+\\.? \\d)))\\b",
  "i",
);

export function restHolds(text: string): boolean {
  return REST_HOLDS.test(text);
}

const withoutLinks = (text: string): string => text.replace(/\[.*?\](?:\(.*?\)|(?=\s|$))/g, "@");

/** "Supersedes the retry limit of ADR-1" and "ADR-1 for uploads" leave the rest in force. */
function namesAScope(others: string, side: Replacement["side"]): boolean {
  const words = withoutLinks(others);
  const name = NAME.exec(words);
  if (!name) return false;
  const before = words.slice(0, name.index).replace(FILLER, "");
  if (side === "newer" && /\p{L}{2}/u.test(before)) return true;
  return SCOPE.test(words.slice(name.index + name[0].length));
}

/** "Accepted (the retry limit is superseded by D-9)" does so too. */
function namesAnAspect(before: string): boolean {
  const state = stateOf(before);
  if (state !== "accepted" && !/\b(?:is|are|was|were|been)\s*$/i.test(before)) return false;
  const words = (state ? before.replace(/\p{L}+/u, "") : before).replace(ABOUT_THE_WHOLE, "");
  return /\p{L}/u.test(words);
}

export function replacementIn(clause: string): Replacement | undefined {
  const [passive, active] = [PASSIVE.exec(clause), ACTIVE.exec(clause)];
  // What follows a dash, or a colon after a record's number, is that record's title.
  const own = withoutLinks(clause).split(/\s[—–]\s|(?<=\d):\s/)[0] ?? "";
  const saysPartly = PARTLY.test(own) || restHolds(withoutLinks(clause));
  const isBareStatus = /^\W*(?:teilweise )?ersetzt\W*$/i.test(clause);
  if (active && !isBareStatus && (!passive || active.index < passive.index)) {
    const others =
      active[2]?.split(/(?<![\w-])(?:see|amend|extend|relate|refine|build|keep|none)/i)[0] ?? "";
    const partial = saysPartly || active[1] !== undefined || namesAScope(others, "newer");
    return { side: "newer", partial, others };
  }
  if (!passive) {
    const isPartial = saysPartly && SAYS_REPLACED.test(clause);
    return isPartial ? { side: "older", partial: true, others: clause } : undefined;
  }
  const others = passive[2] ?? passive[3] ?? "";
  const partial =
    saysPartly ||
    passive[1] !== undefined ||
    namesAnAspect(clause.slice(0, passive.index)) ||
    namesAScope(others, "older");
  return { side: "older", partial, others };
}

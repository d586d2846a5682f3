/**
 * Picks the words that state a decision. A brief shows them and the judge weighs them, so they are
 * few, and the rest is the entry's basis.
 */
import { labelOf } from "./blocks.ts";
import { LINK_LABEL } from "./replacement.ts";
import { STATUS } from "./status-words.ts";

export interface Divided {
  decided: string;
  basis: string;
}

const LONGEST_STATEMENT = 500;
/** A list is the decision as a whole, so it gets more room. */
const LONGEST_LIST = 900;

const METADATA = new RegExp(
  "^(?:(?:decision )?date|created|(?:last )?updated|deciders?|decision[- ]makers?|" +
    "(?:decided|approved) (?:by|on)|owners?|authors?|reviewers?|consulted|informed|tags|" +
    "technical story|ticket|datum|fecha|autor(?:es|en)?|auteurs?|дата|автор|" +
    "日期|日付|作者|决策者|決定者|날짜|작성자)$",
  "i",
);
const DECORATION = /^(?:<!--[\s\S]*-->|!\[[^\]]*\]\([^)]*\)|[*_]*\d{4}-\d\d-\d\d[*_]*)$/;
const DEFINITION = new RegExp(
  "^(?:the key ?words\\b|(?:in this|for the purposes of this) (?:adr|document|record),.*\\bmeans|" +
    '[-* ]*[*_"“`]+[^*_"”`\\n]{1,40}[*_"”`]+ (?:means|refers to|is defined as)\\b)',
  "i",
);
const TERM = /^\*\*[^*\n]{1,40}(?:\*\*:|:\*\*) \p{Ll}[^\n]*$/u;
const SURVEY = new RegExp(
  "^(?:we (?:have )?(?:discussed|considered|evaluated|compared|looked at)|there (?:are|were))" +
    "\\b[^.]{0,60}\\b(?:options|alternatives|approaches)\\b",
  "i",
);
const DECIDES = new RegExp(
  "\\b(?:we(?:['’]ll| will| shall| are going to|" +
    "(?: have|['’]ve)? (?:decided(?! against)|chosen?|agreed))|" +
    "chosen option|(?:it was|has been) decided|the (?:decision|solution|fix) is)\\b|^\\W*decision:",
  "i",
);
const LEADS_ON = /(?:[:：,]|\bbecause|\b(?:the following|as follows)\b[^.\n]{0,40}\.?)[*_\s]*$/i;
const ITEM = /^\s*(?:[-*+] |\||(?:\d+|[a-z])[.)] )/;
const FENCE = /^ *(?:```|~~~)/;

export function isMetadata(label: string): boolean {
  return METADATA.test(label);
}

function isFormLine(line: string): boolean {
  const { label = "", rest = "" } = labelOf(line.replace(/^(?:[-*>]|#+) +|^\| */, "")) ?? {};
  const isField = isMetadata(label) || LINK_LABEL.test(label) || STATUS.test(label);
  return isField && !/^state$/i.test(label) && rest.length < 200;
}

/** A fenced block is one paragraph, whatever blank lines it has. */
function paragraphsOf(text: string): string[] {
  const paragraphs: string[][] = [[]];
  let isFenced = false;
  for (const line of text.split("\n")) {
    if (FENCE.test(line)) isFenced = !isFenced;
    if (line.trim() || isFenced) paragraphs.at(-1)?.push(line);
    else paragraphs.push([]);
  }
  return paragraphs.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
}

const joined = (texts: readonly string[]): string => texts.filter(Boolean).join("\n\n").trim();

/** A paragraph less its lines of metadata, or nothing if it only decorates or defines. */
function withoutAsides(paragraph: string): Divided {
  if (DECORATION.test(paragraph) || DEFINITION.test(paragraph))
    return { decided: "", basis: paragraph };
  const isCode = /^ *(?:```|~~~)|^ {4}/m.test(paragraph);
  const { form = [], own = [] } = Object.groupBy(paragraph.split("\n"), (line) =>
    !isCode && isFormLine(line) ? "form" : "own",
  );
  return { decided: own.join("\n"), basis: form.join("\n") };
}

/** Where the statement that opens at `start` ends: a lead-in is nothing without what follows. */
function endOf(paragraphs: readonly string[], start: number): number {
  let end = start + 1;
  for (; end < paragraphs.length; end++) {
    const [last = "", next = ""] = paragraphs.slice(end - 1);
    const isHeading = /^(?:#+ .*|\*\*[^*.]*\*\*|Decision: .*)$/.test(last);
    const goesOn = ITEM.test(next) || /^\s/.test(next);
    if (!LEADS_ON.test(last.slice(-80)) && !isHeading && !TERM.test(last) && !goesOn) break;
  }
  return end;
}

/** Cuts between items or sentences, and never right after a lead-in or inside a fence. */
function cut(text: string): Divided {
  const lines = text.split("\n");
  const limit = lines.some((line) => ITEM.test(line)) ? LONGEST_LIST : LONGEST_STATEMENT;
  let [end, kept, isFenced] = [-1, 0, false];
  for (const [index, line] of lines.entries()) {
    end += line.length + 1;
    if (end > limit && kept > 0)
      return { decided: text.slice(0, kept), basis: text.slice(kept).trim() };
    if (FENCE.test(line)) isFenced = !isFenced;
    const leadsOn = /^\s*$|^#/.test(line) || LEADS_ON.test(line.slice(-80)) || TERM.test(line);
    const next = lines[index + 1] ?? "";
    const ends = /[.!?。！？][*_)]*\s*$/.test(line) || ITEM.test(next) || !next.trim();
    if (ends && !leadsOn && !isFenced) kept = end;
  }
  return { decided: text, basis: "" };
}

function taking(paragraphs: readonly string[], starts: readonly number[]): Divided {
  const rest = [...paragraphs];
  const taken = starts.map((start) => {
    const end = endOf(paragraphs, start);
    const { decided, basis } = cut(rest.slice(start, end).join("\n\n"));
    rest.fill("", start, end)[start] = basis;
    return decided;
  });
  return { decided: joined(taken), basis: joined(rest) };
}

/** All of a short decision. Of a long one, the opening and the first paragraph that decides. */
export function statementIn(text: string): Divided {
  const sorted = paragraphsOf(text).map(withoutAsides);
  const paragraphs = sorted.map(({ decided }) => decided).filter(Boolean);
  const asides = sorted.map(({ basis }) => basis);
  if (joined(paragraphs).length <= LONGEST_STATEMENT)
    return { decided: joined(paragraphs), basis: joined(asides) };
  const deciding = paragraphs.findIndex((one) => !FENCE.test(one) && DECIDES.test(one));
  const isLater = deciding >= endOf(paragraphs, 0);
  const opening = isLater && SURVEY.test(paragraphs[0] ?? "") ? [] : [0];
  const { decided, basis } = taking(paragraphs, isLater ? [...opening, deciding] : opening);
  return { decided, basis: joined([basis, ...asides]) };
}

/** The first paragraph that decides, if any does, short of the consequences. */
export function decidingParagraph(text: string): Divided {
  const paragraphs = paragraphsOf(text);
  const start = paragraphs.findIndex((one) => !FENCE.test(one) && DECIDES.test(one));
  const isTooLate = paragraphs
    .slice(0, start + 1)
    .some((one) => /^[#* ]+(?:consequences|alternatives|why|rationale)/im.test(one));
  return start < 0 || isTooLate ? { decided: "", basis: text } : taking(paragraphs, [start]);
}

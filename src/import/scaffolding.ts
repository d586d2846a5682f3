/** Tells the files that stand beside decision records, and look like them, from the records. */
import { basename } from "node:path";
import type { Source, SourcePart } from "./part.ts";
import { idIn, recordName, stemOf } from "./records.ts";

export type Scaffolding = "index" | "template";

const TEMPLATE_NAME = new RegExp(
  "^(?:[a-z]*[-_]?[\\dxn]*[-_])?_?(?:adr[-_]|decision[-_]|handoff[-_])?template$|" +
    "^[\\d_-]*(?:m?adr[-_])?(?:skeleton|vorlage|plantilla|mod[eè]le|шаблон|模板|テンプレート)$|" +
    "^(?:m?adr[-_])?template[-_.](?:short|long|full|bare|minimal)|^(?:adr[-_]?)?[xn]{3,4}[-_]",
);
const TITLE_TO_FILL = new RegExp(
  "^(?:\\[?adr\\]?)?[\\s\\d.:#-]*(?:(?:number|[nx]{3,4})\\b[\\s.:-]*(?:title|[{<[]|$)|" +
    "(?:short )?title(?: of .*)?$|(?:adr |(?:architectur\\w+ )?decision (?:record )?)?template$|" +
    "\\{.*\\}$|<[^>]*>$|\\[[^\\]]*title[^\\]]*\\]$)",
  "i",
);
const DECISION_TO_FILL = new RegExp(
  '^(?:chosen option: "?[{[]\\W*(?:title of )?option|what is the change that we|' +
    "this section describes our response|describe (?:the|your) decision)",
  "im",
);
const DATE_TO_FILL = /^\W{0,9}date\W{0,9}yyyy-mm-dd\W{0,9}$/im;
const CHOICE_TO_MAKE =
  /^\W{0,9}(?:status\W{0,9})?proposed\W{0,9}[|/]\W{0,9}(?:accepted|rejected)\W{0,9}[|/]/im;
const INDEX_NAME = /^_?(?:readme|index|toc)(?:\.[a-z-]{2,5})?$/;
const ABOUT_RECORDS = /\b(?:adrs?|decisions?)\b|决策|決定/i;
const LISTED = /^\s*(?:[-*+] |\d+\. |\|(?![\s|:-]*$))/;
const RECORD_LINK =
  /(?:\]\(|xref:|link:)(?!https?:)(?:[^)\s]*\/)?(?:[a-z]{1,8}[-_]?)?\d{1,8}[-_.]/i;
/** A row that only points to a record has the link in its first words. */
const LEADS_WITH_LINK = /^[^[]{0,24}(?:\[|xref:|link:)/;
const HEADING = /^[#=]+ +(.*)/gm;

/** Whether most of its list only points to records. */
function listsRecords(text: string): boolean {
  const rows = text.split("\n").filter((line) => LISTED.test(line) && line.length < 2000);
  const links = rows.filter((row) => RECORD_LINK.test(row) && LEADS_WITH_LINK.test(row));
  return links.length >= 2 && links.length >= 0.6 * rows.length;
}

/** `isAlone` if the import has no other file. A project's README is then read like any notes. */
export function scaffoldingOf({ file, text }: Source, isAlone: boolean): Scaffolding | undefined {
  const prose = text.replace(/^ *```[\s\S]*?^ *```/gm, "");
  const [title = "", ...headings] = [...prose.matchAll(HEADING)].map(([, one = ""]) => one.trim());
  const hasForm = headings.some((one) => /^\W*(?:decision(?: outcome)?|consequences)$/i.test(one));
  const stem = stemOf(recordName(file));
  if (TEMPLATE_NAME.test(stem)) return "template";
  // A log may open with the form for its entries.
  if (headings.some(idIn)) return undefined;
  if (hasForm && (TITLE_TO_FILL.test(title) || DECISION_TO_FILL.test(prose))) return "template";
  const isBlank = DATE_TO_FILL.test(prose) && CHOICE_TO_MAKE.test(prose);
  if (isBlank && (hasForm || TITLE_TO_FILL.test(title))) return "template";
  if (INDEX_NAME.test(stem) && !idIn(title)) {
    if (!isAlone || ABOUT_RECORDS.test(`${file} ${title}`)) return "index";
  }
  const isRecord = hasForm || headings.some((one) => /^status$/i.test(one));
  const isAboutRecords = ABOUT_RECORDS.test(`${file.replaceAll("_", " ")} ${title}`);
  const mayBeIndex = (isAboutRecords || !isAlone) && !/hand-?(?:off|over)/i.test(file + title);
  return mayBeIndex && !isRecord && listsRecords(prose) ? "index" : undefined;
}

/** One line for the brief, with the whole file as its basis. */
export function scaffoldingNote({ file, text }: Source, kind: Scaffolding): SourcePart {
  const what = kind === "index" ? "an index or introduction" : "a template";
  const content = { text: `${basename(file)} is ${what}.`, basis: text };
  return { file, line: 1, section: "notes", content: text.trim() ? content : { text } };
}

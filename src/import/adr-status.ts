/**
 * Reads the status of a decision record (an ADR), and which records it replaces or was replaced by,
 * from its front matter, title, fields and sections.
 */
import { parseDocument } from "yaml";
import { isRecord } from "../text/json.ts";
import { type Block, labelOf } from "./blocks.ts";
import { LINK_LABEL, replacementIn, restHolds } from "./replacement.ts";
import { type AdrState, REPLACED, STATUS, stateOf } from "./status-words.ts";
import { isLabel, type Topic } from "./topic.ts";

export interface AdrStatus {
  /** Missing if the record does not say. */
  state?: AdrState;
  /** What it gives as its status, if that is no known word. */
  unknown?: string;
  /** The words that name the other records. */
  replaces: string[];
  replacedBy: string[];
  /** The same for replacements in part. */
  amends: string[];
  amendedBy: string[];
}

const EMPTY_FIELD = /^[^\p{L}\p{N}]*(?:(?:none|null|n\/?a|nothing)\b|$)/iu;
/** Below a status, a sentence that happens to open with "dropped" or "no longer" gives none. */
const LATER_STATUS =
  /^\P{L}*(?:Accepted|Approved|Rejected|Withdrawn|Deprecated|(?:\p{L}+(?:\P{L}+|$)){1,4}$)/u;
/** Lines that stand in a status section and are no status. */
const ASIDE = /^\W*(?:see|relate[sd]|extends|clarifie[sd]|depends|builds|follows|supplements)\b/i;

/**
 * `statements` are the record's words about its status. In `prose`, only a sentence about the
 * record itself counts.
 */
export function adrStatusOf(statements: readonly string[], prose: string): AdrStatus {
  const adrStatus: AdrStatus = { replaces: [], replacedBy: [], amends: [], amendedBy: [] };
  const said = new Set<AdrState | undefined>();
  const unknown: string[] = [];
  const isRestKept = statements.some((one) =>
    restHolds(one.slice(0, 1000).replace(/\[.*?\]/g, "")),
  );
  const clauses = [...statements.map(clausesOf), ownSentences(prose)];
  for (const [at, clause] of clauses.flatMap((own) => [...own.entries()])) {
    const state = at === 0 || LATER_STATUS.test(clause) ? stateOf(clause) : undefined;
    const link = replacementIn(clause);
    if (!link) {
      said.add(state);
      const isField = labelOf(clause.replace(/^[-*] /, "")) && /\d/.test(clause);
      const isWord = /\p{L}/u.test(clause) && !EMPTY_FIELD.test(clause) && !ASIDE.test(clause);
      if (isWord && !isField) unknown.push(clause);
      else if (/[❌❓🚧⏳⛔]/u.test(clause)) unknown.push(clause);
      continue;
    }
    if (state !== "retired" && !/^\W*(?:amended|updated|revised)/i.test(clause)) said.add(state);
    // A form's empty field says nothing.
    if (EMPTY_FIELD.test(link.others)) continue;
    const partial = link.partial || isRestKept;
    if (link.side === "newer") adrStatus[partial ? "amends" : "replaces"].push(link.others);
    else adrStatus[partial ? "amendedBy" : "replacedBy"].push(link.others);
  }
  if (adrStatus.amendedBy.length > 0 && !said.has("proposed")) said.add("accepted");
  if (adrStatus.replacedBy.length > 0) said.add("retired");
  // A status section may list a record's whole life, and it ends in the furthest state.
  const state = (["retired", "rejected", "accepted", "proposed"] as const).find((one) =>
    said.has(one),
  );
  return { ...adrStatus, state, unknown: state ? undefined : unknown[0]?.trim() };
}

const LIST_OF_LINKS = /^(.*(?:\bby|edes|amends|replaces)[*_:]*)\n+((?:[-*] .*(?:\n+|$))+)/gim;

/** A link may stand on the line after "Superseded by", or in a list under it. */
function clausesOf(statement: string): string[] {
  return statement
    .replace(LIST_OF_LINKS, (_, verb: string, list: string) =>
      list.replace(/^[-*](?= )/gm, () => verb),
    )
    .replace(/(?<=\bby:?|edes:?|,|\band)\n+(?=\[|ADR|\d)|(?<=\b(?:of|in|the))\n/gi, " ")
    .split(/\n|;\s|\.\s+(?=super|replace|amend|part)/i)
    .filter((clause) => clause.trim())
    .map((clause) => clause.slice(0, 1000));
}

const IN_PART = "(?:(?:partly|partially|in part) )?";
const NAMED = "(?:\\[|(?:adr|dec|dr|d)[ ‑-]?#?\\d)";
const SELF = "this(?: adr| decision| record)?";
const OWN_SENTENCE = new RegExp(
  "(?:^[>*_ ⚠️-]{0,12}(?:note[*_:]+ )?|[.!][*_]{0,2} )" +
    `((?:${SELF} (?:(?:is|was|has been) (?:now )?)?)?${IN_PART}` +
    `(?:super[sc]edes|replaces|amends|(?:${REPLACED}|amended) ${IN_PART}by)[*_: ]+${NAMED}.*?|` +
    `${SELF} ${IN_PART}(?:super[sc]edes|replaces|amends) [^.\\n]{1,80}?` +
    `\\b(?:of|in|from) ${NAMED}.*?|` +
    `(?:the|these|this|parts?) [^.\\n]{1,60}? (?:is|are|ha(?:s|ve) been) ` +
    `super[sc]eded by ${NAMED}.*?)` +
    "(?=\\. [A-Z]|$)",
  "gim",
);

function ownSentences(prose: string): string[] {
  const outsideFences = prose
    .split(/^ *(?:```|~~~)/m)
    .filter((_, index) => index % 2 === 0)
    .join("\n");
  return [...outsideFences.matchAll(OWN_SENTENCE)].map(([, clause = ""]) => clause.slice(0, 1000));
}

/** "State" also names a subject, as in "State: Redux", so it counts only with a known status. */
function isStatusField(label: string, value: string): boolean {
  return STATUS.test(label) && (!/state/i.test(label) || !!stateOf(value));
}

/** Invalid YAML gives what can be read of it. The caller keeps the whole text in any case. */
export function frontMatterFields(frontMatter: string): Record<string, unknown> {
  // Every scalar stays text, so that 0010 is not read as a number. An alias is refused, never
  // expanded.
  const document = parseDocument(frontMatter.replace(/(?<=:\s+)\*+/g, ""), {
    schema: "failsafe",
    uniqueKeys: false,
    logLevel: "silent",
  });
  try {
    const value: unknown = document.toJS({ maxAliasCount: 0 });
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

export function frontMatterStatements(frontMatter: string): string[] {
  const fields = Object.entries(frontMatterFields(frontMatter)).flatMap(([name, value]) => {
    const words = [value].flat().filter((one) => typeof one === "string");
    return statementOf(
      name.replace(/[_-]|(?<=[a-z])(?=[A-Z])|(?<=ed)(?=by$)/g, " "),
      words.join(", "),
    );
  });
  return fields.length > 0 ? fields : fieldStatements(frontMatter);
}

function statementOf(label: string, value: string): string[] {
  if (isStatusField(label, value)) return [value];
  return LINK_LABEL.test(label.replaceAll("-", " ")) ? [`${label} ${value}`] : [];
}

/** The `Status:` and `Supersedes:` fields in a text, also as bullets or as a table's rows. */
export function fieldStatements(text: string): string[] {
  const unwrapped = text.replace(/(?<=\b(?:by|edes)[:*]{0,3})\n\s*(?=\[|ADR|D)/gi, " ");
  return unwrapped
    .split(/\n|; (?=[\p{L} ]+: )| · |(?<![|\s-])(?: \|)? +(?=\*\*[\w ]+(?::\*\*|\*\*:))/u)
    .flatMap((line) => {
      const bare = line.slice(0, 1000).replace(/^[\s>]*(?:[-*+] +|_(?!_)|\*(?!\*))?/, "");
      const field = labelOf(bare.replace(/^\|\s*([^|:]+?):?\s*\|/, "$1:"));
      return field ? statementOf(field.label, field.rest) : [];
    });
}

export function titleStatements(whole: string): string[] {
  const title = whole.slice(0, 500);
  const remarks = [...title.matchAll(/(?:[([（]|\s[—–|→-]\s)[*_]*(?=([^()[\]（）—–|]+))/g)].map(
    ([, words = ""]) => words,
  );
  // In "D-4 — Open the beta" or "(replaced the old one)" a status word is only a word.
  const isStatus = (words: string): boolean =>
    new RegExp(
      "^(?:(?:partly |partially )?super[sc]ede[sd](?: by|[^\\p{L}]*$|" +
        " \\[?[A-Z]{0,3}[ -]?\\d)|replaced by \\[?[A-Z]{1,3}[ -]?\\d)",
      "iu",
    ).test(words) ||
    (stateOf(words) !== undefined &&
      !/^(?:rfc|archived|historical|inactive|expired|outdated|dropped|denied)/i.test(words) &&
      /^[^\p{L}]*(?:[a-zа-яéè]+|on hold|已?\p{sc=Han}{2})[^\p{L}]*$/iu.test(words));
  const opening =
    /^[^\p{L}]*(super[sc]eded|deprecated|reversed|rejected|proposed)[*_]*[:\]]/iu.exec(title)?.[1];
  const struck =
    /^(?:\S+ ){0,2}[*_]*~~[^~]+~~[*_]*(?:\s*$|\s*[(;]|\s*[—–-]\W*(?:super|revers))/i.test(title);
  return [...remarks.filter(isStatus), opening ?? "", struck ? "superseded" : ""];
}

function proseOf(blocks: readonly Block[]): string {
  return blocks.flatMap(({ kind, text }) => (kind === "verbatim" ? [] : text)).join("\n");
}

export function statementsOf({ title, blocks, children }: Topic): string[] {
  const inChild = (child: Topic): string[] => {
    // A status in bold, alone on its line, has been read as a label.
    const labels = STATUS.test(child.title) ? child.children.filter(isLabel) : [];
    const prose = [
      proseOf(child.blocks),
      ...labels.map((label) => `${label.written}\n${proseOf(label.blocks)}`),
    ].join("\n");
    if (isStatusField(child.title, prose))
      return [prose.replace(/^[-*] \[ \].*$|(?<=^[-*] )\[x\]/gim, ""), ...fieldStatements(prose)];
    if (LINK_LABEL.test(child.title)) return [`${child.title} ${prose.replaceAll("\n", " ")}`];
    if (isLabel(child))
      return [
        ...statementsOf(child).slice(titleStatements(child.title).length),
        ...fieldStatements(child.title),
      ];
    return fieldStatements(
      /^(?:meta|links|related|more info)/i.test(child.title) ? prose : child.title,
    );
  };
  // A table of one row may give the fields as its columns.
  const rows = blocks.flatMap(({ kind, items }) =>
    kind === "table" && items.length === 1 ? items : [],
  );
  const own = [proseOf(blocks), ...rows.map(({ text }) => text)].flatMap(fieldStatements);
  return [...titleStatements(title), ...own, ...children.flatMap(inChild)];
}

/**
 * Reads the status of a decision record (an ADR), and which records it replaces or was replaced by,
 * from its front matter, title, fields and sections.
 */
import { parseDocument } from "yaml";
import { isRecord } from "../text/json.ts";
import { type Block, labelOf } from "./blocks.ts";
import { isLabel, type Topic } from "./topic.ts";

export type AdrState = "accepted" | "proposed" | "rejected" | "retired";

export interface AdrStatus {
  /** Missing if the record does not say. */
  state?: AdrState;
  /** It is replaced only in part, so it stays in force whatever other records say. */
  partly: boolean;
  /** The words that name the other records. */
  replaces: string[];
  replacedBy: string[];
}

const REPLACED = "super[sc]eded|replaced|obsoleted";
const PARTLY =
  /\b(?:partly|partial(?:ly)?|parts?|portions?|sections?|clauses?|only)\b|\d['’]s\b|§|部分|一部/i;
const STATUSES: [AdrState, string][] = [
  [
    "retired",
    `${REPLACED}|deprecated|obsolete|retired|reversed|reverted|revoked|已?废弃|` +
      "已?被.{0,20}(?:取代|替代)|已取代|廃止|置換済み|폐기|대체됨|заменено|устарело|" +
      "reemplazad[oa]|obsolet[oa]|ersetzt",
  ],
  [
    "rejected",
    "rejected|declined|withdrawn|abandoned|not accepted|已?拒绝|已?否决|却下|отклонено|" +
      "rechazad[oa]|abgelehnt",
  ],
  [
    "proposed",
    "proposed|pending|draft|on hold|deferred|postponed|(?:under|in) (?:review|discussion)|open|" +
      "提议|提案中?|草案|待定|保留|предложено|propuest[oa]",
  ],
  [
    "accepted",
    "accepted|approved|active|adopted|implemented|implementable|decided|final|已?接受|已?采纳|" +
      "承認済?み?|採用|принято|aceptad[oa]",
  ],
];
const OPENINGS = STATUSES.map(
  ([status, words]) => [status, new RegExp(`^(?:${words})(?![a-z])`, "i")] as const,
);

/** The status with which a text opens, after any date or decoration. */
export function stateOf(text: string): AdrState | undefined {
  const words = text
    .slice(0, 200)
    .replace(/~~.*?~~/g, "")
    .replace(/^[^\p{L}]+/u, "");
  return OPENINGS.find(([, opening]) => opening.test(words))?.[0];
}

const REPLACED_BY = new RegExp(
  `(?:${REPLACED})[ _-](?:by|with)[*_:\\s]*(.*)|被(.{1,40}?)(?:取代|替代)`,
  "i",
);
const REPLACES = /\b(?:super[sc]edes|replaces|obsoletes|reverses)\b[*_:\s]*(.*)/i;

/**
 * `statements` are the record's words about its status. In `prose`, only a sentence about the
 * record itself counts.
 */
export function adrStatusOf(statements: readonly string[], prose: string): AdrStatus {
  const adrStatus: AdrStatus = { partly: false, replaces: [], replacedBy: [] };
  const said = new Set<AdrState | undefined>();
  for (const clause of [...statements.flatMap(clausesOf), ...ownSentences(prose)]) {
    const [replacedBy, replaces] = [REPLACED_BY.exec(clause), REPLACES.exec(clause)];
    const own = clause.replace(/\[.*?\](?:\(.*?\))?/g, "").split(/\s[—–]\s/)[0] ?? "";
    const isPartial =
      PARTLY.test(own) || (replacedBy !== null && namesAnAspect(clause.slice(0, replacedBy.index)));
    if (isPartial && (replaces || new RegExp(REPLACED, "i").test(clause))) {
      adrStatus.partly ||= !replaces;
      if (stateOf(clause) !== "retired") said.add(stateOf(clause));
    } else if (replaces && (!replacedBy || replaces.index < replacedBy.index)) {
      adrStatus.replaces.push(
        replaces[1]?.split(/\b(?:see|amend|extend|relate|refine|build|keep|none)/i)[0] ?? "",
      );
      said.add(stateOf(clause));
    } else if (replacedBy) {
      const successor = replacedBy[1] ?? replacedBy[2] ?? "";
      // A form's empty field says nothing.
      if (/^[^\p{L}\p{N}]*(?:(?:none|null|n\/?a|nothing)\b|$)/iu.test(successor)) continue;
      adrStatus.replacedBy.push(successor);
      said.add("retired");
    } else {
      said.add(stateOf(clause));
    }
  }
  // A status section may list a record's whole life, and it ends in the furthest state.
  const state = (["retired", "rejected", "accepted", "proposed"] as const).find((one) =>
    said.has(one),
  );
  return { ...adrStatus, state };
}

/** "Accepted (the retry limit is superseded by D-9)" leaves the rest in force. */
function namesAnAspect(before: string): boolean {
  if (stateOf(before) !== "accepted") return false;
  const words = before
    .replace(/\p{L}+/u, "")
    .replace(/\b(?:on|and|but|then|later|now|since|it|this|is|was|fully)\b/gi, "");
  return /\p{L}/u.test(words);
}

/** A link may stand on the line after "Superseded by", or in a list under it. */
function clausesOf(statement: string): string[] {
  const joined = statement.replace(
    /(?<=\bby:?|edes:?|,|\band|\)(?=\n[-*] \[))\n+(?:[-*] )?(?=\[|ADR|\d)/gi,
    " ",
  );
  return joined
    .split(/\n|;\s|\.\s+(?=super|replace|amend)/i)
    .map((clause) => clause.slice(0, 1000));
}

const OWN_SENTENCE = new RegExp(
  "(?:^[>*_ ⚠️-]{0,12}(?:note[*_:]+ )?|[.!][*_]{0,2} )" +
    "(?:this(?: adr| decision| record)? (?:(?:is|was|has been) (?:now )?)?)?" +
    `((?:super[sc]edes|replaces|(?:${REPLACED}) by)[*_: ]+(?:\\[|` +
    "(?:adr|dec|dr|d)[ ‑-]?\\d).*?)(?=\\. [A-Z]|$)",
  "gim",
);

function ownSentences(prose: string): string[] {
  const outsideFences = prose
    .split(/^ *(?:```|~~~)/m)
    .filter((_, index) => index % 2 === 0)
    .join("\n");
  return [...outsideFences.matchAll(OWN_SENTENCE)].map(([, clause = ""]) => clause.slice(0, 1000));
}

export const STATUS =
  /^[^\p{L}]*(?:status|state|状态|ステータス|状態|상태|статус|estado|statut)[^\p{L}]*$/iu;
const LINK = /^(?:super[sc]ede[sd]|replace[sd]|obsolete[sd])(?:[ _-]?by)?$/i;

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
    return statementOf(name.replace(/[_-]?by$/i, " by"), words.join(", "));
  });
  return fields.length > 0 ? fields : fieldStatements(frontMatter);
}

function statementOf(label: string, value: string): string[] {
  return STATUS.test(label) ? [value] : LINK.test(label) ? [`${label} ${value}`] : [];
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
      /^[^\p{L}]*(?:[a-zа-я]+|on hold|已?\p{sc=Han}{2})[^\p{L}]*$/iu.test(words));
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
    if (STATUS.test(child.title))
      return [prose.replace(/^[-*] \[ \].*$|(?<=^[-*] )\[x\]/gim, ""), ...fieldStatements(prose)];
    if (LINK.test(child.title)) return [`${child.title} ${prose.replaceAll("\n", " ")}`];
    if (isLabel(child))
      return [
        ...statementsOf(child).slice(titleStatements(child.title).length),
        ...fieldStatements(child.title),
      ];
    return fieldStatements(/^(?:meta|links|related)/i.test(child.title) ? prose : child.title);
  };
  // A table of one row may give the fields as its columns.
  const rows = blocks.flatMap(({ kind, items }) =>
    kind === "table" && items.length === 1 ? items : [],
  );
  const own = [proseOf(blocks), ...rows.map(({ text }) => text)].flatMap(fieldStatements);
  return [...titleStatements(title), ...own, ...children.flatMap(inChild)];
}

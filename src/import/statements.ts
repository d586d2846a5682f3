/**
 * Where a decision record speaks of its standing: its front matter, its title, a field or a
 * section.
 */
import { parseDocument } from "yaml";
import { isRecord } from "../text/json.ts";
import { type Block, labelOf } from "./blocks.ts";
import { statusOf } from "./standing.ts";
import { isLabel, type Topic } from "./topic.ts";

export const STATUS =
  /^[^\p{L}]*(?:status|state|状态|ステータス|状態|상태|статус|estado|statut)[^\p{L}]*$/iu;
const LINK = /^(?:super[sc]ede[sd]|replace[sd]|obsolete[sd])(?:[ _-]?by)?$/i;

/**
 * Front matter that is not valid YAML gives what can be read of it. Its text is kept in any case.
 */
export function matterOf(frontMatter: string): Record<string, unknown> {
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

export function matterStatements(frontMatter: string): string[] {
  const fields = Object.entries(matterOf(frontMatter)).flatMap(([name, value]) => {
    const words = [value].flat().filter((one) => typeof one === "string");
    return statementOf(name.replace(/[_-]?by$/i, " by"), words.join(", "));
  });
  return fields.length > 0 ? fields : fieldStatements(frontMatter);
}

function statementOf(label: string, value: string): string[] {
  return STATUS.test(label) ? [value] : LINK.test(label) ? [`${label} ${value}`] : [];
}

/**
 * The `Status:` and `Supersedes:` fields in a text, also where they are bullets or the rows of a
 * table.
 */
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
    /^(?:(?:partly |partially )?super[sc]ede[sd](?: by|[^\p{L}]*$| \[?[A-Z]{0,3}[ -]?\d)|replaced by \[?[A-Z]{1,3}[ -]?\d)/iu.test(
      words,
    ) ||
    (statusOf(words) !== undefined &&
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

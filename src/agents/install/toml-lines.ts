/**
 * Keeping the user's comments in TOML. The patcher takes those around a table to be the table's,
 * and deletes them with it.
 */
import { parseDocument } from "@decimalturn/toml-patch";
import { lineEnd, type Path } from "./syntax.ts";

/** As much of the parser's tree as is read here. Lines count from 1. */
interface Node {
  type: string;
  loc: { start: { line: number }; end: { line: number } };
  raw?: string;
  key?: { item?: { value: string[] } };
  items?: Node[];
}

function blocksOf(text: string): Node[] {
  return parseDocument(text).cst as Node[];
}

function commentsIn(value: unknown): Node[] {
  if (typeof value !== "object" || value === null) return [];
  const node = value as Node;
  return node.type === "Comment" ? [node] : Object.values(value).flatMap(commentsIn);
}

function tablesAt(blocks: readonly Node[], path: Path): Node[] {
  const names = path.filter((key) => typeof key === "string");
  const tables = blocks.filter(({ key }) =>
    names.every((name, at) => key?.item?.value[at] === name),
  );
  const index = path.at(-1);
  return typeof index === "number" ? tables.slice(index, index + 1) : tables;
}

/** Without the headers and values of the tables at this path. Their comments stay. */
export function withoutTables(text: string, path: Path): string {
  const lines = text.split(/(?<=\n)/);
  for (const table of tablesAt(blocksOf(text), path)) {
    const header = table.loc.start.line - 1;
    lines[header] = "";
    // The gap that came with the table, unless it parts two of the user's paragraphs now.
    const values = table.items?.filter(({ type }) => type !== "Comment") ?? [];
    const after = lines[values.at(-1)?.loc.end.line ?? header + 1];
    if (!after?.trim() && !lines[header - 1]?.trim() && header > 0) lines[header - 1] = "";
    for (const { loc } of values) lines.fill("", loc.start.line - 1, loc.end.line);
    for (const { loc, raw } of commentsIn(table)) lines[loc.start.line - 1] ||= raw + lineEnd(text);
  }
  return lines.join("");
}

/** The edited text, with any comment that the edit dropped put back at its end. */
export function keepingComments(before: string, after: string): string {
  const lost = commentsIn(blocksOf(before)).map(({ raw }) => raw);
  for (const { raw } of commentsIn(blocksOf(after))) {
    if (lost.includes(raw)) lost.splice(lost.indexOf(raw), 1);
  }
  if (lost.length === 0) return after;
  const gap = after === "" || after.endsWith("\n") ? [] : [""];
  return after + [...gap, ...lost, ""].join(lineEnd(before));
}

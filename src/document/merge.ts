import { diff3Merge } from "node-diff3";
import { LIMITS } from "../text/text.ts";
import {
  type Content,
  type ContentPatch,
  contentOf,
  DETAIL_FIELDS,
  LIST_FIELDS,
  plain,
  TEXT_FIELDS,
} from "./entry.ts";

export interface Merge {
  /**
   * Where the two sides collide, this has the patch's side, which is what accepting the proposal
   * would mean.
   */
  content: Content;
  /** The fields that both sides changed in the same place. */
  collisions: string[];
}

/**
 * Applies a patch that was written against `base` to `current`: by field, by line within the text,
 * lists by union.
 */
export function mergeContent(base: Content, current: Content, patch: ContentPatch): Merge {
  const evidence = current.evidence?.filter((item) => !patch.drop_evidence?.includes(item));
  const content: Content = { ...current, evidence };
  const collisions: string[] = [];
  for (const field of TEXT_FIELDS) {
    const [was, is, wanted] = [base[field] ?? "", current[field] ?? "", patch[field]];
    if (wanted === undefined || wanted === was || wanted === is) continue;
    content[field] = wanted;
    if (is === was) continue;
    const lines = field === "text" ? mergeLines(was, is, wanted) : undefined;
    if (lines) content.text = lines.text;
    if (!lines?.clean) collisions.push(field);
  }
  return { content: withLists(content, patch), collisions };
}

/** Evidence and references grow by union, so that no writer can lose another's. */
export function withLists(content: Content, addition: Partial<Content>): Content {
  const united = { ...content };
  for (const field of LIST_FIELDS)
    united[field] = [...new Set([...(content[field] ?? []), ...(addition[field] ?? [])])];
  return contentOf(united);
}

/** Whether a text has these lines, whatever their case and spacing. */
export function saysAlready(text = "", lines = ""): boolean {
  const asLines = (whole: string): string => `\n${whole.split("\n").map(plain).join("\n")}\n`;
  return !lines || plain(text) === plain(lines) || asLines(text).includes(asLines(lines));
}

/** An entry with all that a repeat of it adds. A second basis goes under the first, if it fits. */
export function withRepeat(content: Content, repeat: Partial<Content>): Content {
  const united = { ...content };
  for (const field of DETAIL_FIELDS) {
    if (saysAlready(content[field], repeat[field])) continue;
    const both = [content[field], repeat[field]].filter(Boolean).join("\n");
    if (both.length <= LIMITS.textCharacters) united[field] = both;
  }
  return withLists(united, repeat);
}

interface MergedLines {
  text: string;
  clean: boolean;
}

function mergeLines(base: string, current: string, wanted: string): MergedLines {
  const split = (text: string): string[] => (text ? text.split("\n") : []);
  const merged: string[] = [];
  let clean = true;
  for (const { ok, conflict } of diff3Merge(split(current), split(base), split(wanted))) {
    const lines = conflict ? mergeNeighbours(conflict.o, conflict.a, conflict.b) : ok;
    clean &&= lines !== undefined;
    merged.push(...(lines ?? conflict?.b ?? []));
  }
  return { text: merged.join("\n"), clean };
}

/**
 * diff3 gives up on edits that merely touch. In notes, each line stands alone, so those merge
 * unless they share a line.
 */
function mergeNeighbours(
  base: string[],
  current: string[],
  wanted: string[],
): string[] | undefined {
  if (base.length === 0) return undefined;
  const extendsBase = (lines: string[]): boolean =>
    base.every((line, index) => lines[index] === line);
  if (current.length === base.length && extendsBase(wanted))
    return [...current, ...wanted.slice(base.length)];
  if (wanted.length === base.length && extendsBase(current))
    return [...wanted, ...current.slice(base.length)];
  if (current.length !== base.length || wanted.length !== base.length) return undefined;
  const collides = wanted.some(
    (line, at) => line !== base[at] && current[at] !== base[at] && line !== current[at],
  );
  return collides
    ? undefined
    : wanted.map((line, at) => (line === base[at] ? (current[at] ?? line) : line));
}

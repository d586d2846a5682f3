/** A file as a tree of titled topics. */
import type { Block } from "./blocks.ts";

export interface Topic {
  title: string;
  /** The title's line as it was written. */
  written: string;
  line: number;
  /** 0 for the file and for a tag, 1 to 6 for a heading, more for a label. */
  level: number;
  blocks: Block[];
  children: Topic[];
}

export interface Outline {
  frontMatter?: string;
  root: Topic;
}

/** The levels of labels, below every heading: `**Issue 1**` (LABEL) holds `**Cause:**` (FIELD). */
export const LABEL = 7;
export const FIELD = 8;

export function isLabel({ level }: Topic): boolean {
  return level >= LABEL;
}

/** The topic's own text and all that is below it, in the order of the file. */
export function bodyOf({ blocks, children }: Pick<Topic, "blocks" | "children">): string {
  const below = children.map((child) => ({
    line: child.line,
    text: `${child.written}\n${bodyOf(child)}`.trim(),
  }));
  return [...blocks, ...below]
    .sort((one, other) => one.line - other.line)
    .map(({ text }) => text)
    .join("\n\n");
}

/** The heading that names the whole file, if it has one. */
export function headOf(root: Topic): Topic | undefined {
  const [first, ...others] = root.children;
  return first?.level === 1 && others.every(({ level }) => level !== 1) ? first : undefined;
}

/** What every reader makes of a file: parts, each of which becomes one proposal. */
import type { Content } from "../document/entry.ts";
import type { Section } from "../document/sections.ts";
import { LIMITS } from "../text/text.ts";

export interface Source {
  /** The path as results show it. */
  file: string;
  /** With line feeds only. */
  text: string;
}

export interface SourcePart {
  file: string;
  /** Where it starts. The parts of a JSON file have no line. */
  line?: number;
  /** The titles that it stands under. */
  under?: readonly string[];
  section: Section;
  /** Set once a judge has sorted it: the section that the rules had given it. */
  guess?: Section;
  /** The file gives it a status, from which its section follows. */
  hasStatus?: boolean;
  content: Content;
  /** Its text without its number and title, by which a later import knows it. */
  knownAs?: string;
  /** It is a standing rule, which is not held against the rest of its own file. */
  isRule?: boolean;
  /** In a journal: how many sessions are later than its own. */
  sessionAge?: number;
  /** Its author, where the file names one for each entry. */
  author_ref?: string;
  /** Its id in the store that it comes from. */
  id?: string;
  /** Set on a decision record, and equal for every revision of it. */
  record?: string;
  /** It is no longer in force, so it enters the history only. */
  retired?: { successor?: SourcePart };
}

export interface ParsedSources {
  parts: SourcePart[];
  warnings: string[];
}

/**
 * Cuts a text into pieces within the limit, between paragraphs if it can, else between lines, words
 * or characters.
 */
export function pieces(text: string, limit: number = LIMITS.textCharacters): string[] {
  const found: string[] = [];
  let rest = text.trim();
  while (rest.length > limit) {
    const window = rest.slice(0, limit);
    const gap = ["\n\n", "\n", " "]
      .map((mark) => window.lastIndexOf(mark))
      .find((at) => at > limit / 2);
    const cut = gap ?? (/[\ud800-\udbff]$/.test(window) ? limit - 1 : limit);
    found.push(rest.slice(0, cut).trimEnd());
    rest = rest.slice(cut).trimStart();
  }
  return rest ? [...found, rest] : found;
}

/**
 * The part, cut to the limit of a text. What does not fit follows it: as notes, or as more history
 * if it is retired.
 */
export function fit(part: SourcePart): SourcePart[] {
  const { file, line, content, retired } = part;
  const rest: string[] = [];
  for (const field of ["text", "basis"] as const) {
    const [first, ...more] = pieces(content[field] ?? "");
    if (first !== undefined) content[field] = first;
    for (const text of more) rest.push(text);
  }
  const section = retired ? part.section : "notes";
  return [
    part,
    ...rest.map((text): SourcePart => ({ file, line, section, retired, content: { text } })),
  ];
}

/**
 * Reading an edited handoff.md. It goes by lines, as the renderer does. A line that reads as it was
 * rendered keeps its stored words, so that neither our escapes nor a formatter's count as a change.
 */

import { matchName } from "../../text/ids.ts";
import { oneLine, tidy, visible } from "../../text/text.ts";
import { CHALLENGE_LINE } from "../challenge.ts";
import { type Content, type Entry, LIST_FIELDS, sameContent, TEXT_FIELDS } from "../entry.ts";
import { codeSpan } from "../markdown.ts";
import { isTextSection, SECTIONS, type Section } from "../sections.ts";
import { withoutTasks } from "../task-lines.ts";
import type { Edited, Written } from "./changes.ts";

const OUR_LINE = /^(?:# Handoff: \S+|Version \d+, last changed \S+ by `.*`\.|[_*]None\.[_*])\s*$/;
const BULLET = /^ ?(?:[-*+]|\d+[.)])\s+/;
const ID = /^(?:\*\*|__)([A-Z]-\d+)(?:\*\*|__)\s*/;
const BYLINE = /\s— `([^`]*)`/g;
const DETAIL = /^\s+[-*+] (\w+): (.*)$/;
const LINEAGE =
  /^\s+[-*+] [_*](?:ruled by `[^`]*`|replaces [A-Z\d, -]+|no longer live: .*`)[_*]\s*$/;

export function readHandoff(text: string): Edited {
  const lines = text.split(/\r\n?|\n/);
  const marker = lines.findIndex((line) => /^(?:<{7}|>{7})(?: |$)/.test(line));
  if (marker >= 0) throw new Error(`Line ${marker + 1} is a merge conflict marker.`);
  const [, version, doc_hash] =
    /^<!-- handoff-steward version=(\d+) doc_hash=(\w+)/m.exec(text) ??
    /^Version (\d+), last changed/m.exec(text) ??
    [];
  const parts = partsOf(
    withoutTasks(lines)
      .join("\n")
      .replace(/^<!-- handoff-steward [^>]*-->/m, ""),
  );
  return {
    version: version === undefined ? undefined : Number(version),
    doc_hash,
    entries: (base) => parts.flatMap((part) => entriesOf(part, base)),
  };
}

/** The file with these renderings in place of what it has for their ids. Other lines stay. */
export function withEntries(text: string, rendered: ReadonlyMap<string, string>): string {
  /** Matches the further lines of an entry that is being replaced. */
  let continues: RegExp | undefined;
  const lines = text.split(/\r\n?|\n/).flatMap((line) => {
    const title = /^#{1,2} (.*)/.exec(line)?.[1];
    const id = title ? matchName(title, SECTIONS) : ID.exec(line.trim().replace(BULLET, ""))?.[1];
    const entry = rendered.get(id ?? "");
    if (entry !== undefined) {
      continues = title ? /^\s*>/ : /^\s{2,}\S|^\s*>/;
      return title ? [line, "", entry] : [entry];
    }
    if (title || id || BULLET.test(line)) continues = undefined;
    return continues?.test(line) ? [] : [line];
  });
  return lines.join("\n");
}

interface Part {
  /** None for the lines before the first heading, and under a heading that is not ours. */
  section?: Section;
  lines: string[];
}

function partsOf(text: string): Part[] {
  const parts: Part[] = [{ lines: [] }];
  for (const line of text.split("\n").filter((one) => !OUR_LINE.test(one))) {
    const title = /^#{1,2} (.*)/.exec(line)?.[1];
    const section = title && matchName(title, SECTIONS);
    if (title) parts.push(section ? { section, lines: [] } : { lines: [title] });
    else parts.at(-1)?.lines.push(line);
  }
  return parts;
}

function entriesOf({ section, lines }: Part, base: ReadonlyMap<string, Entry>): Written[] {
  if (!section) return [{ section: "notes", content: { text: tidy(lines.join("\n")) } }];
  if (isTextSection(section)) {
    return [
      {
        section,
        id: section,
        content: { text: wordsOf(lines.map(unquoted), base.get(section)?.text) },
      },
    ];
  }
  return blocksOf(lines).map(([first = "", ...rest]) => {
    const opening = first.replace(BULLET, "");
    const id = ID.exec(opening)?.[1];
    const before = base.get(id ?? "");
    const words = id ? withoutByline(opening.replace(ID, ""), before) : opening;
    return { section, id, content: contentFrom(words, rest, before) };
  });
}

/** Words may be typed after the byline, and may look like one. So the author's own comes first. */
function withoutByline(line: string, before?: Entry): string {
  const found = [...line.matchAll(BYLINE)];
  const author = codeSpan(before?.author_ref ?? "");
  const byline = found.findLast(([, name]) => `\`${name}\`` === author) ?? found.at(-1);
  if (!byline) return line;
  return line.slice(0, byline.index).trimEnd() + line.slice(byline.index + byline[0].length);
}

/**
 * A bullet starts an entry, and so does a line at the margin that follows a gap or one of our
 * entries.
 */
function blocksOf(lines: readonly string[]): string[][] {
  const blocks: string[][] = [];
  for (const [index, line] of lines.entries()) {
    if (!line.trim()) continue;
    const last = blocks.at(-1);
    const apart = !lines[index - 1]?.trim() || ID.test(last?.[0]?.replace(BULLET, "") ?? "");
    if (!last || BULLET.test(line) || (/^\S/.test(line) && apart)) blocks.push([line]);
    else last.push(line);
  }
  return blocks;
}

function contentFrom(first: string, rest: readonly string[], before?: Entry): Content {
  const content: Content = { text: "" };
  const words = [first];
  const items = byGist(LIST_FIELDS.flatMap((list) => before?.[list] ?? []));
  for (const line of rest.filter((one) => !LINEAGE.test(one) && !CHALLENGE_LINE.test(one))) {
    const [, name = "", value = ""] = DETAIL.exec(line) ?? [];
    const [single, list] = [matchName(name, TEXT_FIELDS.slice(1)), matchName(name, LIST_FIELDS)];
    if (single) {
      // A field that is given twice keeps both.
      const typed = asStored(value, byGist([before?.[single] ?? ""]));
      content[single] = content[single] ? `${content[single]}\n${typed}` : typed;
    } else if (list) {
      content[list] ??= [];
      content[list].push(asStored(value, items));
    } else words.push(unquoted(line));
  }
  const text = wordsOf(words, before?.text);
  if (text) return { ...content, text };
  // New fields under no words would be dropped with their empty entry, so they are its words.
  const isNew = !sameContent({ ...before, text }, content) && Object.keys(content).length > 1;
  return { text: isNew ? tidy(rest.join("\n")) : "" };
}

function unquoted(line: string): string {
  return line.replace(/^\s*> ?/, "");
}

function wordsOf(lines: readonly string[], stored = ""): string {
  if (gist(lines.join("\n")) === gist(stored)) return stored;
  const storedLines = byGist(stored.split("\n"));
  return tidy(lines.map((line) => asStored(line, storedLines)).join("\n"));
}

/** Stored texts, by how they read once rendered. Of two that read alike, the first counts. */
function byGist(stored: readonly string[]): Map<string, string> {
  const forms = (words: string): string[] => [gist(words), gist(oneLine(words))];
  return new Map(stored.toReversed().flatMap((words) => forms(words).map((form) => [form, words])));
}

/** The stored words that this line renders, if any, or else the line as it was typed. */
function asStored(line: string, stored: ReadonlyMap<string, string>): string {
  return stored.get(gist(line)) ?? line.trimEnd().replace(/\\(?=[`<!*_#=-])/g, "");
}

function gist(text: string): string {
  return oneLine(visible(text).replaceAll("\\", "").replaceAll("*", "_"));
}

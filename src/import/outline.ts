/** Reads Markdown into topics. A title is a heading, an XML-style tag, or a label alone on its line. */
import type { RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { LIMITS } from "../document/text.ts";
import { blockOf, labelOf } from "./blocks.ts";
import { isSession } from "./journal.ts";
import { senseOf } from "./titles.ts";
import { FIELD, isLabel, LABEL, type Outline, type Topic } from "./topic.ts";

const LONGEST_TITLE = 400;

const FRONT_MATTER = /^\n*---[ \t]*\n((?:#.*\n|\n)*[\w"'-][^\n:]*:(?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const TAG = /^<(\/?)([a-z][\w-]*)>[ \t]*$/i;
const HTML =
  /^(?:details|summary|div|p|pre|code|table|thead|tbody|t[rdh]|[uo]l|li|center|script|style|blockquote|h\d)$/i;
const BOLD = /^(?:\p{Extended_Pictographic}\ufe0f? ?)?(\*\*|__)((?:(?!\1).){1,90})\1([:：]?)[ \t]*$/u;
const BARE = /^(?:[\p{L}[【][^:：]{1,38}[:：】\]]|\p{Lu}[\p{Lu} /&'-]{2,38})[ \t]*$/u;
/** A heading typed without its space, or in AsciiDoc. */
const LOOSE_HEADING = /^(#{2,6}(?=[^#\s])|#{1,6}\u3000|#(?=[^\0-\x7f])|={1,6} (?=\S))(.+)$/;

/** Only blocks matter here, and parsing what is inside them costs most of the time. */
const INLINE = ["attention", "autolink", "characterEscape", "characterReference", "codeText", "hardBreakEscape"];
const UNUSED = [...INLINE, "htmlText", "labelEnd", "labelStartImage", "labelStartLink", "definition", "codeIndented"];

type Title = Pick<Topic, "title" | "level"> & { closes?: boolean };

export function outlineOf(text: string): Outline {
  const [matter = "", frontMatter] = FRONT_MATTER.exec(text) ?? [];
  const lines = (matter.replace(/[^\n]/g, "") + text.slice(matter.length)).split("\n");
  const tags = new Set(lines.flatMap((line) => (TAG.test(line) ? line.trim() : [])));
  const titles = lines.map((line) => unusualTitle(line, tags));
  // The parser says which of these lines stand outside a fence. All text is then taken from the real lines.
  const shown = lines.map((line, index) => (titles[index] ? "#" : line.replace(/^(\s*)[•・●▪◦][ \t]*/, "$1- ")));
  const { children } = fromMarkdown(shown.join("\n"), { extensions: [{ disable: { null: UNUSED } }] });
  const root: Topic = { title: "", written: "", line: 1, level: 0, blocks: [], children: [] };
  const open = [root];
  const innermost = (): Topic => open.at(-1) ?? root;
  for (const node of children) {
    const line = node.position?.start.line ?? 1;
    const title = node.type === "heading" ? (titles[line - 1] ?? headingOf(node, lines)) : undefined;
    if (title?.closes) {
      const opened = open.findLastIndex((topic) => topic.level === 0 && topic.title === title.title);
      if (opened > 0) open.length = opened;
    } else if (title && open.length <= LIMITS.nesting) {
      while (ends(innermost(), title)) open.pop();
      const topic: Topic = { ...title, written: lines[line - 1]?.trim() ?? "", line, blocks: [], children: [] };
      innermost().children.push(topic);
      open.push(topic);
    } else if (node.type !== "thematicBreak") {
      innermost().blocks.push(blockOf(node, lines));
    } else if (innermost().blocks.length > 0) {
      // What follows a rule is still under the heading, but no longer under a label.
      while (isLabel(innermost())) open.pop();
    }
  }
  return { frontMatter: frontMatter?.trim(), root };
}

/** A tag stands beside the headings of its file or session, and a heading never ends a tag. */
function ends(open: Topic, next: Title): boolean {
  if (open.level === 0) return false;
  return next.level > 0 ? open.level >= next.level : open.level > 1 && !isSession(open);
}

function unusualTitle(line: string, tags: ReadonlySet<string>): Title | undefined {
  if (line.length > 200) return undefined;
  const [, slash, tag] = TAG.exec(line) ?? [];
  const isPaired = tag && !HTML.test(tag) && tags.has(`<${tag}>`) && tags.has(`</${tag}>`);
  if (tag) return isPaired ? { title: tag, level: 0, closes: slash === "/" } : undefined;
  const [, marks, loose] = LOOSE_HEADING.exec(line) ?? [];
  if (marks && loose) return { title: loose.trim(), level: marks.trim().length };
  const [, , bold, colon] = BOLD.exec(line) ?? [];
  if (bold && !/[.!?。！？]$/.test(bold) && !labelOf(bold)?.rest.match(/^(?:none|no)\b/i)) {
    return { title: bold.replace(/[:：]\s*$/, "").trim(), level: colon || /[:：]\s*$/.test(bold) ? FIELD : LABEL };
  }
  const isBare = BARE.test(line) && senseOf(line)?.exact;
  return isBare ? { title: line.trim().replace(/[:：]$/, ""), level: FIELD } : undefined;
}

/** A paragraph with a rule typed right under it is a heading to Markdown, but not to its writer. */
function headingOf(node: RootContent & { depth: number }, lines: readonly string[]): Title | undefined {
  const { start, end } = node.position ?? { start: { line: 1 }, end: { line: 1 } };
  const first = (lines[start.line - 1] ?? "").trim();
  if (first.length > LONGEST_TITLE || end.line > start.line + 1) return undefined;
  if (start.line === end.line) return { title: first.replace(/^#+|\s#+$/g, "").trim(), level: node.depth };
  const isProse = node.depth === 2 && (first.length > 80 || /[.。]$|[:：]\**\s\S/.test(first));
  return isProse ? undefined : { title: first, level: node.depth };
}

/** Reads Markdown into topics. A title is a heading, an XML-style tag or a label on its own. */
import { LIMITS } from "../text/text.ts";
import { labelOf, saysNothing } from "./blocks.ts";
import { isSession } from "./journal.ts";
import { scan } from "./scan.ts";
import { matchTitle } from "./titles.ts";
import { FIELD, isLabel, LABEL, type Outline, type Topic } from "./topic.ts";

const LONGEST_TITLE = 400;

const TAG = /^<(\/?)([a-z][\w-]*)>\s*$/i;
const HTML = new RegExp(
  "^(?:details|summary|div|p|pre|code|table|thead|tbody|t[rdh]|[uo]l|li|center|" +
    "script|style|blockquote|h\\d)$",
  "i",
);
/** Also when it is typed without its space, or in AsciiDoc. */
const HEADING = /^ {0,3}(#{1,6}(?=\s)|#{2,6}(?=[^#\s])|#(?=\P{ASCII})|={1,6}(?= ))\s*(\S.*)$/u;
const BOLD = /^(\p{Extended_Pictographic}\ufe0f? ?)?(\*\*|__)((?:(?!\2).){1,90})\2([:：]?)\s*$/u;
const BARE = /^(?:[\p{L}[【][^:：]{1,38}[:：】\]]|\p{Lu}[\p{Lu} /&'-]{2,38})\s*$/u;

type Title = Pick<Topic, "title" | "level"> & { closes?: boolean };

export function outlineOf(text: string): Outline {
  const lines = text.split("\n");
  unwrap(lines);
  const frontMatter = takeFrontMatter(lines);
  const tags = new Set(lines.flatMap((line) => (TAG.test(line) ? line.trim() : [])));
  const root: Topic = { title: "", written: "", line: 1, level: 0, blocks: [], children: [] };
  const open = [root];
  const innermost = (): Topic => open.at(-1) ?? root;
  for (const piece of scan(lines, (line, underline) => titleOf(line, underline, tags))) {
    if ("block" in piece) {
      innermost().blocks.push(piece.block);
    } else if ("rule" in piece) {
      // What follows a rule is still under the heading, but no longer under a label.
      if (innermost().blocks.length > 0) while (isLabel(innermost())) open.pop();
    } else if (piece.title.closes) {
      const opened = open.findLastIndex(
        ({ level, title }) => level === 0 && title === piece.title.title,
      );
      if (opened > 0) open.length = opened;
    } else {
      const { title, line } = piece;
      while (ends(innermost(), title) || open.length > LIMITS.nesting) open.pop();
      const topic: Topic = {
        ...title,
        written: lines[line - 1]?.trim() ?? "",
        line,
        blocks: [],
        children: [],
      };
      innermost().children.push(topic);
      open.push(topic);
    }
  }
  return { frontMatter, root };
}

/** Blanks a fence around the whole file, which is how a handoff is copied out of a chat. */
function unwrap(lines: string[]): void {
  const filled = lines.flatMap((line, at) => (line.trim() ? { line: line.trim(), at } : []));
  const [opening, ...later] = filled.filter(({ line }) => /^(?:```|~~~)/.test(line));
  const [, fence, language] =
    /^(`{3,}|~{3,}) ?(markdown|md|te?xt)?$/i.exec(opening?.line ?? "") ?? [];
  const closing = later.pop();
  if (!opening || !fence || !closing?.line.startsWith(fence)) return;
  const outside = filled.filter(({ at }) => at < opening.at || at > closing.at);
  // A sentence or a title may stand around Markdown, but under a section a fence is an example.
  const isWhole = /^m/i.test(language ?? "")
    ? outside.length <= 2 && outside.every(({ line }) => !line.startsWith("##"))
    : outside.length === 0;
  // The first of two blocks of code ends at a bare fence.
  const endsEarly = later[0]?.line === fence && !/^m/i.test(language ?? "");
  const hasSections = filled.some(({ line }) => /^(?:##|\*\*)|[:：]$/.test(line));
  if (!isWhole || endsEarly || !hasSections || later.length % 2 > 0) return;
  lines[opening.at] = "";
  lines[closing.at] = "";
}

/**
 * Blanks the lines that it takes, so that the others keep their numbers. A first `---` may also be
 * a mere rule.
 */
function takeFrontMatter(lines: string[]): string | undefined {
  const start = lines.findIndex((line) => line.trim());
  if (lines[start]?.trimEnd() !== "---") return undefined;
  const end = lines.findIndex((line, index) => index > start && /^(?:---|\.\.\.)\s*$/.test(line));
  const inside = lines.slice(start + 1, Math.max(end, 0));
  const isYaml =
    inside.length < 500 &&
    inside.every((line) => /^(?:$|[\s#]|- |["']?[\p{L}\d_$][^:*]{0,60}:)/u.test(line));
  if (
    !isYaml ||
    !/^[^\s#-]/.test(inside.find((line) => line.trim() && !line.startsWith("#")) ?? "")
  )
    return undefined;
  lines.fill("", start, end + 1);
  return inside.join("\n").trim();
}

/** A tag stands beside the headings of its file or session, and a heading never ends a tag. */
function ends(open: Topic, next: Title): boolean {
  if (open.level === 0) return false;
  return next.level > 0 ? open.level >= next.level : open.level > 1 && !isSession(open);
}

function titleOf(
  line: string,
  underline: string | undefined,
  tags: ReadonlySet<string>,
): Title | undefined {
  if (line.length > LONGEST_TITLE) return undefined;
  const [, marks, heading] = HEADING.exec(line) ?? [];
  if (marks && heading)
    return { title: heading.replace(/\s#+\s*$/, "").trim(), level: marks.length };
  const [, slash, tag] = TAG.exec(line) ?? [];
  const isPaired = tag && !HTML.test(tag) && tags.has(`<${tag}>`) && tags.has(`</${tag}>`);
  if (tag) return isPaired ? { title: tag, level: 0, closes: slash === "/" } : undefined;
  // A sentence with a rule typed right under it is a heading to Markdown, but not to its writer.
  const isProse = line.length > 80 || /[.。]\s*$|[:：]\**\s+\S|^\s*[|>]/.test(line);
  if (underline?.startsWith("=") || (underline && !isProse)) {
    return { title: line.trim(), level: underline.startsWith("=") ? 1 : 2 };
  }
  return labelTitle(line);
}

function labelTitle(line: string): Title | undefined {
  const [, symbol = "", , bold, colon] = BOLD.exec(line) ?? [];
  if (bold) {
    const isSentence = /[.!?。！？]$/.test(bold) || saysNothing(labelOf(bold)?.rest ?? "");
    const title = symbol + bold.replace(/[:：]\s*$/, "").trim();
    return isSentence
      ? undefined
      : { title, level: colon || /[:：]\s*$/.test(bold) ? FIELD : LABEL };
  }
  const isBare = BARE.test(line) && matchTitle(line)?.exact;
  return isBare ? { title: line.trim().replace(/[:：]$/, ""), level: FIELD } : undefined;
}

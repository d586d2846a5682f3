/** Somebody's lines as a quotation in which code stays as it was typed. */
import { blockQuote } from "../document/markdown.ts";
import { visible } from "../text/text.ts";

const FENCE = /^([ \t]*)(`{3,}(?=[^`]*$)|~{3,})([^`]*)$/;

export interface MarkedLine {
  text: string;
  kind: "prose" | "opens" | "code" | "closes";
}

/**
 * Fences move to the margin and are always closed. Any Markdown reader then agrees with us on what
 * is code, which is why code needs no escaping.
 */
export function markLines(text: string): MarkedLine[] {
  const lines: MarkedLine[] = [];
  let open: { indent: string; marks: string } | undefined;
  for (const line of visible(text.toWellFormed()).split("\n")) {
    const [, indent = "", marks = "", info = ""] = FENCE.exec(line) ?? [];
    if (!open) {
      if (marks) open = { indent, marks };
      lines.push(marks ? { text: marks + info, kind: "opens" } : { text: line, kind: "prose" });
    } else if (marks.startsWith(open.marks) && !info.trim()) {
      lines.push({ text: open.marks, kind: "closes" });
      open = undefined;
    } else {
      const own = line.startsWith(open.indent) ? line.slice(open.indent.length) : line;
      lines.push({ text: own, kind: "code" });
    }
  }
  return open ? [...lines, { text: open.marks, kind: "closes" }] : lines;
}

/** Every line begins with `mark`. A bare ">" saves a byte a line, and drops empty prose lines. */
export function quote(text: string, mark = "> "): string {
  return markLines(text)
    .filter((line) => mark !== ">" || line.kind !== "prose" || line.text.trim())
    .map(({ text, kind }) => {
      const safe = kind === "prose" ? blockQuote(text).slice(2) : text;
      return `${mark === ">" && /^\s/.test(safe) ? "> " : mark}${safe}`.trimEnd();
    })
    .join("\n");
}

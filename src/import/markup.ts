/** Turns the titles, fields and links of AsciiDoc and reST into Markdown's, line for line. */
import type { Source } from "./part.ts";

const ADORNMENT = /^([=\-~^"'#*+])\1{2,}\s*$/;
const FIELD = /^:([\p{L}][\p{L} _-]*): +(?=\S)/u;

function fromRest(text: string): string {
  const lines = text.split("\n");
  const styles: string[] = [];
  for (const [at, line] of lines.entries()) {
    const mark = ADORNMENT.exec(lines[at + 1] ?? "")?.[1];
    if (!mark || !line.trim() || ADORNMENT.test(line)) continue;
    const isOverlined = lines[at - 1] === lines[at + 1];
    // A title's level is the order in which its style first appears.
    const style = `${mark}${isOverlined}`;
    if (!styles.includes(style)) styles.push(style);
    lines[at] = `${"#".repeat(Math.min(6, styles.indexOf(style) + 1))} ${line.trim()}`;
    lines[at + 1] = "";
    if (isOverlined) lines[at - 1] = "";
  }
  return lines
    .map((line) => line.replace(FIELD, "$1: ").replace(/^\.\. _.*:$/, "<!-- $& -->"))
    .join("\n")
    .replace(/:(?:doc|ref):`([^`<\n]+?)(?: <([^>\n]+)>)?`/g, (_, label: string, target?: string) =>
      target ? `[${label}](${target})` : `[${label}](${label})`,
    );
}

function fromAsciiDoc(text: string): string {
  return text
    .split("\n")
    .map((line) =>
      line
        .replace(/^(?:-{4}|\.{4})\s*$/, "```")
        .replace(/^:(status|date|deciders?|authors?|super[sc]ede[\w-]+): +/i, "$1: ")
        .replace(/^([\p{L} ]{1,30}):: /u, "$1: ")
        .replace(/^(?::[\w-]+:(?: .*)?|\[\[.*\]\]|\[source.*\]|\/\/ .*)$/, "<!-- $& -->")
        .replace(/\b(?:xref|link):([^\s[]{1,300})\[([^\]]*)\]/g, "[$2]($1)"),
    )
    .join("\n");
}

export function asMarkdown({ file, text }: Source): string {
  if (/\.rst$/i.test(file)) return fromRest(text);
  return /\.a(?:scii)?doc$/i.test(file) ? fromAsciiDoc(text) : text;
}

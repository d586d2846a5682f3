/** Reads back the `handoff.md` that a store writes, and what `show` prints. */
import { CHALLENGE_LINE } from "../document/challenge.ts";
import { LIST_FIELDS, TEXT_FIELDS } from "../document/entry.ts";
import { blockQuote, escapeInline } from "../document/markdown.ts";
import { isTextSection, SECTIONS, type Section, sectionOf, titleOf } from "../document/sections.ts";
import { withoutTasks } from "../document/task-lines.ts";
import type { Source, SourcePart } from "./part.ts";

const OPENING =
  /^\s*(<!-- handoff-steward [^>]*-->\s*)?# Handoff: .*\s+Version \d+, last changed .*/;
const ENTRY = /^- \*\*([A-Z]-\d+)\*\* (.*) — `([^`]*)`$/;
const DETAIL = /^\s+- (\w+): (.*)$/;
const LINEAGE =
  /^\s+- _(?:ruled by|replaces|(no longer live):(?: (?:superseded by|done as) ([A-Z]-\d+))?).*_$/;
const QUOTED = /^\s*> ?(.*)$/;

export function isOwnMarkdown(text: string): boolean {
  return OPENING.test(text);
}

/** Takes out the backslashes that `render` would put back, and no others. */
function unescaped(line: string, render: (text: string) => string): string {
  if (!line.includes("\\")) return line;
  const bare = line.replace(
    /(?<!`)(`+)(?!`).*?(?<![`\\])\1(?!`)|\\([`<!*_#=-])|\\./g,
    (all, _, mark) => mark ?? all,
  );
  return render(bare) === render(line) ? bare : line;
}

/** A line that no store would write was added by hand, and is kept as an entry or a note. */
export function readOwnMarkdown({ file, text }: Source): SourcePart[] {
  const parts: SourcePart[] = [];
  const successors = new Map<SourcePart, string | undefined>();
  let section: Section = "notes";
  let open: SourcePart | undefined;
  const start = (index: number, where: Section, first: string): SourcePart => {
    const part: SourcePart = { file, line: index + 1, section: where, content: { text: first } };
    parts.push(part);
    return part;
  };
  const lines = text.replace(OPENING, (opening) => opening.replace(/[^\n]/g, "")).split("\n");
  for (const [index, line] of withoutTasks(lines)
    .map((one) => one.trimEnd())
    .entries()) {
    const titled = SECTIONS.find((name) => line === `## ${titleOf(name)}`);
    const [entry, quoted, detail, lineage] = [ENTRY, QUOTED, DETAIL, LINEAGE].map((form) =>
      form.exec(line),
    );
    const home = sectionOf(entry?.[1] ?? "");
    const field = [...TEXT_FIELDS.slice(1), ...LIST_FIELDS].find((name) => name === detail?.[1]);
    if (line === "" || line === "_None._" || CHALLENGE_LINE.test(line)) continue;
    if (titled || /^#+ /.test(line)) {
      section = titled ?? "notes";
      open = titled ? undefined : start(index, section, line.replace(/^#+ /, ""));
    } else if (entry && home) {
      open = start(index, home, unescaped(entry[2] ?? "", escapeInline));
      Object.assign(open, { id: entry[1], author_ref: entry[3] });
    } else if (open && lineage) {
      if (lineage[1]) successors.set(open, lineage[2]);
    } else if (
      open &&
      field &&
      (field === "evidence" || field === "refs" || !open.content[field])
    ) {
      const value = unescaped(detail?.[2] ?? "", escapeInline);
      if (field === "evidence" || field === "refs")
        open.content[field] = [...(open.content[field] ?? []), value];
      else open.content[field] = value;
    } else {
      const words = quoted ? unescaped(quoted[1] ?? "", blockQuote) : line;
      if (open && (quoted || isTextSection(section) || /^\s/.test(line)))
        open.content.text += `\n${words}`;
      else open = start(index, section, words.replace(/^[-*+] /, ""));
    }
  }
  const byId = new Map(parts.map((part) => [part.id, part]));
  for (const [part, id] of successors) part.retired = { successor: id ? byId.get(id) : undefined };
  return parts;
}

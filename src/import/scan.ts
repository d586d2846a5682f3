/**
 * Cuts Markdown into titles, rules and blocks, in one pass over its lines. A CommonMark parser
 * (mdast) is much slower on a long list, and swallows the tags and labels that people use as
 * headings.
 */
import { type Block, cellsOf, type TextItem } from "./blocks.ts";

export type Scanned<Title> = { block: Block } | { title: Title; line: number } | { rule: true };

/** Says whether a line is a title. `underline` is the row of = or - below it, if there is one. */
export type TitleOf<Title> = (line: string, underline?: string) => Title | undefined;

const BULLET = new RegExp(
  "^(\\s*)(?:[-*+](?:\\s+|$)|(\\d{1,9})(?:[.)](?:\\s+|$)|[、．）]\\s*)|[•・●▪◦]\\s*|" +
    "(?=\\[[ xX]\\] ))(?:\\[([ xX])\\](?:\\s+|$))?",
);
const FENCE = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})/;
const UNDERLINE = /^ {0,3}(?:={3,}|-{3,})\s*$/;

const indentOf = (line: string): number => line.length - line.trimStart().length;
const isRule = (line: string): boolean =>
  /^(?:-{3,}|\*{3,}|_{3,}|={3,})$/.test(line.replace(/\s/g, ""));
const isRuler = (line: string): boolean =>
  line.includes("|") && line.includes("-") && !/[^\s|:-]/.test(line);

class Scanner<Title> {
  /** A comment that is never closed is prose. */
  private readonly lastClosing: number;

  constructor(
    private readonly lines: readonly string[],
    private readonly titleOf: TitleOf<Title>,
  ) {
    this.lastClosing = lines.findLastIndex((line) => line.includes("-->"));
  }

  *pieces(): Generator<Scanned<Title>> {
    for (let at = 0; at < this.lines.length; ) {
      const line = this.line(at);
      const underlined =
        UNDERLINE.test(this.line(at + 1)) && !BULLET.test(line) && !this.isVerbatim(at);
      const underline = underlined ? this.line(at + 1).trim() : undefined;
      if (!line.trim()) {
        at++;
      } else if (isRule(line)) {
        yield { rule: true };
        at++;
      } else {
        const title = this.titleOf(line, underline);
        const block = title ? undefined : this.blockAt(at);
        if (title) yield { title, line: at + 1 };
        else if (block) yield { block: block.block };
        at = block?.end ?? at + (underline ? 2 : 1);
      }
    }
  }

  private line(at: number): string {
    return this.lines[at] ?? "";
  }

  private isVerbatim(at: number): boolean {
    return (
      FENCE.test(this.line(at)) ||
      (this.line(at).trimStart().startsWith("<!--") && at <= this.lastClosing)
    );
  }

  /** The line after the fence or comment that starts here, or else the next line. */
  private after(at: number): number {
    if (!this.isVerbatim(at)) return at + 1;
    const fence = FENCE.exec(this.line(at))?.[1];
    const closes = (line: string): boolean =>
      fence ? line.trim().startsWith(fence) && !/[^`~]/.test(line.trim()) : line.includes("-->");
    let end = fence ? at + 1 : at;
    while (end < this.lines.length && !closes(this.line(end))) end++;
    return end + 1;
  }

  /** Whether the line starts something else than more of the text above it. */
  private interrupts(at: number): boolean {
    const line = this.line(at);
    const bullet = BULLET.exec(line);
    if (bullet) return (bullet[2] ?? "1") === "1";
    return (
      !line.trim() ||
      isRule(line) ||
      this.isVerbatim(at) ||
      isRuler(this.line(at + 1)) ||
      !!this.titleOf(line)
    );
  }

  private blockAt(start: number): { block: Block; end: number } {
    const finish = (
      kind: Block["kind"],
      end: number,
      items: TextItem[] = [],
    ): { block: Block; end: number } => {
      const text = this.lines.slice(start, end).join("\n").trimEnd();
      return { block: { kind, line: start + 1, text, items }, end };
    };
    if (BULLET.test(this.line(start))) {
      const { items, end } = this.listAt(start);
      return finish("list", end, items);
    }
    if (this.isVerbatim(start)) return finish("verbatim", this.after(start));
    let end = start + 1;
    while (end < this.lines.length && !this.interrupts(end)) end++;
    if (end <= start + 2 || !isRuler(this.line(start + 1))) return finish("prose", end);
    const names = cellsOf(this.line(start));
    const rows = this.lines
      .slice(start + 2, end)
      .map((row, index) => ({ line: start + 3 + index, text: rowOf(names, row) }));
    const filled = rows.filter(({ text }) => text);
    // A column that is empty throughout would lose its name.
    const unused = names.filter((name) => !filled.some(({ text }) => text.includes(name)));
    if (filled[0]) filled[0].text += unused.map((name) => `; ${name}:`).join("");
    return filled.length > 0 ? finish("table", end, filled) : finish("prose", end);
  }

  /** `within` is the end of the item that a nested list stands in. */
  private listAt(start: number, within?: number): { items: TextItem[]; end: number } {
    const limit = within ?? this.lines.length;
    const margin = indentOf(this.line(start));
    const isItem = (at: number): boolean => {
      const line = this.line(at);
      return (
        BULLET.test(line) &&
        !isRule(line) &&
        indentOf(line) <= margin + (line.startsWith("\t") ? 0 : 1)
      );
    };
    const items: TextItem[] = [];
    let [at, end] = [start, start];
    while (at < limit && isItem(at)) {
      const first = at;
      for (end = at = this.after(at); at < limit && !isItem(at); ) {
        const line = this.line(at);
        if (!line.trim()) at++;
        else if (
          indentOf(line) > margin ||
          (at === end && !this.interrupts(at) && !/^(?:\*\*|\|)/.test(line))
        )
          end = at = this.after(at);
        else break;
      }
      const item = this.itemAt(first, end, within === undefined);
      // Markdown counts on where every item is typed as "1.".
      const before = items.at(-1)?.number;
      if (item.number === 1 && before !== undefined) item.number = before + 1;
      items.push(item);
    }
    return { items, end };
  }

  private itemAt(start: number, end: number, withNested: boolean): TextItem {
    const [first = "", ...rest] = this.lines.slice(start, end);
    const [bullet = "", , digits, box] = BULLET.exec(first) ?? [];
    const indent = rest.reduce(
      (least, line) => (line.trim() ? Math.min(least, indentOf(line)) : least),
      Infinity,
    );
    const text = [first.slice(bullet.length), ...rest.map((line) => line.slice(indent))]
      .join("\n")
      .trim();
    const inner =
      withNested && BULLET.test(rest[0] ?? "") ? this.listAt(start + 1, end) : undefined;
    return {
      line: start + 1,
      text,
      number: digits === undefined ? undefined : Number(digits),
      checked: box === undefined ? undefined : box !== " ",
      nested: inner?.end === end ? inner.items : undefined,
    };
  }
}

/** A cell means little without the name of its column. */
function rowOf(names: readonly string[], row: string): string {
  return cellsOf(row)
    .flatMap((cell, index) => (cell ? [names[index] ? `${names[index]}: ${cell}` : cell] : []))
    .join("; ");
}

export function scan<Title>(
  lines: readonly string[],
  titleOf: TitleOf<Title>,
): Iterable<Scanned<Title>> {
  return new Scanner(lines, titleOf).pieces();
}

/** Finds a part among earlier imports of its file, however they cut, titled and sorted it. */
import { type Content, plain, TEXT_FIELDS } from "../document/entry.ts";
import { findRequest, type ProposalRecord } from "../gate/fold/proposals.ts";
import type { Sql } from "../store/sql.ts";
import type { SourcePart } from "./part.ts";

/** What a reader may add to a line or take from it: bullets, numbers, boxes and emphasis. */
const MARKER = /^(?:[\s>]|\\?#+\s|[-*+•]\s|\d{1,3}[.)]\s|\[[ x]\])+/;
const MARKUP = /[*`\\|]/g;
const JOINT = /^[\s:：›—–-]+|[\s:：]+$/g;
const BRACKET_CHARACTERS = 400;
const RULE = /^[-=_~\s:]*$/;
const ORIGIN = /^Imported by .*? from (?:[^›]*\/)?([^›/]*?)(?::\d+)?(?: ›|, where it was|$)/;

interface Earlier {
  record: ProposalRecord;
  /** Its words, and the headings that it stood under. */
  context: string;
  /** Its lines that had an empty box. */
  unticked: Set<string>;
}

function bare(line: string): string {
  return plain(plain(line).replace(MARKER, "").replace(MARKUP, " "))
    .replace(MARKER, "")
    .replace(JOINT, "")
    .replace(/ (?=[:：,.;)])/g, "");
}

/** A rule names its headings in brackets, on a line before it or at its end. */
function withoutBrackets(line: string, titles: readonly string[]): string {
  for (const { index } of line.slice(-BRACKET_CHARACTERS).matchAll(/(?<=^| )\(/g)) {
    const at = index + Math.max(0, line.length - BRACKET_CHARACTERS);
    const inside = line.slice(at + 1, -1).split(" › ");
    if (line.endsWith(")") && inside.some((one) => titles.includes(bare(one))))
      return line.slice(0, at);
  }
  return line;
}

function linesOf(content: Partial<Content>, titles: readonly string[]): string[] {
  return [...TEXT_FIELDS.map((field) => content[field] ?? ""), ...(content.evidence ?? [])]
    .flatMap((text) => text.split("\n"))
    .flatMap((line) => withoutBrackets(line, titles).split(" › "))
    .map(bare)
    .filter((line) => !RULE.test(line));
}

/** A table's rows as they read when each is a part: "City: Moab; Reason: too few". */
function rowsOf(text: string): string[] {
  return (text.match(/(?:^ *\|.*(?:\n|$)){3,}/gm) ?? []).flatMap((table) => {
    const [names = [], , ...rows] = table.split("\n").map((row) => row.split("|").map(bare));
    return rows.map((row) =>
      row.flatMap((cell, at) => (cell ? bare(`${names[at] ?? ""}: ${cell}`) : [])).join("; "),
    );
  });
}

function boxed(text: string, box: "[x]" | "[ ]"): Set<string> {
  const hasBox = (line: string): boolean => MARKER.exec(plain(line))?.[0].includes(box) ?? false;
  return new Set(text.split("\n").flatMap((line) => (hasBox(line) ? bare(line) : [])));
}

/** The line without a heading that was put before it. */
function untitled(line: string, titles: readonly string[]): string {
  const title = titles.find((one) => line.startsWith(`${one}:`) || line.startsWith(`${one}：`));
  return title ? bare(line.slice(title.length + 1)) : line;
}

export class EarlierImports {
  /** By the file's name and a line. It is read only once a part needs it. */
  private byLine?: Map<string, Earlier[]>;

  constructor(
    private readonly sql: Sql,
    private readonly isUndone: (record: ProposalRecord) => boolean,
  ) {}

  /** If every line of the part came in before: the proposal that brought the first. */
  find(part: SourcePart): ProposalRecord | undefined {
    this.byLine ??= this.index();
    if (this.byLine.size === 0) return undefined;
    const name = part.file.split("/").at(-1);
    const titles = (part.under ?? []).map(bare).filter(Boolean);
    const lines = linesOf(part.content, titles);
    const body = lines.filter((line) => !titles.includes(line));
    // "Add tests" says something else under "API" than under "UI", if the text names the heading.
    const named = titles.findLast((title) => lines.some((line) => line.startsWith(title))) ?? "";
    const ticked = boxed(part.content.text, "[x]");
    const isDone = (line: string): boolean => part.section === "completed" || ticked.has(line);
    const found = (body.length > 0 ? body : lines).map((line) =>
      [line, untitled(line, titles)]
        .flatMap((form) =>
          (this.byLine?.get(`${name}\n${form}`) ?? []).filter(
            ({ unticked }) => !(isDone(line) && unticked.has(form)),
          ),
        )
        .find((one) => one.context.includes(named) && !hasMoved(part, one, titles.at(-1))),
    );
    return found.every(Boolean) ? found[0]?.record : undefined;
  }

  private index(): Map<string, Earlier[]> {
    const byLine = new Map<string, Earlier[]>();
    const requests = this.sql.column<string>(
      "SELECT request_id FROM proposals WHERE request_id > 'import:' AND request_id < 'import;'",
    );
    for (const request of requests) {
      const record = findRequest(this.sql, request) as ProposalRecord;
      if (this.isUndone(record)) continue;
      const { summary = "", content } = record.proposal;
      const name = ORIGIN.exec(summary)?.[1];
      const titles = summary.split(" › ").slice(1).map(bare);
      const { text = "" } = content;
      const lines = [...linesOf(content, titles), ...rowsOf(text)];
      const unticked = boxed(text, "[ ]");
      const earlier = { record, unticked, context: [...titles, ...lines].join("\n") };
      // A goal or a state that the store could not take became a note under that label.
      const labels = [...titles, "goal", "current state"];
      for (const line of new Set([...lines, ...lines.map((one) => untitled(one, labels))])) {
        const key = `${name}\n${line}`;
        if (!byLine.get(key)?.push(earlier)) byLine.set(key, [earlier]);
      }
    }
    return byLine;
  }
}

/** The same words are news once the file's author has ticked, retired or moved them. */
function hasMoved(part: SourcePart, { record, context }: Earlier, heading = ""): boolean {
  const { section, historical } = record.proposal;
  if (Boolean(historical) !== Boolean(part.retired)) return true;
  if (section === (part.guess ?? part.section) || section === "notes") return false;
  if (section === "current_state") return false;
  return (part.guess ?? part.section) === "completed" || !context.includes(heading);
}

/**
 * A decision record as one entry: what was decided is its text, and the rest of the record is its
 * basis.
 */
import { basename } from "node:path";
import type { Item } from "./blocks.ts";
import { DECISION, divide, isGrounds } from "./divide.ts";
import type { Part } from "./part.ts";
import { type Standing, standingOf } from "./standing.ts";
import {
  fieldStatements,
  matterOf,
  matterStatements,
  STATUS,
  statementsOf,
  titleStatements,
} from "./statements.ts";
import { senseOf } from "./titles.ts";
import { bodyOf, headOf, type Outline, type Topic } from "./topic.ts";

export interface DecisionRecord {
  part: Part;
  standing: Standing;
  /** How other records name it: by its file's name without the ending, or by its number. */
  stem?: string;
  number?: string;
}

/** An id such as ADR-0012, D4 or DEC-2026-08-30-06. */
export const RECORD_ID =
  "(?:adr|dec|decision|dr|ad|dd|d|决策)[ _#‑-]{0,2}(\\d{1,8}(?:-\\d{1,4}\\b)*)";
const OPENS_WITH_ID = new RegExp(
  `^[^\\p{L}\\p{N}]*(?:id: [*_]*)?${RECORD_ID}(?![\\p{L}\\d]|\\.\\d)`,
  "iu",
);
const NUMBERED_FILE = /^(?:[a-z]{1,8}[-_ ]?)?(\d{1,5})(?:[-_ ](?!\d\d[-_]\d\d)|(?<=^adr.*)\.)/i;

export function plainNumber(digits: string): string {
  return digits.replace(/\b0+(?=\d)/g, "");
}

export function idIn(title: string): string | undefined {
  const [, digits] = OPENS_WITH_ID.exec(title) ?? [];
  return digits && plainNumber(digits);
}

export function stemOf(path: string): string {
  return basename(path)
    .replace(/\.\w+$/, "")
    .toLowerCase();
}

/** Whether the whole file is one record, and not a log of them or a handoff. */
export function isRecordFile(file: string, { root, frontMatter = "" }: Outline): boolean {
  const top = headOf(root) ?? root;
  const has = (name: RegExp): boolean => top.children.some(({ title }) => name.test(title));
  const isNumbered = NUMBERED_FILE.test(basename(file));
  if (!isNumbered && top.children.filter(({ title }) => idIn(title)).length > 1) return false;
  if (idIn(top.title) || (/^adr/i.test(basename(file)) && isNumbered)) return true;
  const { status } = standingOf([...matterStatements(frontMatter), ...statementsOf(top)], "");
  const decides = top.children.some(
    ({ title }) => DECISION.test(title) && !/decisions/i.test(title),
  );
  const tracksWork = top.children.some(({ title }) =>
    /^(?:next_actions|completed|blockers)$/.test(senseOf(title)?.meaning ?? ""),
  );
  if (decides && (status || has(/consequences/i))) return isNumbered || !tracksWork;
  if (/hand[ _-]?(?:off|over)|交接|引き?継ぎ?/i.test(`${basename(file)} ${top.title}`))
    return false;
  if (decides) return isNumbered || (has(/^context/i) && !tracksWork);
  return (
    isNumbered && (status !== undefined || has(DECISION)) && (!tracksWork || has(/consequences/i))
  );
}

function join(...texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join("\n");
}

/** A record under a heading of its own. */
export function recordOfTopic(
  file: string,
  topic: Topic,
  more: readonly string[] = [],
): DecisionRecord {
  const { decided, basis } = divide(topic);
  const content = { text: join(topic.title, decided), basis };
  const id = idIn(topic.title);
  const counted = /^#?(\d{1,4})[.):]? /.exec(topic.title)?.[1];
  return {
    part: {
      file,
      line: topic.line,
      section: "decisions",
      content,
      record: id && `${basename(file)}#${id}`,
    },
    standing: standingOf([...more, ...statementsOf(topic)], bodyOf(topic)),
    number: id ?? (counted && plainNumber(counted)),
  };
}

/** A record that is a bullet or a table's row. */
export function recordOfItem(file: string, { line, text }: Item): DecisionRecord {
  const statements = [...titleStatements(text.split("\n", 1)[0] ?? ""), ...fieldStatements(text)];
  const number = idIn(text);
  const record = number && `${basename(file)}#${number}`;
  const part: Part = { file, line, section: "decisions", content: { text }, record };
  return { part, standing: standingOf(statements, text), number };
}

export function recordOfFile(file: string, { root, frontMatter = "" }: Outline): DecisionRecord {
  const [first, ...later] = root.children;
  const { title } = matterOf(frontMatter);
  const isTitle =
    first?.level === 1 &&
    !DECISION.test(first.title) &&
    !STATUS.test(first.title) &&
    !isGrounds(first.title);
  const topic: Topic = isTitle
    ? {
        ...first,
        blocks: [...root.blocks, ...first.blocks],
        children: [...first.children, ...later],
      }
    : { ...root, title: typeof title === "string" && title ? title : stemOf(file) };
  const { part, standing, number } = recordOfTopic(file, topic, matterStatements(frontMatter));
  const content = {
    ...part.content,
    basis: join(part.content.basis, frontMatter),
    refs: [basename(file)],
  };
  const [stem, filed] = [stemOf(file), NUMBERED_FILE.exec(basename(file))?.[1]];
  return {
    part: { ...part, content, record: stem },
    standing,
    stem,
    number: filed ? plainNumber(filed) : number,
  };
}

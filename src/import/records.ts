/** A decision record as one entry: the decision is its text, and the rest is its basis. */
import { basename, dirname } from "node:path";
import {
  type AdrStatus,
  adrStatusOf,
  fieldStatements,
  frontMatterFields,
  frontMatterStatements,
  statementsOf,
  titleStatements,
} from "./adr-status.ts";
import { labelOf, type TextItem } from "./blocks.ts";
import { DECISION, divide, divideRow, isDecisionHeading, isRationale } from "./divide.ts";
import type { SourcePart } from "./part.ts";
import { STATUS } from "./status-words.ts";
import { matchTitle } from "./titles.ts";
import { bodyOf, headOf, type Outline, type Topic } from "./topic.ts";

export { isRationale };

export interface DecisionRecord {
  part: SourcePart;
  adrStatus: AdrStatus;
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

/** A record may have a folder of its own, which then names it. */
export function recordName(path: string): string {
  const folder = basename(dirname(path));
  const isInFolder = /^(?:readme|_?index)$/.test(stemOf(path)) && NUMBERED_FILE.test(folder);
  return isInFolder ? `${folder}.md` : basename(path);
}

export function stemOf(path: string): string {
  return basename(path)
    .replace(/\.\w+$/, "")
    .toLowerCase();
}

const Y_STATEMENT = /^\W{0,9}in the context of\b[\s\S]{1,600}?\bwe (?:have )?decided\b/im;

function isNoRecord({ title }: Topic): boolean {
  return STATUS.test(title) || isRationale(title) || isDecisionHeading(title);
}

/** Whether the whole file is one record, and not a log of them or a handoff. */
export function isRecordFile(file: string, { root, frontMatter = "" }: Outline): boolean {
  const top = headOf(root) ?? root;
  const has = (name: RegExp): boolean => top.children.some(({ title }) => name.test(title));
  const isNumbered = NUMBERED_FILE.test(recordName(file));
  if (!isNumbered && top.children.filter(({ title }) => idIn(title)).length > 1) return false;
  if (idIn(top.title) || (/^adr/i.test(basename(file)) && isNumbered)) return true;
  const { state, unknown } = adrStatusOf(
    [...frontMatterStatements(frontMatter), ...statementsOf(top)],
    "",
  );
  const decides = top.children.some(
    ({ title }) => DECISION.test(title) && !/decisions/i.test(title),
  );
  const tracksWork = top.children.some(({ title }) =>
    /^(?:next_actions|completed|blockers)$/.test(matchTitle(title)?.meaning ?? ""),
  );
  if (decides && (state || has(/consequences/i) || (unknown && has(/^context/i))))
    return isNumbered || !tracksWork;
  if (/hand[ _-]?(?:off|over)|交接|引き?継ぎ?/i.test(`${basename(file)} ${top.title}`))
    return false;
  if (decides) return isNumbered || (has(/^context/i) && !tracksWork);
  if (Y_STATEMENT.test(bodyOf(top)) && !tracksWork && top.children.every(isNoRecord)) return true;
  const hasForm = state !== undefined || top.children.some(({ title }) => isDecisionHeading(title));
  return isNumbered && hasForm && (!tracksWork || has(/consequences/i));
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
    adrStatus: adrStatusOf([...more, ...statementsOf(topic)], bodyOf(topic)),
    number: id ?? (counted && plainNumber(counted)),
  };
}

/** A record that is a bullet or a table's row. */
export function recordOfItem(file: string, { line, text }: TextItem): DecisionRecord {
  const statements = [...titleStatements(text.split("\n", 1)[0] ?? ""), ...fieldStatements(text)];
  const number = idIn(text);
  const record = number && `${basename(file)}#${number}`;
  const { decided, basis } = divideRow(text);
  const content = basis ? { text: decided, basis } : { text };
  const part: SourcePart = { file, line, section: "decisions", content, record };
  const adrStatus = adrStatusOf(statements, text);
  // A bullet that opens with "Status:" is a decision about one.
  if (STATUS.test(labelOf(text)?.label ?? "") && !text.includes("; "))
    adrStatus.unknown = undefined;
  return { part, adrStatus, number };
}

export function recordOfFile(file: string, { root, frontMatter = "" }: Outline): DecisionRecord {
  const [first, ...later] = root.children;
  const { title } = frontMatterFields(frontMatter);
  const isTitle =
    first?.level === 1 &&
    !DECISION.test(first.title) &&
    !STATUS.test(first.title) &&
    !isRationale(first.title);
  const topic: Topic = isTitle
    ? {
        ...first,
        blocks: [...root.blocks, ...first.blocks],
        children: [...first.children, ...later],
      }
    : { ...root, title: typeof title === "string" && title ? title : stemOf(file) };
  const { part, adrStatus, number } = recordOfTopic(
    file,
    topic,
    frontMatterStatements(frontMatter),
  );
  const content = {
    ...part.content,
    basis: join(part.content.basis, frontMatter),
    refs: [recordName(file)],
  };
  const [stem, filed] = [stemOf(recordName(file)), NUMBERED_FILE.exec(recordName(file))?.[1]];
  return {
    part: { ...part, content, record: stem },
    adrStatus,
    stem,
    number: filed ? plainNumber(filed) : number,
  };
}

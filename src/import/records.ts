/** A decision record as one entry: the decision is its text, and the rest is its basis. */
import { basename } from "node:path";
import {
  type AdrStatus,
  adrStatusOf,
  fieldStatements,
  frontMatterFields,
  frontMatterStatements,
  STATUS,
  statementsOf,
  titleStatements,
} from "./adr-status.ts";
import type { TextItem } from "./blocks.ts";
import { asBullet, type Block, fieldsOf, labelOf } from "./blocks.ts";
import type { SourcePart } from "./part.ts";
import { matchTitle } from "./titles.ts";
import { bodyOf, headOf, isLabel, type Outline, type Topic } from "./topic.ts";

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
  const { state } = adrStatusOf([...frontMatterStatements(frontMatter), ...statementsOf(top)], "");
  const decides = top.children.some(
    ({ title }) => DECISION.test(title) && !/decisions/i.test(title),
  );
  const tracksWork = top.children.some(({ title }) =>
    /^(?:next_actions|completed|blockers)$/.test(matchTitle(title)?.meaning ?? ""),
  );
  if (decides && (state || has(/consequences/i))) return isNumbered || !tracksWork;
  if (/hand[ _-]?(?:off|over)|交接|引き?継ぎ?/i.test(`${basename(file)} ${top.title}`))
    return false;
  if (decides) return isNumbered || (has(/^context/i) && !tracksWork);
  return (
    isNumbered && (state !== undefined || has(DECISION)) && (!tracksWork || has(/consequences/i))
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
    adrStatus: adrStatusOf([...more, ...statementsOf(topic)], bodyOf(topic)),
    number: id ?? (counted && plainNumber(counted)),
  };
}

/** A record that is a bullet or a table's row. */
export function recordOfItem(file: string, { line, text }: TextItem): DecisionRecord {
  const statements = [...titleStatements(text.split("\n", 1)[0] ?? ""), ...fieldStatements(text)];
  const number = idIn(text);
  const record = number && `${basename(file)}#${number}`;
  const part: SourcePart = { file, line, section: "decisions", content: { text }, record };
  return { part, adrStatus: adrStatusOf(statements, text), number };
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
    refs: [basename(file)],
  };
  const [stem, filed] = [stemOf(file), NUMBERED_FILE.exec(basename(file))?.[1]];
  return {
    part: { ...part, content, record: stem },
    adrStatus,
    stem,
    number: filed ? plainNumber(filed) : number,
  };
}

interface Divided {
  decided: string;
  basis: string;
}

export const DECISION = new RegExp(
  "^[^\\p{L}]*(?:the )?(?:decisions?(?: outcome)?|decided|chosen(?: option)?|决策|" +
    "决定|決定(?:事項|内容)?|결정|решение|decisi[oó]n|décision|decisão|" +
    "entscheidung)[^\\p{L}]*$",
  "iu",
);
const PROPOSAL = /^(?:proposal|outcome|resolution)$/i;
const RATIONALE = new RegExp(
  "^(?:why\\b.*|rationale|reason(?:s|ing)?|because|context|background|" +
    "(?:\\w+ )?consequences?|confirmation|alternatives?.*|options.*|trade-?offs?|" +
    "impact|理由|原因|背景|影响|選択肢)$",
  "i",
);

export function isRationale(label: string): boolean {
  return RATIONALE.test(label);
}

/** Splits a record's body into what was decided and everything else. */
function divide(topic: Topic): Divided {
  const { decided, basis } = sections(topic);
  const cut = endOfStatement(decided);
  return {
    decided: decided.slice(0, cut).trim(),
    basis: `${decided.slice(cut)}\n\n${basis}`.trim(),
  };
}

/** A record's labelled lines, bullets and paragraphs as one run of blocks. */
function fieldBlocks({ blocks, children }: Topic): Block[] {
  const own = blocks.flatMap((block): Block[] => {
    if (block.kind === "prose") return fieldsOf(block).map((field) => ({ ...block, ...field }));
    const isForm =
      block.kind === "list" &&
      block.items.some(({ text }) => DECISION.test(labelOf(text)?.label ?? ""));
    return isForm
      ? block.items.map((item) => ({ ...block, line: item.line, text: asBullet(item) }))
      : [block];
  });
  const labels = children.filter(isLabel).flatMap((child): Block[] => {
    const [first, ...rest] = fieldBlocks(child);
    const text = `**${child.title}:**\n${first?.text ?? ""}`.trim();
    const opens = first && !labelOf(first.text);
    return [
      { kind: "prose", line: child.line, text: opens ? text : `**${child.title}:**`, items: [] },
      ...(opens || !first ? [] : [first]),
      ...rest,
    ];
  });
  return [...own, ...labels].sort((one, other) => one.line - other.line);
}

function sections(topic: Topic): Divided {
  const headings = topic.children.filter((child) => !isLabel(child));
  const [section] = [DECISION, PROPOSAL].flatMap((name) =>
    headings.filter(({ title }) => name.test(title)),
  );
  if (section) {
    const { asides = [], own = [] } = Object.groupBy(section.children, ({ title }) =>
      isRationale(title) ? "asides" : "own",
    );
    const others = [...topic.children.filter((child) => child !== section), ...asides];
    return {
      decided: bodyOf({ ...section, children: own }),
      basis: bodyOf({ ...topic, children: others }),
    };
  }
  const blocks = fieldBlocks(topic);
  const labels = blocks.map(({ text }) => labelOf(text.replace(/^- /, ""))?.label ?? "");
  const named = labels.findIndex((label) => DECISION.test(label));
  const start = Math.max(0, named);
  const length = labels.slice(start).findIndex(isRationale);
  const own = blocks.splice(start, length < 0 ? blocks.length : length);
  const { plain = [], others = [] } = Object.groupBy(headings, ({ title }) =>
    length >= 0 || named >= 0 || isRationale(title) || STATUS.test(title) ? "others" : "plain",
  );
  return {
    decided: bodyOf({ blocks: own, children: plain }),
    basis: bodyOf({ blocks, children: others }),
  };
}

const FORM_FIELD = /^(?:date|status|deciders?|owner|author|日期|状态)$/i;
const LONGEST_STATEMENT = 500;

/**
 * A brief shows a decision's text and the judge weighs it, so of a long one that is the opening
 * alone: its first paragraph, or the first lines of that. The rest leads its basis.
 */
function endOfStatement(decided: string): number {
  if (decided.length <= LONGEST_STATEMENT) return decided.length;
  const lines = (decided.split(/^ *(?:```|~~~)/m, 1)[0] ?? "").split("\n");
  let [end, sentence] = [-1, 0];
  for (const [index, line] of lines.entries()) {
    end += line.length + 1;
    if (end > LONGEST_STATEMENT && sentence > 0) return sentence;
    const leadsOn =
      /^\s*$|^[#!]|[:：]\**$/.test(line) ||
      FORM_FIELD.test(labelOf(line.replace(/^[-*] /, ""))?.label ?? "");
    if (leadsOn) continue;
    if (!lines[index + 1]?.trim()) return end;
    if (/[.!?。！？][*_)]*\s*$/.test(line) || /^\s*(?:[-*+|]|\d+\.)/.test(lines[index + 1] ?? ""))
      sentence = end;
  }
  return decided.length;
}

/** Splits a decision record into what was decided and everything else. */
import { asBullet, type Block, fieldsOf, labelOf } from "./blocks.ts";
import { LINK_LABEL } from "./replacement.ts";
import { type Divided, decidingParagraph, isMetadata, statementIn } from "./statement.ts";
import { STATUS } from "./status-words.ts";
import { bodyOf, isLabel, type Topic } from "./topic.ts";

const DECIDED =
  "(?:the |our |final )?(?:decisions?(?: outcome| made| taken)?|decided|chosen(?: option)?|" +
  "决策(?:结果|内容)?|決策|决定|決定(?:事項|内容)?|결정(?: ?사항)?|(?:принятое )?решение|" +
  "decisi[oó]n(?:e| tomada)?|décision|decisão|entscheidung|beschluss|besluit|beslissing|decyzja)";
export const DECISION = new RegExp(`^[^\\p{L}]*${DECIDED}[^\\p{L}]*$`, "iu");
/** "Decision: key format", "Decision and rationale", "決定 (Decision)". */
const NAMED_DECISION = new RegExp(
  `^[^\\p{L}]*${DECIDED}(?: \\d+)?(?:\\s*[:：(（/&—–]| - | and )`,
  "iu",
);
const PROPOSAL = new RegExp(
  "^[^\\p{L}]*(?:proposal|outcome|resolution|conclusion|recommendation|ergebnis|結論|结论|" +
    "(?:(?:proposed|chosen|selected) )?(?:solution|approach|design))$",
  "iu",
);
const RATIONALE = new RegExp(
  "^(?:why\\b.*|rationale|reason(?:s|ing)?|because|context|background|justification|" +
    "(?:\\w+ )?consequences?|confirmation|alternatives?.*|options.*|trade-?offs?|impact|" +
    "kontext|konsequenzen|begründung|contexte|conséquences|contexto|consecuencias|" +
    "consequências|contesto|conseguenze|контекст|последствия|обоснование|" +
    "理由|原因|背景|影响|后果|上下文|選択肢|影響|コンテキスト|배경|맥락|이유)$",
  "i",
);
const ASIDE = new RegExp(
  "^(?:context |problem|motivation|considered|decision (?:drivers|makers|criteria)|pros\\b|" +
    "(?:links|references|related.*|more information|see also|notes|changelog|history|risks|" +
    "assumptions|implications|metadata|(?:table of )?contents|terms|terminology|definitions|" +
    "glossary|begriffe|glossar|glossaire|glosario|术语|用語)$)",
  "i",
);

export function isRationale(label: string): boolean {
  return RATIONALE.test(label);
}

export function isDecisionHeading(title: string): boolean {
  return DECISION.test(title) || NAMED_DECISION.test(title);
}

function isAside(title: string): boolean {
  const name = title.replace(/^[^\p{L}]+|[^\p{L}]+$/gu, "");
  const isField = STATUS.test(name) || LINK_LABEL.test(name) || isMetadata(name);
  return isField || isRationale(name) || ASIDE.test(name);
}

export function divide(topic: Topic): Divided {
  const found = sections(topic);
  const { decided, basis } = statementIn(found.decided);
  const rest = `${basis}\n\n${found.basis}`.trim();
  // With no place of its own, a decision may still stand in the context.
  return decided ? { decided, basis: rest } : decidingParagraph(rest);
}

function cellsIn(row: string): string[] {
  return row.includes("\n") ? [] : row.split(/; (?=[^:;]{1,40}: )/);
}

/** "Question: Currency; Decision: Euros" is a question no longer, unlike "Decision: TBD". */
export function isAnswered(row: string): boolean {
  return cellsIn(row).some((cell) => {
    const { label = "", rest = "" } = labelOf(cell) ?? {};
    const isOpen = /^[\p{P}\s]*(?:(?:tbd|pending|open|undecided)[\p{P}\s]*)?$/iu.test(rest);
    return (DECISION.test(label) || /^(?:answer|choice|resolution)$/i.test(label)) && !isOpen;
  });
}

/** A table's row, whose cells are "Name: value", less its date, author and reasons. */
export function divideRow(text: string): Divided {
  const cells = cellsIn(text);
  const { others = [], own = [] } = Object.groupBy(cells, (cell) => {
    const label = labelOf(cell)?.label ?? "";
    return isMetadata(label) || isRationale(label) ? "others" : "own";
  });
  const isRow = cells.some((cell) => DECISION.test(labelOf(cell)?.label ?? ""));
  return isRow
    ? { decided: own.join("; "), basis: others.join("; ") }
    : { decided: text, basis: "" };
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

/** The record with the headings that hold its decision as the only text of their kind. */
function underHeadings(topic: Topic, chosen: readonly Topic[]): Divided {
  const isApart = ({ title }: Topic): boolean => isAside(title) && !isDecisionHeading(title);
  const decided = chosen.map((section) => {
    const body = bodyOf({ ...section, children: section.children.filter((one) => !isApart(one)) });
    // In "Decision: use a queue" the heading has a part of the words.
    return /[:：—–]\s*\S| - /.test(section.title) ? `${section.title}\n${body}` : body;
  });
  const others = topic.children.flatMap((child) =>
    chosen.includes(child) ? child.children.filter(isApart) : [child],
  );
  return { decided: decided.join("\n\n"), basis: bodyOf({ ...topic, children: others }) };
}

function sections(topic: Topic): Divided {
  const headings = topic.children.filter((child) => !isLabel(child));
  const chosen = headings.filter(({ title }) => isDecisionHeading(title));
  if (chosen.length === 0) chosen.push(...headings.filter(({ title }) => PROPOSAL.test(title)));
  if (chosen.length > 0) return underHeadings(topic, chosen);
  const blocks = fieldBlocks(topic);
  const labels = blocks.map(({ text }) => labelOf(text.replace(/^- /, ""))?.label ?? "");
  const named = labels.findIndex((label) => DECISION.test(label));
  const start = Math.max(0, named);
  const length = labels.slice(start).findIndex(isRationale);
  const own = blocks.splice(start, length < 0 ? blocks.length : length);
  const { plain = [], others = [] } = Object.groupBy(headings, ({ title }) =>
    length >= 0 || named >= 0 || isAside(title) ? "others" : "plain",
  );
  return {
    decided: bodyOf({ blocks: own, children: plain }),
    basis: bodyOf({ blocks, children: others }),
  };
}

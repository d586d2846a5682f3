/** Parts a decision record's body into what was decided and everything else. */
import { asBullet, type Block, fieldsOf, labelOf } from "./blocks.ts";
import { STATUS } from "./statements.ts";
import { bodyOf, isLabel, type Topic } from "./topic.ts";

interface Divided {
  decided: string;
  basis: string;
}

export const DECISION =
  /^[^\p{L}]*(?:the )?(?:decisions?(?: outcome)?|decided|chosen(?: option)?|决策|决定|決定(?:事項|内容)?|결정|решение|decisi[oó]n|décision|decisão|entscheidung)[^\p{L}]*$/iu;
const PROPOSAL = /^(?:proposal|outcome|resolution)$/i;
const GROUNDS =
  /^(?:why\b.*|rationale|reason(?:s|ing)?|because|context|background|(?:\w+ )?consequences?|confirmation|alternatives?.*|options.*|trade-?offs?|impact|理由|原因|背景|影响|選択肢)$/i;

export function isGrounds(label: string): boolean {
  return GROUNDS.test(label);
}

export function divide(topic: Topic): Divided {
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
      isGrounds(title) ? "asides" : "own",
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
  const length = labels.slice(start).findIndex(isGrounds);
  const own = blocks.splice(start, length < 0 ? blocks.length : length);
  const { plain = [], others = [] } = Object.groupBy(headings, ({ title }) =>
    length >= 0 || named >= 0 || isGrounds(title) || STATUS.test(title) ? "others" : "plain",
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

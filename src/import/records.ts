/** A decision record as one entry: what was decided is its text, and the rest of the record is its basis. */
import { basename } from "node:path";
import { parseDocument } from "yaml";
import { isRecord } from "../document/parse-proposal.ts";
import { type Block, fieldsOf, type Item, labelOf } from "./blocks.ts";
import { bodyOf, descendants, headOf, type Outline, type Topic } from "./outline.ts";
import type { Part } from "./part.ts";
import { type Standing, standingOf, statusOf } from "./standing.ts";

export interface DecisionRecord {
  part: Part;
  standing: Standing;
  /** How other records name it: by its file's name without the ending, or by its number. */
  stem?: string;
  number?: number;
}

const ID = /^[^\p{L}\p{N}]*(?:id: |#: )?(?:adr|dec|decision|dr|ad|dd|d|决策)[ _#-]{0,2}(\d{1,5})(?![\d.-]\d)/iu;
const NUMBERED_FILE = /^(?:[a-z]{1,8}[-_ ]?)?(\d{1,5})[-_ .](?!\d\d[-_]\d\d|\w+$)/i;
const DECISION =
  /^[^\p{L}]*(?:the )?(?:decision(?: outcome)?|decided|outcome|resolution|proposal|chosen option|决策|决定|決定(?:事項|内容)?|결정|решение|decisi[oó]n|décision|decisão|entscheidung)[^\p{L}]*$/iu;
const STATUS = /^[^\p{L}]*(?:status|state|状态|ステータス|状態|상태|статус|estado|statut)[^\p{L}]*$/iu;
const LINK = /^(?:super[sc]ede[sd]|replace[sd]|obsolete[sd])(?:[ _-]?by)?$/i;
const GROUNDS =
  /^(?:why|rationale|reason(?:s|ing)?|because|context|background|consequences?|alternatives?.*|options.*|trade-?offs?|impact|理由|原因|背景|選択肢)$/i;

export function idIn(title: string): number | undefined {
  const [, number] = ID.exec(title) ?? [];
  return number === undefined ? undefined : Number(number);
}

export function stemOf(path: string): string {
  return basename(path)
    .replace(/\.\w+$/, "")
    .toLowerCase();
}

/** Whether the whole file is one record, and not a log of them or a handoff. */
export function isRecordFile(file: string, { root, frontMatter = "" }: Outline): boolean {
  const [topics, title] = [descendants(root), root.children[0]?.title ?? ""];
  if (
    /hand[ _-]?(?:off|over)|session|交接|引き?継ぎ?/i.test(`${basename(file)} ${title}`) &&
    idIn(title) === undefined
  ) {
    const hasForm = [DECISION, /^context/i].every((name) => topics.some((topic) => name.test(topic.title)));
    if (!hasForm || !NUMBERED_FILE.test(basename(file))) return false;
  }
  const decides = topics.filter((topic) => DECISION.test(topic.title)).length;
  const isNamed = NUMBERED_FILE.test(basename(file)) || idIn(root.children[0]?.level === 1 ? title : "") !== undefined;
  const siblings = (headOf(root) ?? root).children;
  if (siblings.filter((topic) => idIn(topic.title) !== undefined).length > 1 && !NUMBERED_FILE.test(basename(file)))
    return false;
  const hasStatus = standingOf([...matterStatements(frontMatter), ...statementsOf(headOf(root) ?? root)], "").status;
  if (isNamed) return decides > 0 || hasStatus !== undefined;
  const has = (name: RegExp): boolean => siblings.some((topic) => name.test(topic.title));
  return decides === 1 && has(DECISION) && (hasStatus !== undefined || has(/^(?:context|consequences)/i));
}

function matterOf(frontMatter: string): Record<string, unknown> {
  // Every scalar stays text, so that 0010 is not read as a number.
  const document = parseDocument(frontMatter, { schema: "failsafe", uniqueKeys: false, logLevel: "silent" });
  const value: unknown = document.toJS({ maxAliasCount: -1 });
  return isRecord(value) ? value : {};
}

function matterStatements(frontMatter: string): string[] {
  return Object.entries(frontMatter ? matterOf(frontMatter) : {}).flatMap(([name, value]) => {
    const words = [value]
      .flat()
      .filter((one) => typeof one === "string")
      .join(", ");
    return STATUS.test(name) ? [words] : LINK.test(name) ? [`${name.replace(/[_-]?by$/i, " by")} ${words}`] : [];
  });
}

/** The values of the `Status:` and `Supersedes:` fields in a text, also where they are bullets or the cells of a table. */
function fieldStatements(text: string): string[] {
  return text.split(/\n|; | · | \| (?=\*\*)/).flatMap((line) => {
    const field = labelOf(line.replace(/^[\s>]*(?:[-*+] +)?/, "").replace(/^\|\s*([^|:]+?):?\s*\|/, "$1:"));
    if (!field) return [];
    return STATUS.test(field.label) ? [field.rest] : LINK.test(field.label) ? [`${field.label} ${field.rest}`] : [];
  });
}

function titleStatements(title: string): string[] {
  const remarks = [...title.slice(0, 500).matchAll(/(?:[([（]|\s[—–|-]\s)[*_]*(?=([^()[\]（）—–|]+))/g)].map(
    ([, words = ""]) => words,
  );
  // In "D-4 — Open the beta" or "(replaced the old one)" a status word is only a word.
  const isStatus = (words: string): boolean =>
    /^(?:super[sc]ede|partly|partially|replaced by)/i.test(words) ||
    (statusOf(words) !== undefined && /^[^\p{L}]*(?:\p{L}+|on hold)[^\p{L}]*$/iu.test(words));
  const opening = /^[^\p{L}]*(super[sc]eded|deprecated|reversed|rejected|proposed)[*_]*[:\]]/iu.exec(title)?.[1];
  const struck = /^(?:\S+ ){0,2}[*_]*~~[^~]+~~[*_]*(?:\s*$|\s*[(—–-])/.test(title.slice(0, 500));
  return [...remarks.filter(isStatus), opening ?? "", struck ? "superseded" : ""];
}

function statementsOf(topic: Topic): string[] {
  const prose = (blocks: Block[]): string =>
    blocks.flatMap(({ kind, text }) => (kind === "verbatim" ? [] : text)).join("\n");
  const own = [
    topic,
    ...topic.children.filter(({ level, title }) => level > 6 || /^(?:meta|links|related)/i.test(title)),
  ];
  return [
    ...titleStatements(topic.title),
    ...own.flatMap(({ blocks }) => fieldStatements(prose(blocks))),
    ...topic.children.flatMap(({ title, blocks }) => {
      if (STATUS.test(title)) return [prose(blocks), ...fieldStatements(prose(blocks))];
      return LINK.test(title) ? [`${title} ${prose(blocks).replaceAll("\n", " ")}`] : fieldStatements(title);
    }),
  ];
}

/** Parts a record's body into what was decided and everything else. */
function divide(topic: Topic): { decided: string; basis: string } {
  const section = topic.children.find(({ title }) => DECISION.test(title));
  if (section) {
    const asides = section.children.filter(
      ({ title }) => GROUNDS.test(title) || /consequences|confirmation/i.test(title),
    );
    const decided = bodyOf({ ...section, children: section.children.filter((child) => !asides.includes(child)) });
    const others = [...topic.children.filter((child) => child !== section), ...asides];
    return { decided, basis: bodyOf({ blocks: topic.blocks, children: others }) };
  }
  const blocks = topic.blocks.flatMap((block) =>
    block.kind === "prose" ? fieldsOf(block).map((field) => ({ ...block, ...field })) : block,
  );
  const labelled = (name: RegExp) => (block: Block) => name.test(labelOf(block.text)?.label ?? "");
  const start = Math.max(0, blocks.findIndex(labelled(DECISION)));
  const length = blocks.slice(start).findIndex(labelled(GROUNDS));
  const own = blocks.splice(start, length < 0 ? blocks.length : length);
  const plain = length < 0 ? topic.children.filter(({ title }) => !GROUNDS.test(title)) : [];
  const others = topic.children.filter((child) => !plain.includes(child));
  return { decided: bodyOf({ blocks: own, children: plain }), basis: bodyOf({ blocks, children: others }) };
}

const join = (...texts: (string | undefined)[]): string => texts.filter(Boolean).join("\n\n");

/** A record under a heading of its own. */
export function recordOfTopic(file: string, topic: Topic, more: readonly string[] = []): DecisionRecord {
  const { decided, basis } = divide(topic);
  const content = { text: join(topic.title, decided), basis: basis || undefined };
  const id = idIn(topic.title);
  const numbered = id ?? Number(/^(\d{1,4})[.):]? /.exec(topic.title)?.[1] ?? Number.NaN);
  const record = id === undefined ? undefined : `${basename(file)}#${id}`;
  return {
    part: { file, line: topic.line, section: "decisions", content, record },
    standing: standingOf([...more, ...statementsOf(topic)], bodyOf(topic)),
    number: Number.isNaN(numbered) ? undefined : numbered,
  };
}

/** A record that is a bullet or a table's row. */
export function recordOfItem(file: string, { line, text }: Item): DecisionRecord {
  const statements = [...titleStatements(text.split("\n", 1)[0] ?? ""), ...fieldStatements(text)];
  const number = idIn(text);
  const record = number === undefined ? undefined : `${basename(file)}#${number}`;
  const part: Part = { file, line, section: "decisions", content: { text }, record };
  return { part, standing: standingOf(statements, text), number };
}

export function recordOfFile(file: string, { root, frontMatter = "" }: Outline): DecisionRecord {
  const [first, ...later] = root.children;
  const isTitle = first && !DECISION.test(first.title) && !STATUS.test(first.title) && first.level === 1;
  const named = frontMatter ? matterOf(frontMatter).title : undefined;
  const topic: Topic = isTitle
    ? { ...first, blocks: [...root.blocks, ...first.blocks], children: [...first.children, ...later] }
    : { ...root, title: typeof named === "string" && named ? named : stemOf(file) };
  const { part, standing, number } = recordOfTopic(file, topic, matterStatements(frontMatter));
  const content = {
    ...part.content,
    basis: join(part.content.basis, frontMatter) || undefined,
    refs: [basename(file)],
  };
  const filed = NUMBERED_FILE.exec(basename(file))?.[1];
  const stem = stemOf(file);
  return { part: { ...part, content, record: stem }, standing, stem, number: filed ? Number(filed) : number };
}

/**
 * The blocks under a title, their items, and what an item says about itself: that it is empty,
 * finished or still open. Their text is always the file's own.
 */

export interface Block {
  kind: "prose" | "list" | "table" | "verbatim";
  line: number;
  text: string;
  /** A list's items or a table's rows. */
  items: TextItem[];
}

export interface TextItem {
  line: number;
  /** Without its bullet and checkbox, but with all that is nested in it. */
  text: string;
  /** Its text as the file has it, if a number or a title was added. */
  bare?: string;
  /** Its place in a numbered list. */
  number?: number;
  /** Set if it has a checkbox. */
  checked?: boolean;
  /** The items nested in it, if it has nothing else below its first line. */
  nested?: TextItem[];
  /** It is running text alone, with no list, table or code. */
  prose?: boolean;
}

export function cellsOf(row: string): string[] {
  return row
    .trim()
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim());
}

export function asBullet({ text, checked, number }: TextItem): string {
  const box = checked === undefined ? "" : checked ? "[x] " : "[ ] ";
  return `${number === undefined ? "-" : `${number}.`} ${box}${text.replaceAll("\n", "\n  ")}`;
}

/** Whether a block carries on from the one before it. */
function continues(block: Block, before: Block): boolean {
  if (block.kind === "verbatim") return !block.text.startsWith("<!--");
  if (before.text.startsWith("<!--") || block.items.some(({ checked }) => checked !== undefined))
    return false;
  if (before.kind === "prose" && /[:：][*_]*$/.test(before.text.slice(-8))) return true;
  const isReason = /^[*_]*(?:why|reason|rationale|because)\b/i.test(block.text);
  const isFresh = /^(?:\*\*|\w{1,6}[ -]?\d+[.:])/.test(block.text) || before.items.length > 0;
  return block.kind === "prose" && (isReason || !isFresh);
}

/**
 * The statements that blocks make. Paragraphs run on, code stays with the words before it, and a
 * list with the sentence that opens it. With `introduced`, a first sentence only introduces its
 * list.
 */
export function itemsOf(blocks: readonly Block[], { introduced = false } = {}): TextItem[] {
  const items: TextItem[] = [];
  for (const [index, block] of blocks.entries()) {
    const [last, before, prose] = [items.at(-1), blocks[index - 1], block.kind === "prose"];
    const isIntroduced = introduced && items.length === 1 && last?.prose && block.items.length > 1;
    if (last && before && continues(block, before) && !isIntroduced) {
      const text = `${last.text}${prose ? "\n\n" : "\n"}${block.text}`;
      items[items.length - 1] = { ...last, text, nested: undefined, prose: last.prose && prose };
    } else if (block.items.length === 0) {
      items.push({ line: block.line, text: block.text, prose });
    } else {
      for (const item of block.items) items.push(item);
    }
  }
  return items.filter(({ text }) => text);
}

const LABELLED = new RegExp(
  "^(?:\\p{Extended_Pictographic}\\ufe0f? ?)?" +
    "(?:(?:\\*\\*|__)([^\\n*]{1,60}?)(?:[:：](?:\\*\\*|__)|(?:\\*\\*|__) ?[:：])|" +
    "([\\p{L}][^\\n:：`*]{0,39})(?::(?=\\s|$)|：))\\s*",
  "u",
);

/** Reads `**Blockers:** none`, `Status: green` and `<next_action>Ship</next_action>`. */
export function labelOf(text: string): { label: string; rest: string } | undefined {
  const [, tag, inside] = /^<([a-z][\w-]*)>(.*)<\/\1>\s*$/is.exec(text) ?? [];
  if (tag) return { label: tag, rest: inside?.trim() ?? "" };
  const [whole, bold, bare] = LABELLED.exec(text) ?? [];
  return whole === undefined
    ? undefined
    : { label: bold ?? bare ?? "", rest: text.slice(whole.length) };
}

/** Prose, cut before each line that starts with a label. */
export function fieldsOf({ line, text }: TextItem): TextItem[] {
  const fields: TextItem[] = [];
  for (const [index, own] of text.split("\n").entries()) {
    const last = fields.at(-1);
    if (last && !labelOf(own)) last.text += `\n${own}`;
    else fields.push({ line: line + index, text: own });
  }
  return fields;
}

const NOTHING = new RegExp(
  "^(?:none|nothing|n\\/?a|nil|no|tbd|no (?:\\S+ )?(?:blockers?|issues?|questions?)|" +
    "无|無|暂无|没有|なし|特になし|ありません|없음|(?:пока )?нет|ninguno|ninguna|" +
    "nessun[oa]?|nada|keine|aucune?|nenhuma?)(?: (?:currently|known|yet|identified|so far|" +
    "for now|right now|outstanding|pending|open|at (?:this time|present|the moment)|" +
    "this session))*(?:$|\\s*[.。,，;!(（—–]|\\s-\\s)",
  "i",
);

/** "None", also when a sentence follows it, or a comment that a template left. */
export function saysNothing(text: string): boolean {
  const words = text.slice(0, 120).replace(/[*_]|^[^\p{L}\p{N}`]+|[)）\]]+[*_]*$/gu, "");
  if (/^<!--(?:(?!-->).)*-->$/s.test(text)) return true;
  return NOTHING.test(words.trim()) || /^[-—–]$/.test(text);
}

const DONE =
  "(?:done|completed?|finished|resolved|fixed|已完成|已解决|完了|완료|сделано|hecho|completado)";
const FINISHED = new RegExp(
  [
    "^[*_\\d.) ]*(?:[✅✔✓☑]|\\[x\\])",
    "^~~.*~~(?:\\s*$|\\s*[-—–(✅])",
    "[✅✔✓☑]\\ufe0f?[*_ ]*$",
    `[✅✔✓☑]\\ufe0f?[*_ ]*${DONE}[*_!！ ]*(?:$|[;(（])`,
    `[(\\[（]${DONE}[)\\]）]`,
    `^[*_]*${DONE}[*_]*[:：]`,
    `(?:\\s[—–-]\\s|(?:status|状态|状態)[*_]*[:：][*_ ]*)[*_]*${DONE}[*_.]*(?:$|;)`,
  ].join("|"),
  "i",
);

export function isFinished({ text, checked }: TextItem): boolean {
  return checked ?? FINISHED.test((text.split("\n", 1)[0] ?? "").slice(0, 1000));
}

const OPEN =
  /^[*_]*[⬜☐🔲⏳🚧]|\bstatus: [*_]*(?:[⬜☐🔲⏳🚧❌]|(?:pending|to ?do|not started|in progress)\b)/iu;

export function isOpen({ text, checked }: TextItem): boolean {
  return checked === undefined ? OPEN.test(text.split("\n", 1)[0] ?? "") : !checked;
}

/**
 * The blocks under a title, and the items that a block is made of. Their text is always the file's
 * own.
 */

export interface Block {
  kind: "prose" | "list" | "table" | "verbatim";
  line: number;
  text: string;
  /** A list's items or a table's rows. */
  items: Item[];
}

export interface Item {
  line: number;
  /** Without its bullet and checkbox, but with all that is nested in it. */
  text: string;
  /** Set if it has a checkbox. */
  checked?: boolean;
  /** The items nested in it, if it has nothing else below its first line. */
  nested?: Item[];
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

export function asBullet({ text, checked }: Item): string {
  return `- ${checked === undefined ? "" : checked ? "[x] " : "[ ] "}${text.replaceAll("\n", "\n  ")}`;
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
export function itemsOf(blocks: readonly Block[], { introduced = false } = {}): Item[] {
  const items: Item[] = [];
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

const LABELLED =
  /^(?:\p{Extended_Pictographic}\ufe0f? ?)?(?:(?:\*\*|__)([^\n*]{1,60}?)(?:[:：](?:\*\*|__)|(?:\*\*|__) ?[:：])|([\p{L}][^\n:：`*]{0,39})(?::(?=\s|$)|：))\s*/u;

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
export function fieldsOf({ line, text }: Item): Item[] {
  const fields: Item[] = [];
  for (const [index, own] of text.split("\n").entries()) {
    const last = fields.at(-1);
    if (last && !labelOf(own)) last.text += `\n${own}`;
    else fields.push({ line: line + index, text: own });
  }
  return fields;
}

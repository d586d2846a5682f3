/** Fitting the session brief into its space, so that no part crowds out the rest. */
import { escapeInline } from "../document/markdown.ts";
import type { BriefPart } from "../text/brief-part.ts";

/** A part, ready to be given its space. */
export interface BriefBlock {
  /** Its share of the space, against that of the others. */
  weight: number;
  /** It cannot be whole in fewer bytes than these. */
  least: number;
  /** The bytes that it gets before any are shared out. */
  reserved?: number;
  /** All of it, if that fits. */
  whole(bytes: number): string | undefined;
  shortened(bytes: number): string;
}

/**
 * Hosts cut session context at 10,000 characters or 2,500 tokens. One byte is left for the final
 * line feed.
 */
export const BRIEF_BYTES = 7999;

/** A host that does cut it keeps 2,000 characters: the first next action must begin in those. */
const OPENING_CHARACTERS = 1750;

/** In a crowded list, a line is cut to this, so that one long entry does not hide the others. */
const LINE_BYTES = 260;
/** Lines that must be kept are cut down to this, before any of them is left out. */
const SHORTEST_KEPT_BYTES = 110;
/** What reserved lines leave to each block, enough for its title and a line. */
const BLOCK_BYTES = 250;
const SHORTEST_ENTRY = "- D-1 by `a`: b\n".length;

const size = (text: string): number => Buffer.byteLength(text);
const sum = (numbers: readonly number[]): number =>
  numbers.reduce((total, number) => total + number, 0);
const within = (bytes: number, text: string): string | undefined =>
  size(text) <= bytes ? text : undefined;

/**
 * A cut may open a code span, and so expose what was safe inside it. The rest is therefore escaped
 * again.
 */
function clip(line: string, bytes: number): string {
  if (size(line) <= bytes) return line;
  for (let room = bytes - size("…"); room > 0; room = Math.floor(room * 0.9)) {
    const { read } = new TextEncoder().encodeInto(line, new Uint8Array(room));
    const clipped = `${escapeInline(line.slice(0, read))}…`;
    if (size(clipped) <= bytes) return clipped;
  }
  return "…";
}

/** An item may have lines below it. Each is cut by itself, so that the first hides no other. */
function clipItem(item: string, bytes: number, longest: number): string {
  const lines = item.split("\n").slice(0, Math.max(1, Math.floor(bytes / SHORTEST_KEPT_BYTES)));
  const each = Math.min(longest, Math.floor(bytes / lines.length)) - 1;
  return lines.map((line) => clip(line, each)).join("\n");
}

/** The first items, as far as they fit. There is always one, cut as short as need be. */
function fitting(lines: readonly string[], bytes: number, longest: number): string[] {
  const kept: string[] = [];
  let room = bytes;
  for (const line of lines) {
    const clipped = clipItem(line, kept.length === 0 ? room : Infinity, longest);
    room -= size(clipped) + 1;
    if (room < 0 && kept.length > 0) break;
    kept.push(clipped);
  }
  return kept;
}

function titled(title: string, lines: readonly string[]): string {
  return `\n## ${title}\n${lines.join("\n")}\n`;
}

/**
 * Lines are read only as far as they might fit: most of a large store is never touched. `pinned`
 * are its first items, for which space is reserved.
 */
export function listBlock(
  part: Omit<BriefPart, "lines"> & { lines: Iterable<string> },
  weight: number,
  pinned: readonly string[] = [],
): BriefBlock {
  const { title, total, more } = part;
  const pinnedLines = pinned.flatMap((item) => `- ${item}`.split("\n"));
  const pinnedBytes = sum(pinnedLines.map((line) => Math.min(size(line) + 1, LINE_BYTES)));
  const source = part.lines[Symbol.iterator]();
  const items: string[] = [];
  const drawn = { whole: 0, clipped: 0 };
  const draw = (enough: () => boolean): void => {
    while (!enough()) {
      const { done, value } = source.next();
      if (done) return;
      items.push(`- ${value}`);
      const bytes = size(value) + 3;
      drawn.whole += bytes;
      drawn.clipped += Math.min(bytes, LINE_BYTES);
    }
  };
  const note = (left: number): string => `_${left > 0 ? `${left} more` : "In full"}: \`${more}\`_`;
  return {
    weight,
    reserved: pinnedBytes && pinnedBytes + size(titled(title, [note(total)])) + 1,
    least: (Array.isArray(part.lines) ? part.lines.length : total) * SHORTEST_ENTRY,
    whole(bytes) {
      draw(() => drawn.whole > bytes);
      if (drawn.whole > bytes) return undefined;
      return within(
        bytes,
        titled(title, total > items.length ? [...items, note(total - items.length)] : items),
      );
    },
    shortened(bytes) {
      const room = bytes - size(titled(title, [note(total)])) - 1;
      draw(() => drawn.clipped > room && items.length >= pinned.length);
      const longest =
        pinnedBytes > room
          ? Math.max(SHORTEST_KEPT_BYTES, Math.floor(room / pinnedLines.length))
          : pinnedBytes > 0
            ? LINE_BYTES
            : Math.max(LINE_BYTES, Math.floor(room / total));
      const kept = fitting(items, room, longest);
      return titled(title, [...kept, note(total - kept.length)]);
    },
  };
}

/** A text keeps its beginning, where its summary is, and its end, where new lines are added. */
export function textBlock(
  title: string,
  lines: readonly string[],
  more: string,
  weight: number,
): BriefBlock {
  const note = `\n_Shortened. In full: \`${more}\`_\n`;
  return {
    weight,
    least: 0,
    whole: (bytes) => within(bytes, titled(title, lines)),
    shortened(bytes) {
      const room = bytes - size(titled(title, [note]));
      const first = lines.length > 1 ? Math.floor(room / 2) : room;
      const head = fitting(lines.slice(0, Math.ceil(lines.length / 2)), first, first);
      const left = room - size(head.join("\n")) - 1;
      const tail = fitting(lines.slice(head.length).reverse(), left, left).reverse();
      return titled(title, [...head, note, ...tail]).replace(/\n+$/, "\n");
    },
  };
}

/**
 * Gives each block its share. Those that fit whole are served first, and what they leave goes to
 * the others.
 */
function share(blocks: readonly BriefBlock[], bytes: number): string {
  const texts = new Map<BriefBlock, string>();
  const waiting = blocks.toSorted((one, other) => one.weight - other.weight);
  let room = bytes;
  while (waiting.length > 0) {
    const reserved = sum(waiting.map((block) => block.reserved ?? 0));
    const spare = Math.max(0, room - waiting.length * BLOCK_BYTES);
    const granted = reserved && Math.min(1, spare / reserved);
    const unit = (room - reserved * granted) / sum(waiting.map(({ weight }) => weight));
    const shareOf = (block: BriefBlock): number =>
      unit * block.weight + granted * (block.reserved ?? 0);
    const modest = waiting.findIndex((block) => block.whole(shareOf(block)));
    const [next] = waiting.splice(Math.max(modest, 0), 1) as [BriefBlock];
    const allowed = Math.floor(shareOf(next));
    const text = next.whole(allowed) ?? next.shortened(allowed);
    texts.set(next, text);
    room -= size(text);
  }
  return blocks.map((block) => texts.get(block)).join("");
}

function allOf(blocks: readonly BriefBlock[], bytes: number): string | undefined {
  if (sum(blocks.map(({ least }) => least)) > bytes) return undefined;
  let text = "";
  for (const block of blocks) {
    const whole = block.whole(bytes - size(text));
    if (!whole) return undefined;
    text += whole;
  }
  return text;
}

export function layOut(
  header: string,
  opening: readonly BriefBlock[],
  rest: readonly BriefBlock[],
  footer: string,
): string {
  const room = BRIEF_BYTES - size(header) - size(footer);
  const everything = allOf([...opening, ...rest], room);
  if (everything !== undefined) return header + everything + footer;
  const start = share(opening, OPENING_CHARACTERS - header.length);
  return header + start + share(rest, room - size(start)) + footer;
}

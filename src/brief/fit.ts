/** Fitting one part of the session brief into the space that it is given. */
import { escapeInline } from "../document/markdown.ts";
import type { BriefPart } from "../text/brief-part.ts";
import { excerpt } from "./excerpt.ts";
import { quote } from "./quote.ts";

/** An item of a list. It may stand for several entries, or know best how to shorten itself. */
export type BriefItem = string | { text: string; entries?: number; cut?(bytes: number): string };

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

/** In a crowded list, a line is cut to this, so that one long entry does not hide the others. */
const LINE_BYTES = 260;
/** Lines that must be kept are cut down to this, before any of them is left out. */
const SHORTEST_KEPT_BYTES = 110;
const SHORTEST_ENTRY = ">- a\n".length;

export const size = (text: string): number => Buffer.byteLength(text);
export const sum = (numbers: readonly number[]): number =>
  numbers.reduce((total, number) => total + number, 0);
const textOf = (item: BriefItem): string => (typeof item === "string" ? item : item.text);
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
function clipItem(item: BriefItem, bytes: number, longest: number): string {
  const text = `- ${textOf(item)}`;
  const most = Math.min(bytes, longest);
  if (size(text) < most) return text;
  const cut = typeof item === "string" ? undefined : item.cut?.(most - 3);
  if (cut !== undefined && size(cut) <= most - 3) return `- ${cut}`;
  const own = cut === undefined ? text : `- ${cut.split("\n", 1)[0]}`;
  const lines = own.split("\n").slice(0, Math.max(1, Math.floor(bytes / SHORTEST_KEPT_BYTES)));
  const each = Math.min(longest, Math.floor(bytes / lines.length)) - 1;
  return lines.map((line) => clip(line, each)).join("\n");
}

/** The first items, as far as they fit. There is always one, cut as short as need be. */
function fitting(lines: readonly BriefItem[], bytes: number, longest: number): string[] {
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

/** The length to which the longest items are cut, so that together they use the room. */
function evenCut(items: readonly BriefItem[], room: number): number {
  const sizes = items.map((item) => size(textOf(item)) + 3).sort((one, other) => one - other);
  let left = room;
  for (const [index, bytes] of sizes.entries()) {
    const each = Math.floor(left / (sizes.length - index));
    if (bytes > each) return each;
    left -= bytes;
  }
  return room;
}

function titled(title: string, lines: readonly string[]): string {
  return `\n## ${title}\n${lines.join("\n")}\n`;
}

/**
 * Lines are read only as far as they might fit: most of a large store is never touched. `pinned`
 * are its first items, for which space is reserved.
 */
export function listBlock(
  part: Omit<BriefPart, "lines"> & { lines: Iterable<BriefItem> },
  weight: number,
  pinned: readonly BriefItem[] = [],
): BriefBlock {
  const { title, total, more } = part;
  const pinnedLines = pinned.flatMap((item) => `- ${textOf(item)}`.split("\n"));
  const pinnedBytes = sum(pinnedLines.map((line) => Math.min(size(line) + 1, LINE_BYTES)));
  const source = part.lines[Symbol.iterator]();
  const items: BriefItem[] = [];
  const drawn = { whole: 0, clipped: 0, entries: 0 };
  const draw = (enough: () => boolean): void => {
    while (!enough()) {
      const { done, value } = source.next();
      if (done) return;
      items.push(value);
      const bytes = size(textOf(value)) + 3;
      drawn.entries += (typeof value === "string" ? undefined : value.entries) ?? 1;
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
      const lines = items.map((item) => `- ${textOf(item)}`);
      const left = total - drawn.entries;
      return within(bytes, titled(title, left > 0 ? [...lines, note(left)] : lines));
    },
    shortened(bytes) {
      const room = bytes - size(titled(title, [note(total)])) - 1;
      draw(() => drawn.clipped > room && items.length >= pinned.length);
      const longest =
        pinnedBytes > room
          ? Math.max(SHORTEST_KEPT_BYTES, Math.floor(room / pinnedLines.length))
          : pinnedBytes > 0
            ? LINE_BYTES
            : Math.max(LINE_BYTES, evenCut(items, room));
      let kept = fitting(items, room, longest);
      // Items that are cut between their lines fall short of their length, which leaves room.
      for (const factor of [1.1, 1.2, 1.4, 1.7]) {
        if (room - size(kept.join("\n")) < 2 * LINE_BYTES) break;
        const longer = fitting(items, room, Math.floor(longest * factor));
        if (longer.length < kept.length) break;
        kept = longer;
      }
      return titled(title, [...kept, note(total - kept.length)]);
    },
  };
}

/** A text is quoted with `mark`, and is cut by its parts. */
export function textBlock(
  { title, text, more, mark }: { title: string; text: string; more: string; mark?: string },
  weight: number,
): BriefBlock {
  const note = `\n_Shortened. In full: \`${more}\`_`;
  let quoted: string | undefined;
  return {
    weight,
    least: text.length / 2,
    whole(bytes) {
      if (text.length / 2 > bytes) return undefined;
      quoted ??= quote(text, mark);
      return within(bytes, titled(title, [quoted]));
    },
    shortened(bytes) {
      const room = bytes - size(titled(title, [note])) - 1;
      return titled(title, [excerpt(text, room, (kept) => quote(kept, mark)), note]);
    },
  };
}

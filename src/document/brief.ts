/** Fitting the session brief into its space, so that no part crowds out the rest. */
import { escapeInline } from "./markdown.ts";

/** One titled list in the session brief. */
export interface BriefPart {
  title: string;
  /** The most important first. Each is one line, with users' words already made safe. The brief keeps what fits. */
  lines: string[];
  /** How many there are in all, and the command that lists them. */
  total: number;
  more: string;
  /** It belongs in the opening, before the next actions, as the reader's own task does. */
  leads?: true;
}

/** A part, ready to be given its space. */
export interface Block {
  /** Its share of the space, against that of the others. */
  weight: number;
  /** The bytes that it takes when nothing is left out. */
  need: number;
  render(bytes: number): string;
}

/** Hosts cut session context at 10,000 characters or 2,500 tokens. One byte is left for the final line feed. */
export const BRIEF_BYTES = 7999;

/** A host that does cut it keeps 2,000 characters, in which the first next action must have begun. */
const OPENING_CHARACTERS = 1750;

/** In a crowded list, a line is cut to this, so that one long entry does not hide the others. */
const LINE_BYTES = 260;

const size = (text: string): number => Buffer.byteLength(text);
const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);

/** A cut may open a code span, and so expose what was safe inside it. The rest is therefore escaped again. */
function clip(line: string, bytes: number): string {
  if (size(line) <= bytes) return line;
  for (let room = bytes - size("…"); room > 0; room = Math.floor(room * 0.9)) {
    const { read } = new TextEncoder().encodeInto(line, new Uint8Array(room));
    const clipped = `${escapeInline(line.slice(0, read))}…`;
    if (size(clipped) <= bytes) return clipped;
  }
  return "…";
}

/** The first lines, as far as they fit. There is always one, cut as short as need be. */
function fitting(lines: readonly string[], bytes: number, longest: number): string[] {
  const kept: string[] = [];
  let room = bytes;
  for (const line of lines) {
    const clipped = clip(line, (kept.length === 0 ? Math.min(longest, room) : longest) - 1);
    room -= size(clipped) + 1;
    if (room < 0 && kept.length > 0) break;
    kept.push(clipped);
  }
  return kept;
}

function titled(title: string, lines: readonly string[]): string {
  return `\n## ${title}\n${lines.join("\n")}\n`;
}

function block(weight: number, whole: string, shortened: (bytes: number) => string): Block {
  const need = size(whole);
  return { weight, need, render: (bytes) => (need <= bytes ? whole : shortened(bytes)) };
}

export function listBlock({ title, lines, total, more }: BriefPart, weight: number): Block {
  const items = lines.map((line) => (line.startsWith("- ") ? line : `- ${line}`));
  const note = (left: number): string => `_${left > 0 ? `${left} more` : "In full"}: \`${more}\`_`;
  const whole = titled(title, total > items.length ? [...items, note(total - items.length)] : items);
  return block(weight, whole, (bytes) => {
    const room = bytes - size(titled(title, [note(total)])) - 1;
    const kept = fitting(items, room, Math.max(LINE_BYTES, Math.floor(room / items.length)));
    return titled(title, [...kept, note(total - kept.length)]);
  });
}

/** A text keeps its beginning, where its summary is, and its end, where new lines are added. */
export function textBlock(title: string, lines: readonly string[], more: string, weight: number): Block {
  const note = `\n_Shortened. In full: \`${more}\`_\n`;
  return block(weight, titled(title, lines), (bytes) => {
    const room = bytes - size(titled(title, [note]));
    const first = lines.length > 1 ? Math.floor(room / 2) : room;
    const head = fitting(lines.slice(0, Math.ceil(lines.length / 2)), first, first);
    const left = room - size(head.join("\n")) - 1;
    const tail = fitting(lines.slice(head.length).reverse(), left, left).reverse();
    return titled(title, [...head, note, ...tail]).replace(/\n+$/, "\n");
  });
}

/** Gives each block its share. The modest ones are served first, and what they leave goes to the others. */
function share(blocks: readonly Block[], bytes: number): string {
  const rendered = new Map<Block, string>();
  let [room, weights] = [bytes, sum(blocks.map(({ weight }) => weight))];
  for (const next of blocks.toSorted((one, other) => one.need / one.weight - other.need / other.weight)) {
    const text = next.render(Math.floor((room * next.weight) / weights));
    rendered.set(next, text);
    room -= size(text);
    weights -= next.weight;
  }
  return blocks.map((each) => rendered.get(each)).join("");
}

export function layOut(header: string, opening: readonly Block[], rest: readonly Block[], footer: string): string {
  const room = BRIEF_BYTES - size(header) - size(footer);
  const all = [...opening, ...rest];
  if (sum(all.map(({ need }) => need)) <= room) return header + share(all, room) + footer;
  const start = share(opening, OPENING_CHARACTERS - header.length);
  return header + start + share(rest, room - size(start)) + footer;
}

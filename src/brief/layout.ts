/** Sharing the brief's space among its parts, so that none crowds out the rest. */
import { BRIEF_BYTES, type BriefBlock, size, sum } from "./fit.ts";

/** A host that cuts the brief keeps 2,000 characters: the first next action must begin in those. */
const OPENING_CHARACTERS = 1750;

/** What reserved lines leave to each block, enough for its title and a line. */
const BLOCK_BYTES = 250;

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
  // Cuts fall between lines, so bytes are left over. The weightiest blocks may use them.
  for (const [block, text] of [...texts].sort(([one], [other]) => other.weight - one.weight)) {
    if (room < BLOCK_BYTES) break;
    const allowed = size(text) + room;
    const longer = block.whole(allowed) ?? block.shortened(allowed);
    if (size(longer) <= size(text) || size(longer) > allowed) continue;
    texts.set(block, longer);
    room = allowed - size(longer);
  }
  return blocks.map((block) => texts.get(block)).join("");
}

export function allOf(blocks: readonly BriefBlock[], bytes: number): string | undefined {
  if (sum(blocks.map(({ least }) => least)) > bytes) return undefined;
  let text = "";
  for (const block of blocks) {
    const whole = block.whole(bytes - size(text));
    if (!whole) return undefined;
    text += whole;
  }
  return text;
}

/** The opening is kept short. What the rest leaves of the room is for the caller to use. */
export function layOut(
  header: string,
  opening: readonly BriefBlock[],
  rest: readonly BriefBlock[],
  footer: string,
): string {
  const room = BRIEF_BYTES - size(header) - size(footer);
  const start = share(opening, OPENING_CHARACTERS - header.length);
  return start + share(rest, room - size(start));
}

/** As many of the blocks as get a useful share of the bytes. */
export function fillUp(blocks: readonly BriefBlock[], bytes: number): string {
  const most = Math.max(0, Math.floor(bytes / BLOCK_BYTES));
  return allOf(blocks, bytes) ?? share(blocks.slice(0, most), bytes);
}

/** Keeping a result within what every host shows whole, and saying what was cut. */

import type { Context } from "../operations/context.ts";

/** Grok stops at 20,000 bytes. The rest is left for warnings. */
export const RESULT_BYTES = 18_000;

/** Antigravity shows its model only the first 10 KB. */
export function resultBytes(client: string): number {
  return /^(?:antigravity|agy)(?![a-z])/i.test(client) ? 9800 : RESULT_BYTES;
}

export function roomOf({ caller }: Context): number {
  return caller.resultBytes ?? RESULT_BYTES;
}

/** The characters of a text and the items of a list to keep, from mildest cut to hardest. */
const CUTS: readonly (readonly [characters: number, items: number])[] = [
  [8000, 200],
  [4000, 200],
  [1500, 200],
  [600, 100],
  [300, 50],
  [120, 20],
  [120, 5],
  [60, 1],
];

export function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

function cut(value: unknown, characters: number, items: number): unknown {
  if (typeof value === "string" && value.length > characters) {
    const kept = startOf(value, characters);
    return `${kept}… [${value.length - kept.length} more characters]`;
  }
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value))
    return value.slice(0, items).map((item) => cut(item, characters, items));
  const fields = Object.entries(value).slice(0, Math.max(items, 30));
  return Object.fromEntries(
    fields.flatMap(([name, inner]) => [
      [startOf(name, 60), cut(inner, characters, items)],
      ...(Array.isArray(inner) && inner.length > items
        ? [[`${name}_left_out`, inner.length - items]]
        : []),
    ]),
  );
}

/** Never ends in half of a character. */
function startOf(text: string, characters: number): string {
  return text.slice(0, characters).replace(/[\ud800-\udbff]$/, "");
}

/**
 * The value itself if it fits. Otherwise its longest texts and lists are cut, and it is marked
 * `truncated`.
 */
export function shrink(value: object, bytes = RESULT_BYTES): object {
  let shrunk = value;
  for (const [characters, items] of CUTS) {
    if (bytesOf(shrunk) <= bytes) break;
    shrunk = { ...(cut(value, characters, items) as object), truncated: true };
  }
  return shrunk;
}

/**
 * A prompt is passed on word for word, and a brief is fitted already, so the rest of a result gives
 * way to them.
 */
export function bounded(result: object, bytes = RESULT_BYTES): object {
  if (bytesOf(result) <= bytes) return result;
  const { prompt, brief, ...rest } = result as Record<string, unknown>;
  const room = bytes - bytesOf({ prompt, brief });
  return shrink(room < bytes / 9 ? result : { ...shrink(rest, room), prompt, brief }, bytes);
}

/**
 * The first items, as far as they fit; the caller pages on from there. One large item cannot take
 * the whole page.
 */
export function page<Item extends object>(
  items: readonly Item[],
  bytes = RESULT_BYTES - 1000,
): Item[] {
  const kept: Item[] = [];
  let room = bytes;
  for (const item of items) {
    const shrunk = shrink(item, Math.floor(bytes / Math.min(items.length, 4))) as Item;
    room -= bytesOf(shrunk) + 1;
    if (room < 0 && kept.length > 0) break;
    kept.push(shrunk);
  }
  return kept;
}

/** As much of a text as fits, with nothing added, for a caller that reads on from where it ends. */
export function textPage(text: string, bytes: number): string {
  let kept = text;
  while (bytesOf(kept) > bytes) kept = startOf(kept, Math.floor(kept.length * 0.8));
  return kept;
}

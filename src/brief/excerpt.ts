/** Cutting a long text by its parts, so that each keeps its heading and its first lines. */
import { type MarkedLine, markLines } from "./quote.ts";
import { warnsOfHarm } from "./warnings.ts";

/** A long line is kept or dropped by sentences, and a long sentence by pieces of this length. */
const PIECE =
  /.{1,160}?(?:(?<!^[\s>*#]*\d{1,3})[.!?;](?: +|$)|[。！？；]|$)|.{1,160}(?: |$)|.{1,60}/gsu;
const HEADING = /^#{1,6} |^\*\*[^*]+\*\*:?$|^[^.]{1,60}[:：]$/;
const LABEL = /^(?:[-*] )?\*\*[^*]+(?::\*\*|\*\*:)/;
const URGENT = new RegExp(
  "\\b(?:urgent|critical|important|warning|block(?:ed|er|ing)|next|fix:|must|never|do not|don't)" +
    "|⚠|紧急|重要|不要|禁止|下一步",
  "i",
);

/** A list's number, a bracket or a table's bar says nothing without words. */
const WORDS = /[\p{L}\p{Extended_Pictographic}]|\d(?![\d.)]*\s*$)/u;
const BARE_LABEL = /^\s*(?:[-*] |\d+[.)] )?(?:\*\*[^*]+(?::\*\*|\*\*:)|[^.]{1,60}[:：])\s*$/;

interface Piece {
  text: string;
  line: number;
  /** The lowest are kept first. */
  rank: number;
}

const size = (text: string): number => Buffer.byteLength(text);

function piecesOf(lines: readonly MarkedLine[]): Piece[] {
  const pieces: Piece[] = [];
  let [depth, isHeaded, follows] = [0, false, false];
  for (const [line, { text, kind }] of lines.entries()) {
    if (kind === "opens" || kind === "closes") continue;
    if (!text.trim()) {
      follows = kind === "prose";
      continue;
    }
    const isHeading = kind === "prose" && HEADING.test(text);
    if (isHeading || (kind === "prose" && LABEL.test(text))) depth = 0;
    else if (follows && !isHeaded) depth = Math.min(depth, 2);
    for (const piece of (kind === "code" ? undefined : text.match(PIECE)) ?? [text]) {
      const rank = kind === "code" ? 2 * depth + 1 : depth;
      const isUrgent = kind === "prose" && URGENT.test(piece);
      const cap = kind === "prose" && warnsOfHarm(piece) ? -1 : isUrgent ? 0.5 : rank;
      pieces.push({ text: piece, line, rank: Math.min(rank, cap) });
      // A heading is worth no more than its first line, so the two are kept together.
      if (!isHeading) depth++;
    }
    [isHeaded, follows] = [isHeading, false];
  }
  const [first, last] = [pieces[0], pieces.at(-1)];
  if (first) first.rank = -2;
  // New lines are added at the end.
  if (last && lines[last.line]?.kind === "prose" && last.line > 0)
    last.rank = Math.min(last.rank, 1);
  return pieces;
}

/** The chosen pieces, less each label, number or bracket that has lost the words it opens. */
function withoutStubs(pieces: readonly Piece[], chosen: readonly Piece[]): Set<Piece> {
  const kept = new Set(chosen);
  for (let at = pieces.length - 2; at > 0; at--) {
    const piece = pieces[at] as Piece;
    const isStub = !WORDS.test(piece.text) || BARE_LABEL.test(piece.text);
    if (isStub && !kept.has(pieces[at + 1] as Piece)) kept.delete(piece);
  }
  // A table's closing bar may be a piece of its own.
  const [before, last] = [pieces.at(-2), pieces.at(-1)];
  if (before && last && !kept.has(before) && !WORDS.test(last.text)) kept.delete(last);
  return kept;
}

/** The kept pieces in their order, with "…" for each gap, and code still inside its fence. */
function joined(lines: readonly MarkedLine[], pieces: readonly Piece[], kept: Set<Piece>): string {
  const texts = new Map<number, string>();
  let latest: number | undefined;
  for (const piece of pieces) {
    if (kept.has(piece)) {
      texts.set(piece.line, (texts.get(piece.line) ?? "") + piece.text);
      latest = piece.line;
    } else if (latest !== undefined) {
      const gap = lines[latest]?.kind === "code" ? "\n…" : " … ";
      texts.set(latest, texts.get(latest)?.trimEnd() + gap);
      latest = undefined;
    }
  }
  const result: string[] = [];
  for (const [line, { text, kind }] of lines.entries()) {
    const own = texts.get(line);
    if (own !== undefined) result.push(own.trimEnd());
    else if (kind === "opens") result.push(text);
    else if (kind === "closes" && result.at(-1)?.startsWith(text)) result.pop();
    else if (kind === "closes") result.push(text);
  }
  return result.join("\n");
}

/** As much of the text as fits once it is rendered. Cutting comes first, so it undoes no escape. */
export function excerpt(text: string, bytes: number, render: (text: string) => string): string {
  const lines = markLines(text);
  const pieces = piecesOf(lines);
  const ranked = pieces.toSorted((one, other) => one.rank - other.rank);
  let best: string | undefined;
  let [low, high, total] = [1, 0, 0];
  for (const piece of ranked) {
    total += size(piece.text);
    if (total > bytes) break;
    high++;
  }
  while (low <= high) {
    const count = Math.ceil((low + high) / 2);
    const rendered = render(joined(lines, pieces, withoutStubs(pieces, ranked.slice(0, count))));
    if (size(rendered) <= bytes) [best, low] = [rendered, count + 1];
    else high = count - 1;
  }
  if (best !== undefined) return best;
  const start = pieces[0]?.text ?? "";
  for (let room = bytes; ; room = Math.floor(room * 0.9)) {
    const { read } = new TextEncoder().encodeInto(start, new Uint8Array(Math.max(0, room)));
    const rendered = render(`${start.slice(0, read)}…`);
    if (size(rendered) <= bytes || room <= 0) return rendered;
  }
}

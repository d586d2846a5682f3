/** Each projection carries the SHA-256 of itself, taken with that checksum set to zeros. */
import { runtime } from "#runtime";
import type { Pieces } from "../system/files.ts";

const MARK = "sha256:";
const ZEROS = "0".repeat(64);

const OPENING_BYTES = 8192;

/** Stands in a rendering, before any user's text, where `seal` puts the checksum. */
export const UNSEALED = MARK + ZEROS;

export function seal(opening: string, rest: Pieces): Pieces {
  return [opening.replace(UNSEALED, MARK + runtime.sha256OfPieces([opening, ...rest])), ...rest];
}

/** How a file begins, unsealed, if it is a rendering of ours, of whatever age. */
export function sealedOpening(chunks: Iterable<Buffer>): string | undefined {
  let [claimed, opening] = ["", ""];
  function* unsealed(): Generator<Buffer> {
    for (const chunk of chunks) {
      if (claimed) {
        yield chunk;
        continue;
      }
      const head = Buffer.from(chunk.subarray(0, OPENING_BYTES));
      const mark = head.indexOf(MARK);
      if (mark < 0) return;
      claimed = head.toString("latin1", mark, mark + UNSEALED.length);
      head.write(UNSEALED, mark, "latin1");
      opening = head.toString();
      yield* [head, chunk.subarray(OPENING_BYTES)];
    }
  }
  const actual = MARK + runtime.sha256OfPieces(unsealed());
  return actual === claimed ? opening : undefined;
}

export function isSealed(bytes: Buffer): boolean {
  return sealedOpening([bytes]) !== undefined;
}

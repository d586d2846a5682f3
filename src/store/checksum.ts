/** Each projection carries the SHA-256 of itself, taken with that checksum set to zeros. */
import { runtime } from "#runtime";

const MARK = "sha256:";
const ZEROS = "0".repeat(64);

/** Stands in a rendering, before any user's text, where `seal` puts the checksum. */
export const UNSEALED = MARK + ZEROS;

export function seal(rendering: string): Buffer {
  const bytes = Buffer.from(rendering);
  bytes.write(runtime.sha256(bytes), bytes.indexOf(MARK) + MARK.length);
  return bytes;
}

/** Whether these bytes are a rendering of ours, of whatever age. */
export function isSealed(bytes: Buffer): boolean {
  const mark = bytes.indexOf(MARK);
  if (mark < 0) return false;
  const start = mark + MARK.length;
  const claimed = bytes.toString("latin1", start, start + ZEROS.length);
  bytes.write(ZEROS, start, "latin1");
  const actual = runtime.sha256(bytes);
  bytes.write(claimed, start, "latin1");
  return claimed === actual;
}

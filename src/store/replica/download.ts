/** Fetching events from a home. Nothing is handed on until the hash chain vouches for it. */
import { runtime } from "#runtime";
import { explain, failure, StewardError } from "../../system/errors.ts";
import { isCorrupt, storeFault } from "../faults.ts";
import { chainHash, type EventRow, eventOf, type Head } from "../log.ts";
import type { Views } from "../views.ts";
import { type Batch, PAGE, type SharedLog, type Wording } from "./home.ts";

/** The payloads that the redactions among these rows left behind. */
export function rewritesIn(rows: readonly EventRow[]): { seq: number; payload_hash: string }[] {
  return rows.flatMap((row) => {
    const event = row.type === "text_redacted" ? eventOf(row) : undefined;
    return event?.type === "text_redacted" && isListed(event.rewritten) ? event.rewritten : [];
  });
}

/** A stranger's redaction may list anything. */
function isListed(rewritten: unknown): boolean {
  return Array.isArray(rewritten) && rewritten.every((item) => Number.isInteger(item?.seq));
}

function isMalformedRedaction(row: EventRow): boolean {
  const event = row.type === "text_redacted" ? eventOf(row) : undefined;
  if (event?.type !== "text_redacted") return false;
  return typeof event.target !== "string" || !isListed(event.rewritten);
}

/**
 * Yields all that follows `base`, a page at a time. A page with an altered payload waits for the
 * redaction that explains it.
 */
export async function* download(
  views: Views,
  log: SharedLog,
  base: Head,
  end: number,
): AsyncGenerator<Batch> {
  const unexplained = new Map<number, string>();
  let batch: Batch = { base, rows: [], rewritten: [] };
  let head = base;
  for (let more = true; more; ) {
    const after = head.seq;
    const page = await log.pageAfter(after);
    const intact: EventRow[] = [];
    for (const row of page) {
      const actual = runtime.sha256(row.payload);
      if (actual === row.payload_hash) intact.push(row);
      else unexplained.set(row.seq, actual);
      if (row.seq <= after) {
        // The replica's own copy holds the hash that counts, so only a redaction can vouch for this
        // one.
        unexplained.set(row.seq, actual);
        batch.rewritten.push(row);
        continue;
      }
      if (row.seq !== head.seq + 1 || row.hash !== chainHash(head.hash, row))
        throw altered(log.wording, head.seq + 1);
      if (actual === row.payload_hash) views.refuseNewer(row, `The shared store ${log.goalId}`);
      if (isMalformedRedaction(row)) throw malformed(log.wording, row.seq);
      batch.rows.push(row);
      head = { seq: row.seq, hash: row.hash };
    }
    for (const { seq, payload_hash } of rewritesIn(intact)) {
      if (unexplained.get(seq) === payload_hash) unexplained.delete(seq);
    }
    more = head.seq === after + PAGE;
    if (unexplained.size > 0 || batch.rows.length === 0) continue;
    yield batch;
    batch = { base: head, rows: [], rewritten: [] };
  }
  const [suspect] = unexplained.keys();
  if (suspect !== undefined || head.seq < end) throw altered(log.wording, suspect ?? head.seq + 1);
}

export function altered({ code, name, mendDamage, share }: Wording, seq: number): StewardError {
  return failure(
    `${code}_damaged`,
    `Event ${seq} in the ${name} is missing or was altered, so it was not taken in.`,
    `${mendDamage}: ${share}`,
  );
}

/** An event that is chained well, and cannot be folded, is its home's fault and not the disk's. */
export function foldFault(error: unknown, wording: Wording, seq: number): unknown {
  const fault = storeFault(error, "the replica");
  const isOurs = fault instanceof StewardError && fault.code !== "damaged";
  if (isOurs || isCorrupt(error) || explain(error).code === "disk_full") return error;
  return malformed(wording, seq);
}

function malformed({ code, name, share }: Wording, seq: number): StewardError {
  return failure(
    `${code}_damaged`,
    `Event ${seq} in the ${name} is malformed, so it was not taken in.`,
    `Remove it there, with the events after it, and then run on a sound replica: ${share}`,
  );
}

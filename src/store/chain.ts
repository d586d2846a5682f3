import { runtime } from "#runtime";
import { BEFORE_FIRST, chainHash, type EventRow, eventOf, type Head } from "./log.ts";

export interface ChainBreak {
  seq: number;
  problem: string;
}

/** Checks a log row by row, from its first. */
export class ChainCheck {
  head: Head = BEFORE_FIRST;
  /** Payloads that differ from the chained hash, which only a later redaction can vouch for. */
  private readonly altered = new Map<number, string>();

  /** Returns what is wrong with the next row, if anything. */
  add(row: EventRow): ChainBreak | undefined {
    const seq = this.head.seq + 1;
    if (row.seq !== seq)
      return { seq, problem: `event ${seq} should come next, not event ${row.seq}` };
    if (row.hash !== chainHash(this.head.hash, row)) {
      return {
        seq,
        problem:
          `event ${seq} does not follow from the one before: ` +
          "the log was altered or has diverged",
      };
    }
    const actual = runtime.sha256(row.payload);
    if (actual !== row.payload_hash) this.altered.set(seq, actual);
    else if (row.type === "text_redacted") this.excuse(row);
    this.head = row;
    return undefined;
  }

  /** Returns what is wrong with the log as a whole, once all its rows are added. */
  finish(): ChainBreak | undefined {
    if (this.head.seq === 0) return { seq: 1, problem: "the log has no events" };
    const [seq] = this.altered.keys();
    return seq === undefined
      ? undefined
      : { seq, problem: `the content of event ${seq} was altered` };
  }

  private excuse(row: EventRow): void {
    const event = eventOf(row);
    if (event.type !== "text_redacted") return;
    for (const { seq, payload_hash } of event.rewritten) {
      if (this.altered.get(seq) === payload_hash) this.altered.delete(seq);
    }
  }
}

/**
 * When events reached this replica, by its own clock. A git remote has no clock, so each event
 * bears that of the machine that wrote it. This is kept outside the log, and no fold reads it.
 */
import { dirname } from "node:path";
import { unlessForbidden } from "../system/errors.ts";
import type { Stamp } from "./events.ts";
import { StoreFolder } from "./folder.ts";
import { FILES } from "./layout.ts";
import { hashAt, headOf } from "./log.ts";
import { placeOf } from "./place.ts";
import type { Sql } from "./sql.ts";

/** How far the clocks of two machines that share through git are expected to differ. */
export const CLOCK_MARGIN_MS = 10 * 60_000;

const MOST_ARRIVALS = 256;
const MOST_BYTES = 64_000;

/** At this time the log was first seen to end at this event. */
interface Arrival {
  seq: number;
  time: number;
}

/** The latest moment, by this machine's clock, at which an event can have been written. */
export type EventTime = (event: Pick<Stamp, "seq" | "at">) => number;

/** Nothing where all stamps come from one clock, as in a local store or with PostgreSQL. */
export function eventTimes(sql: Sql, now: Date): EventTime | undefined {
  const folder = new StoreFolder(dirname(sql.path));
  if (placeOf(folder)?.home !== "git") return undefined;
  const arrivals = readArrivals(folder, sql);
  return ({ seq, at }) => {
    const arrived = arrivals.find((arrival) => arrival.seq >= seq)?.time ?? now.getTime();
    const stillAbsent = arrivals.findLast((arrival) => arrival.seq < seq)?.time;
    const stamped = Date.parse(at) + CLOCK_MARGIN_MS;
    // It cannot be older than a log that lacked it, so such a stamp comes from a wrong clock.
    const isCredible = stamped >= (stillAbsent ?? Number.NEGATIVE_INFINITY);
    return Math.min(isCredible ? stamped : arrived, arrived, now.getTime());
  };
}

/** Call it when the replica has all that the remote has, and not between the pages of that. */
export function noteArrival(sql: Sql, now: Date): void {
  const folder = new StoreFolder(dirname(sql.path));
  const [head, time] = [headOf(sql), now.getTime()];
  const known = readArrivals(folder, sql);
  const last = known.at(-1);
  if (last?.seq === head.seq && last.time <= time) return;
  // If this machine's clock has been put back, nothing may seem to arrive in the future.
  const arrivals = known.map(({ seq, time: then }) => ({ seq, time: Math.min(then, time) }));
  if (last?.seq !== head.seq) arrivals.push({ seq: head.seq, time });
  const lines = thinned(arrivals, time).map((arrival) => `${arrival.seq} ${arrival.time}`);
  // Without it a lease ends by its stamp and the margin.
  unlessForbidden(() => folder.write(FILES.arrivals, [head.hash, ...lines, ""].join("\n")));
}

/** The first line is the hash of the last event noted, since the log may have been replaced. */
function readArrivals(folder: StoreFolder, sql: Sql): Arrival[] {
  const text = folder.text(FILES.arrivals, MOST_BYTES) ?? "";
  const arrivals = [...text.matchAll(/^(\d{1,15}) (-?\d{1,15})$/gm)].map(([, seq, time]) => ({
    seq: Number(seq),
    time: Number(time),
  }));
  return text.startsWith(`${hashAt(sql, arrivals.at(-1)?.seq ?? 0)}\n`) ? arrivals : [];
}

/** A dropped arrival's events take the next one's time. The older, the less that matters. */
function thinned(arrivals: Arrival[], now: number): Arrival[] {
  if (arrivals.length <= MOST_ARRIVALS) return arrivals;
  const errors = arrivals.map(({ time }, at) => {
    const [before, after] = [arrivals[at - 1], arrivals[at + 1]];
    if (!before || !after) return Number.POSITIVE_INFINITY;
    return (after.time - before.time) / (now - time + 1);
  });
  return arrivals.toSpliced(errors.indexOf(Math.min(...errors)), 1);
}

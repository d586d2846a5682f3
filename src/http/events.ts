/**
 * The log as server-sent events. It is polled, since other processes write to it and a file watch
 * would drop the lock.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { eventOf, headOf, rowsAfter } from "../store/log.ts";
import type { Store } from "../store/store.ts";
import { badInput, explain } from "../system/errors.ts";
import * as field from "../text/fields.ts";
import { jsonLine } from "../text/output.ts";
import { attend } from "./attend.ts";
import { streamReply } from "./replies.ts";

export const EVENTS_TYPE = "text/event-stream";
const POLL_MS = 100;
/** A quiet stream gets a comment this often, so that tunnels keep it open. */
const KEEP_ALIVE_MS = 15_000;
const EVENTS_AT_ONCE = 200;

export const sinceField = field.whole(
  "Start after this sequence number; by default after the latest event",
);

export function eventsReply(
  request: Request,
  store: Store,
  stopping: AbortSignal,
): Promise<Response> {
  const head = store.read(headOf).seq;
  const hint = `Give a sequence number from 0 to ${head}, or none to start from now.`;
  const resumed = request.headers.get("last-event-id");
  const given = resumed || (new URL(request.url).searchParams.get("since") ?? head);
  const since = field.parse(sinceField, given, hint, () => (resumed ? "Last-Event-ID" : "since"));
  if (since > head) throw badInput("unknown_event", `This store has no event ${since}.`, hint);
  const gone = new AbortController();
  // Only browsers send this header, and the page holds its stream only while it is on screen.
  const isPage = request.headers.has("sec-fetch-site");
  const frames = follow(store, since, isPage, () => stopping.aborted || gone.signal.aborted);
  return streamReply(EVENTS_TYPE, frames, () => gone.abort());
}

async function* follow(
  store: Store,
  since: number,
  isPage: boolean,
  ended: () => boolean,
): AsyncGenerator<string> {
  // An id without data is no event, but a client that is cut off before its first one then knows
  // where to resume.
  yield `id: ${since}\n\n`;
  let [seq, spokeAt] = [since, Date.now()];
  let { behind } = store;
  while (!ended()) {
    let frames: string[];
    try {
      if (isPage) attend(store);
      const rows = store.read((sql) => rowsAfter(sql, seq, EVENTS_AT_ONCE), {
        patienceMs: POLL_MS,
      });
      frames = rows.map((row) => `id: ${row.seq}\ndata: ${jsonLine(eventOf(row))}\n`);
      seq = rows.at(-1)?.seq ?? seq;
    } catch (thrown) {
      const error = explain(thrown);
      if (error.code !== "busy") return yield `event: failure\ndata: ${jsonLine(error)}\n`;
      frames = [];
    }
    // The loss or the return of a home is no event, yet the page must read again to show it.
    if (isPage && store.behind !== behind) frames.push(": home\n\n");
    behind = store.behind;
    if (frames.length > 0 || Date.now() - spokeAt > KEEP_ALIVE_MS) {
      yield frames.join("") || ": still here\n\n";
      spokeAt = Date.now();
    }
    await sleep(frames.length === EVENTS_AT_ONCE ? 0 : POLL_MS);
  }
}

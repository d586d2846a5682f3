import * as z from "zod/mini";
import { unknownId } from "../../document/queries.ts";
import { TEXTS } from "../../document/sections.ts";
import { defineOperation } from "../../operations/operation.ts";
import type { LoggedEvent } from "../../store/events.ts";
import { damaged } from "../../store/faults.ts";
import { mentionsOf } from "../../store/ids.ts";
import { type EventRow, eventAt, eventOf, pagedRows, rowsAfter } from "../../store/log.ts";
import type { Sql } from "../../store/sql.ts";
import type { Store } from "../../store/store.ts";
import * as field from "../../text/fields.ts";
import { matchName } from "../../text/ids.ts";
import { describeEvent } from "../event-text.ts";

export function* eventsSince(store: Store, seq: number): Generator<LoggedEvent> {
  const parsed = (row: EventRow): LoggedEvent => {
    try {
      return eventOf(row);
    } catch {
      throw damaged(store.root, `event ${row.seq} is not valid JSON`);
    }
  };
  for (const row of pagedRows((after) => store.read((sql) => rowsAfter(sql, after)), seq))
    yield parsed(row);
}

/**
 * The events that name an id, with the proposals that they decide, so that the story starts at its
 * beginning.
 */
function eventsAbout(sql: Sql, id: string): LoggedEvent[] {
  const direct = [...(id === "goal" ? [1] : []), ...mentionsOf(sql, id)];
  if (direct.length === 0 && id !== "current_state") throw unknownId(id);
  const openings = direct.flatMap((seq) => {
    const event: LoggedEvent = eventAt(sql, seq);
    return event.type === "proposal_decided" ? mentionsOf(sql, event.proposal).slice(0, 1) : [];
  });
  return [...new Set([...direct, ...openings])]
    .sort((one, other) => one - other)
    .map((seq) => eventAt(sql, seq));
}

export const history = defineOperation({
  name: "history",
  summary: "List the events of the log, oldest first",
  examples: ["history", "history D-1", "history --since 120 --limit 50"],
  input: z.object({
    id: z.optional(field.id("Only the events about this entry, proposal, escalation or task")),
    since: z.optional(field.whole("Only the events after this sequence number")),
    limit: z.optional(field.whole("At most this many", 1)),
  }),
  positionals: ["id"],
  access: "read",
  async *run(
    { id, since = 0, limit = Number.POSITIVE_INFINITY },
    context,
  ): AsyncGenerator<LoggedEvent> {
    const store = context.store();
    const about = id && store.read((sql) => eventsAbout(sql, matchName(id, TEXTS) ?? id));
    yield* (
      about ? about.values().filter(({ seq }) => seq > since) : eventsSince(store, since)
    ).take(limit);
  },
  text: (event, style) =>
    [
      style.dim(`${String(event.seq).padStart(4)}  ${event.at.slice(0, 19)}Z`),
      style.line(event.author, 40),
      style.bold(event.type),
      style.line(describeEvent(event)),
      // Apart from the words, whose cut would take it along.
      ...(event.type === "proposal_submitted" && event.summary
        ? [`why: ${style.line(event.summary)}`]
        : []),
    ].join("  "),
});

export const operations = [history];

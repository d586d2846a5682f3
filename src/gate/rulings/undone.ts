/** Telling whether a rollback has undone what a ruling did. */
import type { EventOf } from "../../store/events.ts";
import { mentionsOf } from "../../store/ids.ts";
import { eventAt } from "../../store/log.ts";
import type { Sql } from "../../store/sql.ts";
import { changeBefore } from "../fold/escalations.ts";

type Change = EventOf<"document_changed">;

export function rollbackOfRuling(
  sql: Sql,
  closing: EventOf<"escalation_closed">,
): Change | undefined {
  const change = closing.by ? changeBefore(sql, closing.seq) : undefined;
  return change?.escalation === closing.id ? rollbackOf(sql, change) : undefined;
}

/** The latest rollback, if rollbacks have left the document without the change. */
export function rollbackOf(sql: Sql, change: Change): Change | undefined {
  const later = [...change.put, ...change.retire]
    .flatMap(({ id }) => mentionsOf(sql, id))
    .filter((seq) => seq > change.seq);
  let standing = Number.POSITIVE_INFINITY;
  let latest: Change | undefined;
  for (const seq of [...new Set(later)].sort((one, other) => other - one)) {
    const event = eventAt(sql, seq);
    if (event.type !== "document_changed" || event.rollback_to === undefined) continue;
    if (event.version > standing) continue;
    latest ??= event;
    if (event.rollback_to < change.version) return latest;
    standing = event.rollback_to;
  }
  return undefined;
}

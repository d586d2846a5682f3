/** When each claim was last renewed, by this machine's clock, where the stamps are of several. */

import type { EventTime } from "../../store/arrivals.ts";
import type { Stamp } from "../../store/events.ts";
import { headOf } from "../../store/log.ts";
import type { Sql } from "../../store/sql.ts";

/** How far back a holder's last write is looked for, so that a long log costs no more. */
const LATEST_EVENTS = 5000;

/** By the task's number. A task whose lease does not run is left out. */
export function renewalTimes(sql: Sql, timeOf: EventTime): Map<number, number> {
  const claims = sql.all<{ number: number; holder: string; renewed: number; taken: number }>(
    `SELECT number, holder, renewed, (
        SELECT seq FROM mentions JOIN events USING (seq)
        WHERE id = 'T-' || number AND type IN ('task_claimed', 'work_passed_on')
        ORDER BY seq DESC LIMIT 1
      ) AS taken
     FROM tasks WHERE state = 'in_progress' AND renewed IS NOT NULL`,
  );
  const horizon = headOf(sql).seq - LATEST_EVENTS;
  const lastWrite = `SELECT seq, at FROM events
    WHERE seq >= ? AND author = ? AND at <= ? ORDER BY seq DESC LIMIT 1`;
  return new Map(
    claims.map(({ number, holder, renewed, taken }) => {
      const seq = Math.max(taken, horizon);
      const stamp = new Date(renewed || 0).toISOString();
      // A write with a later stamp came after the lease had lapsed by the holder's own clock. But
      // a change of `lease_seconds` that set it to 0 did so by another's, and is not believed.
      const latest = renewed ? stamp : "9";
      const write = sql.get<Pick<Stamp, "seq" | "at">>(lastWrite, seq, holder, latest);
      return [number, timeOf(write ?? { seq, at: stamp })];
    }),
  );
}

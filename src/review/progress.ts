/** The findings that the log alone shows. */

import { currentVersion, liveEntry, placesOf } from "../document/queries.ts";
import { unreviewedIds } from "../gate/fold/unreviewed.ts";
import { type EventTime, eventTimes } from "../store/arrivals.ts";
import type { Stamp } from "../store/events.ts";
import { headOf } from "../store/log.ts";
import type { Sql } from "../store/sql.ts";
import { DONE_AT } from "../team/tasks/board.ts";
import { renewalTimes } from "../team/tasks/renewals.ts";
import { count, oneLine } from "../text/text.ts";
import { commandOf, factsOf, type Rot } from "./finding.ts";
import { writtenAt } from "./written.ts";

/** So much finished work makes the current state stale, and as much again ends a dismissal. */
const MUCH_WORK = 5;
const WORK_NAMED = 12;
const SILENCE_MS = 60 * 60_000;
const LATEST_EVENTS = 1000;

export function progressFindings(sql: Sql, now: Date): Rot[] {
  return [...staleState(sql), ...silentClaims(sql, now), ...unreviewedEntries(sql)];
}

function staleState(sql: Sql): Rot[] {
  if (!liveEntry(sql, "current_state")) return [];
  const worded = writtenAt(sql, "current_state");
  // An import brings work that was finished before its state was written.
  const imported = `SELECT payload ->> 'entry' AS entry FROM proposals JOIN events ON seq = decided
    WHERE request_id GLOB 'import:*' AND entry IS NOT NULL`;
  const completed = `SELECT json ->> 'text' FROM entries
    WHERE place BETWEEN ? AND ? AND worded > ? AND id NOT IN (${imported})
    ORDER BY place DESC`;
  const tasks = `SELECT json ->> 'title' FROM tasks
    WHERE state = 'done' AND ${DONE_AT} > ? ORDER BY number DESC`;
  const wording = `SELECT seq FROM mentions JOIN events USING (seq)
    WHERE id = 'current_state' AND type = 'document_changed' AND payload ->> 'version' = ?`;
  const finished = [
    ...sql.column<string>(tasks, sql.value<number>(wording, worded) ?? 0),
    ...sql.column<string>(completed, ...placesOf("completed"), worded),
  ];
  if (finished.length < MUCH_WORK) return [];
  const named = finished.slice(0, WORK_NAMED).map((work) => oneLine(work, 80));
  const rest = finished.length > named.length ? `; and ${finished.length - named.length} more` : "";
  const text = `Finished lately: ${named.join("; ")}${rest}`;
  return [
    {
      kind: "stale_state",
      ids: ["current_state"],
      message:
        `${finished.length} pieces of work were finished after current_state was written. ` +
        "The command replaces it with their list: better, use your own words.",
      command: commandOf("update", "current_state", text, "--base", `${currentVersion(sql)}`),
      mend: { action: "rewrite_state" },
      facts: factsOf(worded, Math.floor(finished.length / MUCH_WORK)),
    },
  ];
}

interface SilentClaim {
  number: number;
  holder: string;
  claim: number;
  renewed: number;
}

const CLAIM = "number, holder, json ->> 'claim' AS claim, renewed";

/** A lease that has lapsed is no longer renewed, so the latest events speak for its holder. */
function silentByStamps(sql: Sql, since: Date): SilentClaim[] {
  const query = `SELECT ${CLAIM} FROM tasks
    WHERE state = 'in_progress' AND renewed <= ?
      AND holder NOT IN (SELECT author FROM events WHERE seq > ? AND at > ?)
    ORDER BY number`;
  const values = [since.getTime(), headOf(sql).seq - LATEST_EVENTS, since.toISOString()];
  return sql.all<SilentClaim>(query, ...values);
}

/** The same, where the stamps are of several clocks. */
function silentByArrivals(sql: Sql, since: Date, timeOf: EventTime): SilentClaim[] {
  const renewals = renewalTimes(sql, timeOf);
  const claims = `SELECT ${CLAIM} FROM tasks WHERE state = 'in_progress' ORDER BY 1`;
  const last = "SELECT seq, at FROM events WHERE seq > ? AND author = ? ORDER BY seq DESC LIMIT 1";
  return sql.all<SilentClaim>(claims).filter(({ number, holder }) => {
    if ((renewals.get(number) ?? Number.POSITIVE_INFINITY) > since.getTime()) return false;
    const write = sql.get<Pick<Stamp, "seq" | "at">>(last, headOf(sql).seq - LATEST_EVENTS, holder);
    return !write || timeOf(write) <= since.getTime();
  });
}

function silentClaims(sql: Sql, now: Date): Rot[] {
  const since = new Date(now.getTime() - SILENCE_MS);
  const timeOf = eventTimes(sql, now);
  return (timeOf ? silentByArrivals(sql, since, timeOf) : silentByStamps(sql, since))
    .map(({ number, ...claim }) => ({ id: `T-${number}`, ...claim }))
    .map(({ id, holder, claim, renewed }) => ({
      kind: "silent_claim",
      ids: [id],
      message:
        `${id} was claimed by ${oneLine(holder, 60)}, who has written nothing for ` +
        "over an hour. A person can free it.",
      command: commandOf("task", "release", id, "--force", "--by", "NAME"),
      mend: { action: "release", id, claim },
      facts: factsOf(holder, renewed),
    }));
}

function unreviewedEntries(sql: Sql): Rot[] {
  const ids = unreviewedIds(sql);
  if (ids.length === 0) return [];
  const message = `The store's judge has not seen ${count(ids.length, "entry", "entries")}.`;
  const command = commandOf("recheck", "--unreviewed");
  return [
    { kind: "unreviewed", ids, message, command, mend: { action: "recheck" }, facts: factsOf() },
  ];
}

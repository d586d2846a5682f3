/** What the log has from one session, which may have written under several names. */
import { eventTimes } from "../store/arrivals.ts";
import type { EventBody, Stamp } from "../store/events.ts";
import type { Sql } from "../store/sql.ts";
import { reaches } from "../team/address.ts";
import { Board } from "../team/tasks/board.ts";
import { covers, type TrailSpan } from "./trail.ts";

/** The writes that tell a successor something. Taking work on, or reading, does not. */
const RECORDS: readonly EventBody["type"][] = [
  "proposal_submitted",
  "escalation_opened",
  "journal_added",
  "message_sent",
  "handoff_created",
  "dispatch_created",
  "dispatch_returned",
  "task_added",
  "task_updated",
  "task_done",
  "task_failed",
  "task_released",
  "task_cancelled",
  "task_judged",
];
const TAKINGS: readonly EventBody["type"][] = ["task_claimed", "work_passed_on"];
const MOST_HELD = 1000;

export interface Session {
  host: string;
  /** The name that only this session has. */
  ref: string;
  /** The name that its brief gave it. With HANDOFF_AUTHOR, other sessions have it too. */
  writer: string;
  /** The default name in a shell that its host does not mark. */
  user: string;
  own: readonly TrailSpan[];
  others: readonly TrailSpan[];
}

type Write = Stamp & { type: string; id: string | null };

/** The names that a host's sessions get where no session id reaches the program. */
function isDefaultName({ host }: Session, author: string): boolean {
  return author === host || author.startsWith(`${host}:mcp-`);
}

/** It was written while one of these tool calls ran this program, under a name that fits. */
function isMadeIn(spans: readonly TrailSpan[], session: Session, { author, at }: Write): boolean {
  const fits = ({ door, as }: TrailSpan): boolean =>
    author === as ||
    isDefaultName(session, author) ||
    (door === "cli" ? author === session.user : author.includes(":mcp-"));
  return spans.some((span) => span.door && covers(span, Date.parse(at)) && fits(span));
}

/** The tasks that the session holds, or nothing if it has recorded something. */
export function heldUnrecorded(sql: Sql, session: Session, now: Date): string[] | undefined {
  const { ref, writer, own, others } = session;
  const start = new Date(own[0]?.at ?? 0).toISOString();
  const timeOf = eventTimes(sql, now);
  const stamped = sql.all<Write>(
    `SELECT seq, at, author, type, payload ->> 'id' AS id FROM events
      WHERE type IN (SELECT value FROM json_each(?)) AND (at >= ? OR instr(author, ?) = 1)`,
    JSON.stringify([...RECORDS, ...TAKINGS]),
    start,
    ref,
  );
  // Another machine's clock may have stamped an old write with a time that is yet to come.
  const writes = stamped.filter(
    (write) => !timeOf || write.author.startsWith(ref) || timeOf(write) >= Date.parse(start),
  );
  const isSurelyOurs = (write: Write): boolean =>
    reaches(ref, write.author) || reaches(writer, write.author) || isMadeIn(own, session, write);
  // Silence is the lesser fault, so a nameless write counts unless it is plainly another's.
  const mayBeOurs = (write: Write): boolean =>
    isSurelyOurs(write) ||
    (isDefaultName(session, write.author) && !isMadeIn(others, session, write));

  const isTaking = ({ type }: Write): boolean => TAKINGS.some((taking) => taking === type);
  const takings = writes.filter((write) => isTaking(write) && isSurelyOurs(write));
  const board = new Board(sql, now);
  const held = board
    .find(MOST_HELD, board.has("in_progress"))
    .filter(
      ({ id, holder }) =>
        holder === ref ||
        takings.some((taken) => taken.author === holder && (taken.id ?? id) === id),
    )
    .map(({ id }) => id);
  // A task that it set itself says nothing of how the work went.
  const isOwnPlan = ({ type, id }: Write): boolean =>
    type === "task_added" && held.includes(id ?? "");
  const recorded = writes.some(
    (write) => !isTaking(write) && !isOwnPlan(write) && mayBeOurs(write),
  );
  return recorded ? undefined : held;
}

/** The log as a person would tell it: a title and a few words for each event that matters. */
import { entryAt, latestEntry } from "../document/queries.ts";
import { findProposal } from "../gate/fold/proposals.ts";
import { headlineOf } from "../gate/rulings/case-headline.ts";
import { reasonLabel } from "../gate/rulings/reason-label.ts";
import type { EventOf, LoggedEvent } from "../store/events.ts";
import { type EventRow, eventOf } from "../store/log.ts";
import type { Sql } from "../store/sql.ts";
import { storedTask } from "../team/tasks/fold.ts";
import { count, oneLine } from "../text/text.ts";
import { byUrgency, rankOfEntry } from "./urgency.ts";
import { tellWork, type WorkEvent } from "./work-text.ts";

export interface Moment {
  seq: number;
  at: string;
  author: string;
  kind: "change" | "held" | "ruling" | "other";
  title: string;
  words?: string;
  /** The reason that its author gave. */
  why?: string;
  version?: number;
  /** The case, task, handoff, message or entry to open. */
  about?: string;
}

type Telling = Omit<Moment, "seq" | "at" | "author">;

/**
 * A proposal that went live or was held has a later event that says so. One that was turned down
 * has only its verdict.
 */
export const WORTH_TELLING = `type NOT IN ('proposal_submitted', 'messages_read')
  AND (type <> 'escalation_opened' OR payload ->> 'reason' <> 'one_step')
  AND (type <> 'proposal_decided' OR payload ->> 'action' = 'reject')`;

function changeTitle(sql: Sql, change: EventOf<"document_changed">): string {
  const { put, retire, rollback_to, redacted, reopened, reverted, undone, version } = change;
  if (undone) return "Undid an import";
  if (reverted !== undefined) return `Undid version ${reverted}`;
  if (reopened) return `Undid the ruling on ${reopened}`;
  if (redacted) return `Redacted ${redacted}`;
  if (rollback_to !== undefined) return `Rolled back to version ${rollback_to}`;
  const [placed, retired] = [put[0], retire[0]];
  if (put.length > 1 || retire.length > 2)
    return `Changed ${count(put.length + retire.length, "entry", "entries")}`;
  const leaving = retire.map(({ id }) => id).join(", ");
  if (retired?.status === "done") return `Finished ${leaving}`;
  if (retired?.superseded_by) return `${retired.superseded_by} superseded ${leaving}`;
  if (!placed) return `Removed ${leaving}`;
  const verb = entryAt(sql, placed.id, version - 1) ? "Updated" : "Added";
  return `${verb} ${placed.id.replace("_", " ")}`;
}

/** Where an event has no words of its own, its task's title stands in. */
function workMoment(sql: Sql, event: WorkEvent): Telling {
  const { title, words } = tellWork(event);
  const about = "id" in event ? event.id : "entry" in event ? event.entry : undefined;
  return { kind: "other", title, words: words ?? storedTask(sql, about ?? "")?.title, about };
}

function reasonFor(sql: Sql, event: LoggedEvent): string | undefined {
  const id = "proposal" in event ? event.proposal : undefined;
  return (id && findProposal(sql, id)?.proposal.summary) || undefined;
}

/** The reason that was given with the proposal that made a version. */
export function reasonForVersion(sql: Sql, version: number): string | undefined {
  const query = `SELECT * FROM events WHERE type = 'document_changed'
    AND payload ->> 'version' = ? ORDER BY seq DESC LIMIT 1`;
  const [row] = sql.all<EventRow>(query, version);
  return row && reasonFor(sql, eventOf(row));
}

function tell(sql: Sql, event: LoggedEvent): Telling {
  const proposed = (id = ""): string | undefined => findProposal(sql, id)?.proposal.content.text;
  switch (event.type) {
    case "store_created":
      return { kind: "change", title: "Set the goal", words: event.goal, version: 0 };
    case "document_changed": {
      const [foremost] = byUrgency(event.put, rankOfEntry);
      const words = foremost?.text ?? latestEntry(sql, event.retire[0]?.id ?? "")?.text;
      return { kind: "change", title: changeTitle(sql, event), words, version: event.version };
    }
    case "proposal_submitted":
      return { kind: "other", title: `Proposed ${event.id}`, words: event.content.text };
    case "proposal_decided":
      return {
        kind: "other",
        title: `Rejected ${event.proposal}: ${reasonLabel(event.reason)}`,
        words: proposed(event.proposal),
      };
    case "escalation_opened":
    case "escalation_refreshed": {
      const verb = event.type === "escalation_opened" ? "Held" : "Refreshed";
      return {
        kind: "held",
        title: `${verb} ${event.id}: ${reasonLabel(event.reason)}`,
        words: event.proposal
          ? proposed(event.proposal)
          : headlineOf({ message: event.detail ?? "" }).headline,
        about: event.id,
      };
    }
    case "escalation_closed": {
      const outcome = event.outcome === "coexist" ? "both stand" : event.outcome;
      return { kind: "ruling", title: `Settled ${event.id}: ${outcome}`, about: event.id };
    }
    case "escalation_reopened":
      return { kind: "held", title: `Reopened ${event.id}`, about: event.id };
    default:
      return workMoment(sql, event);
  }
}

export function momentOf(sql: Sql, event: LoggedEvent): Moment {
  const { seq, at, author } = event;
  const { words, ...telling } = tell(sql, event);
  const brief = (text?: string): string | undefined => text && oneLine(text, 160);
  return { seq, at, author, ...telling, words: brief(words), why: brief(reasonFor(sql, event)) };
}

/** What has happened, newest first. */
export function latestMoments(sql: Sql, limit: number): Moment[] {
  const query = `SELECT * FROM events WHERE ${WORTH_TELLING} ORDER BY seq DESC LIMIT ?`;
  return sql.all<EventRow>(query, limit).map((row) => momentOf(sql, eventOf(row)));
}

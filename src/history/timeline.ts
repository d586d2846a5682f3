/** The log as a person would tell it: a title and a few words for each event that matters. */
import { entryAt, latestEntry } from "../document/queries.ts";
import { findProposal } from "../gate/fold/proposals.ts";
import { reasonLabel } from "../gate/rulings/reason-label.ts";
import type { EventOf, LoggedEvent } from "../store/events.ts";
import { type EventRow, eventOf } from "../store/log.ts";
import type { Sql } from "../store/sql.ts";
import { storedTask } from "../team/tasks/fold.ts";
import { count, oneLine } from "../text/text.ts";
import { describeEvent } from "./event-text.ts";

export interface Moment {
  seq: number;
  at: string;
  author: string;
  kind: "change" | "held" | "ruling" | "other";
  title: string;
  words?: string;
  version?: number;
  escalation?: string;
  task?: string;
}

type Telling = Omit<Moment, "seq" | "at" | "author">;

/**
 * A proposal that went live or was held has a later event that says so. One that was turned down
 * has only its verdict.
 */
const WORTH_TELLING = `SELECT * FROM events
  WHERE type NOT IN ('proposal_submitted', 'messages_read')
  AND (type <> 'escalation_opened' OR payload ->> 'reason' <> 'one_step')
  AND (type <> 'proposal_decided' OR payload ->> 'action' = 'reject') ORDER BY seq DESC LIMIT ?`;

function changeTitle(
  sql: Sql,
  { put, retire, rollback_to, redacted, reopened, version }: EventOf<"document_changed">,
): string {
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

/**
 * Tasks, dispatches, handoffs and the rest are named by their type, and quote whichever words they
 * have.
 */
function tellWork(sql: Sql, event: LoggedEvent): Telling {
  const { id = "", outcome, ...fields }: Record<string, unknown> = { ...event };
  const task = storedTask(sql, String(id));
  const quotable = [fields.result, fields.text, fields.summary, task?.title];
  if (event.type === "handoff_created") quotable.push(event.next_action?.text);
  const [subject = "", ...verb] = event.type.split("_");
  const title = [subject.charAt(0).toUpperCase() + subject.slice(1), id, ...verb]
    .filter(Boolean)
    .join(" ");
  return {
    kind: "other",
    title: outcome ? `${title}: ${outcome}` : title,
    words:
      quotable.find((words) => typeof words === "string") ??
      (id ? undefined : describeEvent(event)),
    task: task?.id,
  };
}

function tell(sql: Sql, event: LoggedEvent): Telling {
  const proposed = (id = ""): string | undefined => findProposal(sql, id)?.proposal.content.text;
  switch (event.type) {
    case "store_created":
      return { kind: "change", title: "Set the goal", words: event.goal, version: 0 };
    case "document_changed": {
      const words = event.put[0]?.text ?? latestEntry(sql, event.retire[0]?.id ?? "")?.text;
      return { kind: "change", title: changeTitle(sql, event), words, version: event.version };
    }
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
        words: event.proposal ? proposed(event.proposal) : event.detail,
        escalation: event.id,
      };
    }
    case "escalation_closed": {
      const outcome = event.outcome === "coexist" ? "both stand" : event.outcome;
      return { kind: "ruling", title: `Settled ${event.id}: ${outcome}`, escalation: event.id };
    }
    case "escalation_reopened":
      return { kind: "held", title: `Reopened ${event.id}`, escalation: event.id };
    default:
      return tellWork(sql, event);
  }
}

/** What has happened, newest first. */
export function latestMoments(sql: Sql, limit: number): Moment[] {
  return sql.all<EventRow>(WORTH_TELLING, limit).map((row) => {
    const { seq, at, author } = row;
    const { words, ...telling } = tell(sql, eventOf(row));
    return { seq, at, author, ...telling, words: words && oneLine(words, 160) };
  });
}

/** The events that are not about proposals or the document, each in a title and a few words. */
import type { LoggedEvent } from "../store/events.ts";
import { count } from "../text/text.ts";

type Gated = `${"proposal" | "escalation" | "document"}_${string}` | "store_created";
export type WorkEvent = Exclude<LoggedEvent, { type: Gated }>;

export interface WorkTelling {
  title: string;
  /** They may be a user's. */
  words?: string;
}

function named(values: object): string {
  return Object.entries(values)
    .map(([name, value]) => `${name.replaceAll("_", " ")}: ${[value].flat().join(", ") || "none"}`)
    .join("; ");
}

function given(values: object): object {
  const isGiven = (value: unknown): boolean => value !== undefined;
  return Object.fromEntries(Object.entries(values).filter(([, value]) => isGiven(value)));
}

const MESSAGES = {
  message: "Message",
  handoff: "Word of a follow-up task",
  dispatch: "Word of a dispatch",
  return: "Word of a return",
  gate_failed: "Word of a failed gate",
  cancelled: "Word of a cancellation",
  freed: "Word of a freed claim",
} as const;

/** There is no default case, so a new type of event does not compile until it has its words. */
export function tellWork(event: WorkEvent): WorkTelling {
  switch (event.type) {
    case "task_added": {
      const priority = event.priority === "normal" ? "" : `, ${event.priority} priority`;
      return { title: `Task ${event.id} added${priority}`, words: event.title };
    }
    case "task_updated": {
      const { title, description, priority, phase, assignee, blocked_by, refs } = event;
      const plan = { title, priority, phase, assignee, blocked_by, refs, description };
      const words = named(given({ ...plan, gate: event.gated && "added" }));
      return { title: `Task ${event.id} updated`, words: words || undefined };
    }
    case "task_claimed":
      return { title: `Task ${event.id} claimed` };
    case "task_released": {
      const how = event.forced ? `taken from ${event.forced.holder}` : "released";
      return { title: `Task ${event.id} ${how}`, words: event.text };
    }
    case "task_cancelled":
      return { title: `Task ${event.id} cancelled`, words: event.text };
    case "task_done":
      return { title: `Task ${event.id} done`, words: event.result };
    case "task_failed": {
      const again = event.status === "pending" ? ", and can be tried again" : "";
      return { title: `Task ${event.id} failed${again}`, words: event.text };
    }
    case "task_judged":
      return { title: `Task ${event.id} ${event.outcome} its gate`, words: event.text };
    case "dispatch_created":
      return { title: `Dispatch ${event.id} created` };
    case "dispatch_returned":
      return { title: `Dispatch ${event.id} returned: ${event.outcome}`, words: event.result };
    case "dispatch_closed":
      return { title: `Dispatch ${event.id} closed: ${event.outcome}`, words: event.text };
    case "message_sent":
      return { title: `${MESSAGES[event.kind]} ${event.id} to ${event.to}`, words: event.text };
    case "messages_read":
      return { title: `Read ${event.messages.join(", ")}` };
    case "journal_added": {
      const about = event.task_id ? ` on ${event.task_id}` : "";
      const kind = event.kind === "note" ? "" : `: ${event.kind.replace("_", " ")}`;
      return { title: `Journal line ${event.id}${about}${kind}`, words: event.text };
    }
    case "work_passed_on": {
      const { from, to, claims, assignments, dispatches, messages } = event;
      const moved = Object.entries({ claims, assignments, dispatches, messages });
      const words = named(Object.fromEntries(moved.filter(([, ids]) => ids.length > 0)));
      return { title: `Work passed on from ${from} to ${to}`, words: words || undefined };
    }
    case "handoff_created":
      return { title: `Handoff ${event.id} created`, words: event.next_action?.text };
    case "handoff_routed":
      return { title: `Handoff ${event.id} routed` };
    case "handoff_accepted":
      return { title: `Handoff ${event.id} accepted${event.may_write ? "" : ", to read only"}` };
    case "handoff_closed":
      return { title: `Handoff ${event.id} closed: ${event.outcome}`, words: event.summary };
    case "config_changed":
      return { title: "Settings changed", words: named(event.settings) };
    case "entry_rechecked":
      return { title: `The ${event.judge} judge checked ${event.entry}` };
    case "finding_dismissed": {
      const words = `${event.kind.replaceAll("_", " ")}: ${event.ids.join(", ")}`;
      return { title: "Dismissed a finding of the review", words };
    }
    case "external_write_detected":
      return { title: `${event.file} was edited directly` };
    case "external_write_settled":
      return { title: `The direct edit of event ${event.detected} was dealt with` };
    case "text_redacted":
      return { title: `Redacted ${event.target}, in ${count(event.rewritten.length, "event")}` };
    case "format_raised":
      return { title: `The store was raised to format ${event.format}` };
    case "store_archived":
      return { title: event.archived ? "Archived the goal" : "Took the goal out of the archive" };
  }
}

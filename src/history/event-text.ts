import type { LoggedEvent } from "../store/events.ts";

/** An event in a few words. They may quote users, so whoever shows them makes them safe. */
export function describeEvent(event: LoggedEvent): string {
  switch (event.type) {
    case "store_created":
      return `${event.goal_id}: ${event.goal}`;
    case "format_raised":
      return `to format ${event.format}`;
    case "proposal_submitted":
      return `${event.id} ${event.operation} ${event.target ?? event.section}: ${event.content.text ?? event.summary ?? ""}`;
    case "proposal_decided":
      return `${event.proposal} ${event.action} (${event.reason}) ${event.entry ?? event.escalation ?? ""}`;
    case "document_changed": {
      const changes = [
        ...event.put.map(({ id }) => `+${id}`),
        ...event.retire.map(({ id, status }) => `${id} ${status}`),
      ];
      const cause =
        event.rollback_to === undefined ? "" : ` (back to version ${event.rollback_to})`;
      return `version ${event.version}${cause}: ${event.redacted ? `${event.redacted} redacted` : changes.join(", ")}`;
    }
    case "escalation_opened":
    case "escalation_refreshed":
      return `${event.id} ${event.reason} ${[event.proposal ?? event.subject, ...event.conflicts.map(({ id }) => id)].join(" ")}`;
    case "escalation_closed":
      return `${event.id} ${event.outcome}${event.by ? ` by ${event.by} (${event.via})` : ""}`;
    case "external_write_detected":
      return `${event.file} was edited directly`;
    case "text_redacted":
      return `${event.target}, in ${event.rewritten.length} events`;
    default: {
      const { seq, at, type, author, ...rest } = event;
      return JSON.stringify(rest);
    }
  }
}

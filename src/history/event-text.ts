import { reasonLabel } from "../gate/rulings/reason-label.ts";
import type { LoggedEvent } from "../store/events.ts";
import { tellWork } from "./work-text.ts";

/** An event in a few words. They may quote users, so whoever shows them makes them safe. */
export function describeEvent(event: LoggedEvent): string {
  switch (event.type) {
    case "store_created":
      return `${event.goal_id}: ${event.goal}`;
    case "format_raised":
      return `to format ${event.format}`;
    case "proposal_submitted": {
      const words = event.content.text ? `: ${event.content.text}` : "";
      return `${event.id} ${event.operation} ${event.target ?? event.section}${words}`;
    }
    case "proposal_decided": {
      const outcome = event.entry ?? event.escalation ?? "";
      return `${event.proposal} ${event.action} (${reasonLabel(event.reason)}) ${outcome}`;
    }
    case "document_changed": {
      const changes = [
        ...event.put.map(({ id }) => `+${id}`),
        ...event.retire.map(({ id, status }) => `${id} ${status}`),
      ];
      const back = event.rollback_to === undefined ? "" : ` (back to version ${event.rollback_to})`;
      const cause = event.undone ? ` (undoes the import ${event.undone.import})` : back;
      const what = event.redacted ? `${event.redacted} redacted` : changes.join(", ");
      return `version ${event.version}${cause}: ${what}`;
    }
    case "escalation_opened":
    case "escalation_refreshed": {
      const ids = [event.proposal ?? event.subject, ...event.conflicts.map(({ id }) => id)];
      return `${event.id} ${reasonLabel(event.reason)} ${ids.join(" ")}`;
    }
    case "escalation_closed":
      return `${event.id} ${event.outcome}${event.by ? ` by ${event.by} (${event.via})` : ""}`;
    case "escalation_reopened":
      return `${event.id} reopened by ${event.by} (${event.via})`;
    case "external_write_detected":
      return `${event.file} was edited directly`;
    case "text_redacted":
      return `${event.target}, in ${event.rewritten.length} events`;
    default: {
      const { title, words } = tellWork(event);
      return words ? `${title}: ${words}` : title;
    }
  }
}

/** How soon a person who has been away should hear of something. */
import { liveEntry } from "../document/queries.ts";
import { type Section, sectionOf } from "../document/sections.ts";
import { findEscalation } from "../gate/fold/escalations.ts";
import type { LoggedEvent } from "../store/events.ts";
import type { Sql } from "../store/sql.ts";

/** The most urgent first. */
export const RANKS = ["alarm", "failure", "waiting", "decided", "work", "record"] as const;
export type NewsRank = (typeof RANKS)[number];

const SECTION_RANKS: Record<Section, NewsRank> = {
  goal: "alarm",
  current_state: "alarm",
  blockers: "alarm",
  decisions: "decided",
  dead_ends: "decided",
  open_questions: "work",
  next_actions: "work",
  completed: "work",
  evidence_log: "record",
  notes: "record",
};

/** Words that raise a text wherever it was filed. They only order a list, and hide nothing. */
const ALARM = /\b(?:urgent|emergency|outage|incident|data loss|(?:is|are|went) down)\b/i;

export function rankOfEntry({ id, text }: { id: string; text: string }): NewsRank {
  const rank = SECTION_RANKS[sectionOf(id) ?? "notes"];
  return rank !== "alarm" && ALARM.test(text) ? "failure" : rank;
}

/** A copy, most urgent first. Equals keep their order. */
export function byUrgency<Item>(items: readonly Item[], rankOf: (item: Item) => NewsRank): Item[] {
  const groups = Map.groupBy(items, rankOf);
  return RANKS.flatMap((rank) => groups.get(rank) ?? []);
}

export function rankOfEvent(sql: Sql, event: LoggedEvent): NewsRank {
  switch (event.type) {
    case "document_changed": {
      if (event.rollback_to !== undefined) return "waiting";
      // A state that was rewritten since, or a blocker that is gone, alarms nobody.
      const ranks = event.put.map((entry): NewsRank => {
        const rank = rankOfEntry(entry);
        const isPressing = rank === "alarm" || rank === "failure";
        return isPressing && liveEntry(sql, entry.id)?.text !== entry.text ? "work" : rank;
      });
      const left = event.retire.map(({ id }): NewsRank => {
        const rank = SECTION_RANKS[sectionOf(id) ?? "notes"];
        return rank === "alarm" ? "work" : rank;
      });
      return byUrgency([...ranks, ...left], (rank) => rank)[0] ?? "record";
    }
    case "escalation_opened":
    case "escalation_reopened":
      return findEscalation(sql, event.id)?.closing ? "record" : "waiting";
    case "message_sent":
      return ALARM.test(event.text) ? "failure" : "waiting";
    case "journal_added":
      return ALARM.test(event.text) ? "failure" : "record";
    case "task_added":
    case "task_updated":
      return event.priority === "critical" || ALARM.test(event.title ?? "") ? "failure" : "work";
    case "task_failed":
      return "failure";
    case "escalation_closed":
    case "config_changed":
    case "text_redacted":
    case "store_archived":
    case "external_write_detected":
      return "decided";
    default:
      if ("outcome" in event && event.outcome === "failed") return "failure";
      return /^(?:task|dispatch|handoff|work)_/.test(event.type) ? "work" : "record";
  }
}

/** Where each event holds somebody's words, and whose they are. Format 1 is read the same way. */
import { LIST_FIELDS, TEXT_FIELDS } from "../document/entry.ts";
import type { Clash } from "../gate/fold/proposals.ts";
import type { LoggedEvent } from "../store/events.ts";
import { identityOf } from "../store/identity.ts";
import type { Sql } from "../store/sql.ts";
import { storedTask } from "../team/tasks/fold.ts";
import { isRecord } from "../text/json.ts";

/** `sources` are the ids that a text belongs to or was copied from. The first is its home. */
export type Rewrite = (text: string, field: string, sources: readonly string[]) => string;

/** The fields that hold words. Folds rely on none of them. */
const WORDS = new Set<string>([
  ...TEXT_FIELDS,
  ...LIST_FIELDS,
  ...["summary", "title", "description", "phase", "result", "lane"],
]);

/** Passes every text through `rewrite`, and changes the event in place. */
export function rewriteWords(sql: Sql, event: LoggedEvent, rewrite: Rewrite): void {
  const one = (holder: object, field: string, ...ids: (string | undefined)[]): void => {
    const record = holder as Record<string, unknown>;
    const sources = ids.filter((id) => id !== undefined);
    const each = (text: unknown): unknown =>
      typeof text === "string" && text ? rewrite(text, field, sources) : text;
    const value = record[field];
    if (value !== undefined) record[field] = Array.isArray(value) ? value.map(each) : each(value);
  };
  const all = (value: unknown, ...sources: (string | undefined)[]): void => {
    if (typeof value !== "object" || value === null) return;
    for (const [field, inner] of Object.entries(value)) {
      if (WORDS.has(field) && !isRecord(inner)) one(value, field, ...sources);
      else all(inner, ...sources);
    }
  };
  // A reason quotes both sides, so it goes with either.
  const reasons = (clashes: readonly Clash[], ...sources: (string | undefined)[]): void => {
    for (const clash of clashes) one(clash, "why", ...sources, clash.id);
  };

  switch (event.type) {
    case "store_created":
      event.goal &&= rewrite(event.goal, "text", ["goal"]);
      break;
    case "document_changed":
      for (const entry of event.put) all(entry, entry.id);
      break;
    case "proposal_submitted": {
      const { id, unknown = {} } = event;
      all(event.content, id);
      one(event, "summary", id);
      one(event, "old", id, event.target);
      for (const [name, value] of Object.entries(unknown)) {
        const text = typeof value === "string" ? value : JSON.stringify(value);
        const rewritten = rewrite(text, "unknown", [id]);
        if (rewritten !== text) unknown[name] = rewritten;
      }
      break;
    }
    case "proposal_decided":
      reasons(event.conflicts, event.proposal, event.escalation);
      for (const pair of event.pairs ?? []) one(pair, "why", event.proposal, ...pair.fingerprints);
      // A judge that fails may echo what it was asked. A collision is told in our own words.
      if (event.reason !== "edit_conflict") one(event, "detail", event.proposal);
      break;
    case "escalation_opened":
    case "escalation_refreshed": {
      const { id, kind, proposal, conflicts, reason, subject } = event;
      const sides = kind === "dispute" ? conflicts.map((side) => side.id) : [];
      reasons(conflicts, proposal, id, ...sides);
      all(event.amendment?.content, proposal, id);
      const task = reason === "task_failed" ? subject : undefined;
      if (reason !== "edit_conflict") one(event, "detail", task, proposal, id);
      break;
    }
    case "handoff_created": {
      // The ids in a package from another store name that store's entries.
      const isOurs = event.store?.store_id === identityOf(sql).store_id;
      for (const part of Object.values(event).flat()) {
        if (!isRecord(part)) continue;
        if (!isOurs || typeof part.id !== "string") all(part, event.id);
        else {
          const { id, proofs } = part;
          for (const field of WORDS) one(part, field, id);
          for (const proof of Array.isArray(proofs) ? proofs : []) {
            proof.value = rewrite(proof.value, "proof", [id]);
            proof.result &&= rewrite(proof.result, "proof", [id]);
          }
        }
      }
      one(event.context, "model", event.id);
      break;
    }
    case "journal_added":
      one(event, "text", event.kind === "note" ? undefined : event.task_id, event.id);
      break;
    case "message_sent": {
      // The message that announces a successor carries the result of the task before it.
      const { kind, task_id = "" } = event;
      const task = kind === "handoff" ? storedTask(sql, task_id)?.handed_from : event.task_id;
      one(event, "text", kind === "message" ? undefined : task, event.id);
      break;
    }
    default:
      if ("id" in event) all(event, event.id);
  }
}

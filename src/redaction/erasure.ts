/** Working out what a redaction erases from each event. */
import { LIST_FIELDS, TEXT_FIELDS } from "../document/entry.ts";
import { escapeInline } from "../document/markdown.ts";
import { findEscalation } from "../gate/fold/escalations.ts";
import type { LoggedEvent } from "../store/events.ts";
import { mentionsOf } from "../store/ids.ts";
import { eventAt } from "../store/log.ts";
import { parseStored, type Sql } from "../store/sql.ts";
import { isRecord } from "../text/json.ts";
import { ERASED } from "../text/secrets.ts";
import { oneLine } from "../text/text.ts";

/** The fields in which an event carries somebody's words about an entry. */
const WORDS = new Set<string>([
  ...TEXT_FIELDS,
  ...LIST_FIELDS,
  "goal",
  "old",
  "summary",
  "unknown",
  "title",
  "description",
  "result",
]);

/**
 * The fields that folds rely on. A text that happens to equal one of their values must not take it
 * along.
 */
const STRUCTURE = new RegExp(
  `^(?:${[
    "id|type|kind|section|operation|action|reason|status|outcome|via|judge|choice|priority|mode",
    "persist|encoding|target|proposal|entry|escalation|subject|related|removes|upheld|compatible",
    "supersedes|superseded_by|changed_since|blocked_by|reviews|handed_from|handed_to|parent",
    "claims|assignments|dispatches|messages|assignee|to|from|layout|lang|handoff_scope",
    "receiver_task|write_authorized|governance_binding_status|ownership|machine|head|failed|root",
    "file|matter|digest|nonce|fingerprints|settings|rewritten|.*_id|.*_at|.*hash|sha256",
  ].join("|")})$`,
);

/** A shorter text is erased only where it stands alone, or it would be cut out of others. */
const SHORTEST_PASSAGE = 8;

export class Erasure {
  /** The target, and the proposals and escalations that carried its words. */
  private readonly ids: Set<string>;
  private readonly texts = new Set<string>();
  private readonly passages: RegExp[];

  constructor(sql: Sql, target: string) {
    const held = findEscalation(sql, target)?.escalation.proposal;
    this.ids = new Set([target, ...(held ? [held] : [])]);
    const eventsAbout = (id: string): LoggedEvent[] =>
      mentionsOf(sql, id).map((seq) => eventAt(sql, seq));
    for (const event of [...this.ids].flatMap(eventsAbout)) this.follow(event);
    for (const event of [...this.ids].flatMap(eventsAbout))
      this.walk(event, "", false, (text) => text);
    this.texts.delete(ERASED);
    this.passages = [...new Set([...this.texts].flatMap(spellings))]
      .filter((passage) => passage.length >= SHORTEST_PASSAGE)
      .sort((one, other) => other.length - one.length)
      .map(patternFor);
  }

  /**
   * The payload without the target's words: wholly where it is about the target, and wherever else
   * they are quoted.
   */
  fromPayload(type: string, payload: string): string {
    // It holds no user's words, and an earlier release must find it as it was written.
    if (type === "format_raised") return payload;
    const body = parseStored<Record<string, unknown>>(payload);
    if (type === "store_created" && this.ids.has("goal")) body.goal = ERASED;
    if (type === "external_write_detected" && body.encoding === "base64") {
      const text = Buffer.from(String(body.bytes), "base64").toString("utf8");
      if (this.fromText(text) !== text) body.bytes = Buffer.from(ERASED).toString("base64");
    }
    return JSON.stringify(this.walk(body, "", false, (text) => this.fromText(text)));
  }

  fromText(text: string): string {
    if (this.texts.has(text)) return ERASED;
    return this.passages.reduce((rest, passage) => rest.replace(passage, ERASED), text);
  }

  /** An entry's words came in by proposals, and a proposal's words went on into an entry. */
  private follow(event: LoggedEvent): void {
    if (event.type !== "proposal_decided" && event.type !== "escalation_closed") return;
    const { proposal, entry } = event;
    if (proposal && entry && this.ids.has(entry)) this.ids.add(proposal);
  }

  private walk(
    value: unknown,
    field: string,
    own: boolean,
    scrub: (text: string) => string,
  ): unknown {
    if (typeof value === "string") {
      if (own && value && (WORDS.has(field) || field === "why")) return this.collect(field, value);
      return STRUCTURE.test(field) ? value : scrub(value);
    }
    if (Array.isArray(value)) return value.map((item) => this.walk(item, field, own, scrub));
    if (!isRecord(value)) return value;
    const about = typeof value.id === "string" ? this.ids.has(value.id) : own;
    // A judge's reasons quote both sides, so they go with either.
    const reasons = [value.id, value.proposal].some((id) => this.ids.has(id as string));
    return Object.fromEntries(
      Object.entries(value).map(([name, inner]) => {
        if (name === "conflicts" && reasons && Array.isArray(inner))
          return [name, inner.map(withoutReason)];
        if (name === "pairs" && Array.isArray(inner)) return [name, inner.map(withoutReason)];
        return [name, this.walk(inner, field === "unknown" ? field : name, about, scrub)];
      }),
    );
  }

  /**
   * Only the text itself is hunted through the whole log. A key, a path or a summary may be other
   * entries' too.
   */
  private collect(field: string, value: string): string {
    if (["text", "title", "description", "result"].includes(field)) this.texts.add(value);
    return ERASED;
  }
}

function withoutReason(clash: { why?: string }): object {
  return clash.why ? { ...clash, why: ERASED } : clash;
}

/** The forms in which a text may have been copied: as it is, in JSON, and in Markdown. */
function spellings(text: string): string[] {
  const lines = text.split("\n").map((line) => line.trim());
  const parts = [
    text,
    oneLine(text),
    ...(lines.length > 1 ? lines.filter((line) => line.length >= 4 * SHORTEST_PASSAGE) : []),
  ];
  return [
    ...parts,
    ...parts.map((part) => JSON.stringify(part).slice(1, -1)),
    ...parts.map(escapeInline),
  ];
}

/** Matches a passage in any case and spacing, and across the `>` that starts a quoted line. */
function patternFor(passage: string): RegExp {
  const words = passage.split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(words.join("\\s[\\s>|]*"), "gi");
}

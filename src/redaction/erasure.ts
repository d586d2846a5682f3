/** What a redaction erases from each event, and what it leaves and names. */
import { contentOf, fingerprintOf, plain } from "../document/entry.ts";
import { sectionOf } from "../document/sections.ts";
import { findProposal } from "../gate/fold/proposals.ts";
import type { LoggedEvent } from "../store/events.ts";
import { type EventRow, eventOf } from "../store/log.ts";
import type { Sql } from "../store/sql.ts";
import { ERASED } from "../text/secrets.ts";
import { KeptEdits } from "./kept-edits.ts";
import { Passages } from "./passages.ts";
import { eventsAbout, lineKey, type Trace, traceOf } from "./trace.ts";
import { rewriteWords } from "./words.ts";

/** Words about a text rather than the text, or labels that many share. Nobody "quotes" them. */
const INCIDENTAL = new Set("why detail proof summary key scope phase lane model".split(" "));

/** Made while the log still has the words. */
export class Erasure {
  readonly trace: Trace;
  readonly passages = new Passages();
  /** The target's statements, with case and spacing ignored. */
  readonly texts = new Set<string>();
  /** The handoffs whose record loses something. */
  readonly handoffs = new Set<string>();
  /** Once every row has been seen, the ids whose own words have changed. */
  readonly changed = new Set<string>();
  /** A judge's answers about undecided proposals name both sides by fingerprint. */
  private readonly fingerprints = new Set<string>();
  private readonly edits: KeptEdits;
  private readonly quoting = new Set<string>();

  constructor(sql: Sql, target: string) {
    this.trace = traceOf(sql, target);
    const { whole, partly } = this.trace;
    let hasWords = false;
    for (const id of [...whole, ...partly.keys()]) {
      for (const event of eventsAbout(sql, id)) {
        this.noteFingerprints(event, id);
        rewriteWords(sql, event, (text, field, sources) => {
          const left = this.erased(text, field, sources);
          if (left === text) return text;
          hasWords = true;
          if (event.type === "handoff_created") this.handoffs.add(event.id);
          if (INCIDENTAL.has(field) || !sources.some((source) => whole.has(source))) return text;
          this.passages.add(text);
          if (["text", "title"].includes(field)) this.texts.add(plain(text));
          return text;
        });
      }
    }
    this.edits = new KeptEdits(sql, this.trace, this.passages, hasWords);
  }

  /** The row's payload without the target's words. */
  fromRow(sql: Sql, row: EventRow): string {
    const event = eventOf(row);
    let isChanged = this.edits.eraseFrom(event);
    rewriteWords(sql, event, (text, field, sources) => {
      const left = this.erased(text, field, sources);
      isChanged ||= left !== text;
      if (left !== text && sources[0] && !["why", "old", "detail"].includes(field))
        this.changed.add(sources[0]);
      if (sources[0] && field !== "proof" && this.passages.areIn(left))
        this.quoting.add(sources[0]);
      return left;
    });
    if (!isChanged) return row.payload;
    const { seq, at, type, author, ...body } = event;
    return JSON.stringify(body);
  }

  /** Once every row has been seen: what else holds some of the words, and was left as it is. */
  quotedBy(sql: Sql): string[] {
    const ids = new Set([...this.quoting, ...this.trace.amended]);
    // Redacting an entry takes its proposals along, so they need no naming of their own.
    const goesWithEntry = (id: string): boolean =>
      findProposal(sql, id) !== undefined &&
      [...eventsAbout(sql, id)].some((event) => "entry" in event && ids.has(event.entry ?? ""));
    return [...ids].filter((id) => !goesWithEntry(id));
  }

  private erased(text: string, field: string, sources: readonly string[]): string {
    const { whole, partly } = this.trace;
    if (sources.some((id) => whole.has(id) || this.fingerprints.has(id))) return ERASED;
    const lines = sources.map((id) => partly.get(id)).find(Boolean);
    if (!lines) return text;
    if (field === "why") return ERASED;
    if (field === "proof")
      return [...lines].some((line) => line.startsWith("evidence ")) ? ERASED : text;
    const name = field === "old" ? "text" : field;
    const left = text.split("\n").map((line) => (lines.has(lineKey(name, line)) ? ERASED : line));
    return left.every((line) => line === ERASED || !line) ? ERASED : left.join("\n");
  }

  private noteFingerprints(event: LoggedEvent, id: string): void {
    if (event.type === "proposal_submitted" && event.id === id)
      this.fingerprints.add(fingerprintOf(event.section, contentOf(event.content)));
    if (event.type !== "document_changed") return;
    for (const put of event.put)
      if (put.id === id) this.fingerprints.add(fingerprintOf(sectionOf(id) ?? "", put));
  }
}

/** Following a redaction's target through the links that the log records. It reads no text. */
import { type Content, LIST_FIELDS, TEXT_FIELDS } from "../document/entry.ts";
import { entryAt } from "../document/queries.ts";
import { sectionOf } from "../document/sections.ts";
import { findEscalation } from "../gate/fold/escalations.ts";
import { findProposal } from "../gate/fold/proposals.ts";
import type { LoggedEvent } from "../store/events.ts";
import { mentionsOf } from "../store/ids.ts";
import { eventAt } from "../store/log.ts";
import type { Sql } from "../store/sql.ts";

export interface Trace {
  /** The ids of which every word goes. */
  whole: Set<string>;
  /** Entries and proposals that carry some of a proposal's lines, each as `lineKey` gives it. */
  partly: Map<string, Set<string>>;
  /** Entries that a person worded anew in accepting the target. */
  amended: Set<string>;
}

export function lineKey(field: string, line: string): string {
  return `${field} ${line.trim()}`;
}

export function* eventsAbout(sql: Sql, id: string): Generator<LoggedEvent> {
  if (id === "goal") yield eventAt(sql, 1);
  for (const seq of mentionsOf(sql, id)) yield eventAt(sql, seq);
}

export function traceOf(sql: Sql, target: string): Trace {
  const trace: Trace = { whole: new Set([target]), partly: new Map(), amended: new Set() };
  if (sectionOf(target)) {
    for (const id of lifeOf(sql, target)) trace.whole.add(id);
  } else {
    const proposal = findEscalation(sql, target)?.escalation.proposal ?? target;
    if (findProposal(sql, proposal)) followProposal(sql, proposal, trace);
  }
  for (const id of [...trace.whole]) for (const twin of twinsOf(sql, id)) trace.whole.add(twin);
  return trace;
}

/** An entry under each of its ids, for `done` gives it a new one, and the proposals about it. */
function lifeOf(sql: Sql, entry: string): string[] {
  const entries = new Set([entry]);
  const proposals = new Set<string>();
  for (const id of entries) {
    for (const event of eventsAbout(sql, id)) {
      if (event.type === "proposal_submitted" && event.target === id) proposals.add(event.id);
      if (event.type === "proposal_decided" || event.type === "escalation_closed") {
        if (event.proposal && event.entry === id) proposals.add(event.proposal);
      }
      if (event.type !== "document_changed") continue;
      for (const { id: before, status, superseded_by: after } of event.retire) {
        if (status === "done" && after && [before, after].includes(id))
          entries.add(before).add(after);
      }
    }
  }
  // A change that became an entry of its own, as a reworded decision does, is that entry's.
  const isOwn = (id: string): boolean =>
    [...eventsAbout(sql, id)].every(
      (event) => event.type !== "document_changed" || event.put.every((put) => entries.has(put.id)),
    );
  return [...entries, ...[...proposals].filter(isOwn)];
}

/** A proposal takes along the lines that it brought into an entry, and no others. */
function followProposal(sql: Sql, id: string, { whole, partly, amended }: Trace): void {
  whole.add(id);
  const { content = {}, target } = findProposal(sql, id)?.proposal ?? {};
  for (const event of eventsAbout(sql, id)) {
    if (event.type === "escalation_closed" && event.outcome === "amended" && event.entry)
      amended.add(event.entry);
    if (event.type !== "document_changed") continue;
    for (const put of event.put) {
      const had = new Set(linesOf(entryAt(sql, target ?? put.id, event.version - 1) ?? {}));
      const has = new Set(linesOf(put));
      const brought = new Set(linesOf(content).filter((line) => has.has(line) && !had.has(line)));
      if (brought.size > 0) for (const holder of lifeOf(sql, put.id)) partly.set(holder, brought);
    }
  }
}

function linesOf(content: Partial<Content>): string[] {
  return [...TEXT_FIELDS, ...LIST_FIELDS].flatMap((field) =>
    [content[field] ?? []]
      .flat()
      .flatMap((text) => text.split("\n"))
      .filter((line) => line.trim())
      .map((line) => lineKey(field, line)),
  );
}

/** The proposals that said the same while this one was held, and so were held with it. */
function twinsOf(sql: Sql, id: string): string[] {
  const escalation = findProposal(sql, id)?.held_as;
  if (!escalation) return [];
  return [...eventsAbout(sql, escalation)].flatMap((event) =>
    "proposal" in event && event.type !== "document_changed" ? (event.proposal ?? []) : [],
  );
}

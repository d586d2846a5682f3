/** News of the document: how each entry stands now, against how the reader last knew it. */
import { type Entry, sameWords, TEXT_FIELDS } from "../document/entry.ts";
import type { DocumentEvent } from "../document/fold.ts";
import { entryAt, heirOf, latestEntry } from "../document/queries.ts";
import { type Section, sectionOf } from "../document/sections.ts";
import { findEscalation } from "../gate/fold/escalations.ts";
import { findProposal } from "../gate/fold/proposals.ts";
import type { Stamp } from "../store/events.ts";
import type { Sql } from "../store/sql.ts";
import { oneLine } from "../text/text.ts";
import type { NewsKind, Untold } from "./item.ts";
import type { NewsSpan } from "./span.ts";

type Change = DocumentEvent & Stamp;

/** `adding` is the change that brought an entry which the reader never knew. */
type EntryItem = Untold & { adding?: Change };

/** The sections that bear on everybody's work. */
const KIND_OF: Partial<Record<Section, NewsKind>> = {
  goal: "goal",
  decisions: "decision",
  dead_ends: "dead_end",
  blockers: "blocker",
};

/** More new entries than this from one author, or from one import, are told as a count. */
const MOST_SINGLY = 500;
const MOST_IMPORTED = 10;

export function entryNews(span: NewsSpan): Untold[] {
  const unheard = new Map<string, Change[]>();
  for (const change of span.events("document_changed")) {
    for (const { id } of [...change.put, ...change.retire]) {
      if (change.seq <= span.after(id) || change.redacted) continue;
      unheard.set(id, [...(unheard.get(id) ?? []), change]);
    }
  }
  const items = [...unheard].flatMap(([id, changes]) => itemOf(span, id, changes) ?? []);
  const { added = [], other = [] } = Object.groupBy(items, (item) =>
    item.adding ? "added" : "other",
  );
  const batches = Map.groupBy(added, ({ adding }) => `${isImport(span, adding)} ${adding?.author}`);
  return [...other, ...[...batches.values()].flatMap((batch) => counted(span, batch))];
}

function itemOf({ sql, reader }: NewsSpan, id: string, changes: Change[]): EntryItem | undefined {
  const read = new Map<number, Entry | undefined>();
  const at = (version: number): Entry | undefined => {
    if (!read.has(version)) read.set(version, entryAt(sql, id, version));
    const entry = read.get(version);
    return entry?.status === "active" ? entry : undefined;
  };
  // Bringing evidence changes no words: it is no news, and is not taken for having heard any.
  const real = changes.filter(({ version }) => !readAlike(at(version - 1), at(version)));
  const others = real.slice(real.findLastIndex((change) => isBy(sql, change, reader)) + 1);
  const [first, last] = [others[0], others.at(-1)];
  if (!first || !last) return undefined;
  const [known, live] = [at(first.version - 1), at(last.version)];
  const kind = KIND_OF[sectionOf(id) as Section];
  const personal = known?.author_ref === reader && id !== "current_state";
  if (readAlike(known, live) || !(kind || personal)) return undefined;
  const item = { id, seq: last.seq, personal, author_ref: last.author };
  if (live) {
    const isUndoing = (last.rollback_to ?? last.reopened ?? last.reverted) !== undefined;
    // The ruling tells the reader that its own words were let in.
    if (live.author_ref === reader && !isUndoing && last.escalation) return undefined;
    const how = isUndoing ? "Restored: " : known && kind !== "goal" ? "Now reads: " : "";
    const author_ref = isUndoing ? last.author : live.author_ref;
    const text = how + wordsOf(live, known);
    return {
      ...item,
      author_ref,
      kind: kind ?? "replaced",
      text,
      wording: live.text,
      adding: how || known ? undefined : last,
    };
  }
  const { status, text } = latestEntry(sql, id) as Entry;
  if (status === "done" && !kind) return undefined;
  const heir = status === "superseded" ? heirOf(sql, id) : undefined;
  const fate = heir ? `is replaced by ${heir.id}` : "no longer stands";
  return {
    ...item,
    kind: heir ? "replaced" : "removed",
    text: `${personal ? "Your " : ""}${id} ${fate}. It said: ${oneLine(text, 120)}`,
  };
}

/** A write with `--by` is logged under the person's name, and is the writer's own all the same. */
function isBy(sql: Sql, { author, escalation, proposal, at }: Change, reader: string): boolean {
  if (author === reader) return true;
  if (!escalation) return false;
  const made = findProposal(sql, proposal ?? "")?.proposal;
  if (!made?.ruling || made.author_ref !== reader) return false;
  return findEscalation(sql, escalation)?.opened_at === at;
}

function readAlike(one: Entry | undefined, other: Entry | undefined): boolean {
  return one && other ? sameWords(one, other) : one === other;
}

/** Where the text is as it was, the fields that differ are the news. */
function wordsOf(live: Entry, known: Entry | undefined): string {
  if (known?.text !== live.text) return live.text;
  const changed = TEXT_FIELDS.filter((field) => live[field] !== known[field]);
  const fields = changed.map((field) => `${field}: ${live[field] ?? "none"}`);
  return `${oneLine(live.text, 200)} (${fields.join("; ")})`;
}

function isImport({ sql }: NewsSpan, change: Change | undefined): boolean {
  const summary = findProposal(sql, change?.proposal ?? "")?.proposal.summary;
  return summary?.startsWith("Imported by ") ?? false;
}

function counted(span: NewsSpan, added: EntryItem[]): Untold[] {
  const { id, seq, adding } = added[0] as EntryItem;
  if (added.length <= (isImport(span, adding) ? MOST_IMPORTED : MOST_SINGLY)) return added;
  const text = `${added.length} new entries. Read them with: handoff-steward brief`;
  const covers = added.map((item) => item.id);
  return [{ kind: "import", id, seq, text, author_ref: adding?.author ?? "", covers }];
}

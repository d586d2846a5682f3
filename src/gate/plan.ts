/** What a proposal would do to the document as it stands now, and the version that does it. */

import {
  type Content,
  contentOf,
  type Entry,
  fingerprintOf,
  sameContent,
  sameWords,
} from "../document/entry.ts";
import type { DocumentEvent, Edit, Placed, Retired } from "../document/fold.ts";
import { mergeContent, saysAlready, withLists, withRepeat } from "../document/merge.ts";
import {
  currentVersion,
  entryAt,
  entryWithFingerprint,
  heirOf,
  liveEntry,
  requireEntry,
  retiredSince,
  revisionsOf,
  wordedAt,
} from "../document/queries.ts";
import {
  isCompared,
  isTextSection,
  LIST_SECTIONS,
  type Section,
  sectionOf,
} from "../document/sections.ts";
import type { Statement } from "../judge/judge.ts";
import { nextId } from "../store/ids.ts";
import type { Sql } from "../store/sql.ts";
import type { Transaction } from "../store/transaction.ts";
import { checkoutOf } from "../system/refs.ts";
import { oneLine } from "../text/text.ts";
import type { Recorded } from "./fold/proposals.ts";

export interface Plan {
  proposal: Recorded;
  /** The content that would go live, or that would go. */
  content: Content;
  /** The live entry that it changes. */
  target?: Entry;
  /** The live entries that its author says it replaces. */
  replaced: Entry[];
  /** What the judge is asked about, and its fingerprint. */
  statement: Statement;
  fingerprint: string;
  /** The target says this already, so at most some evidence and details join it. */
  duplicate: boolean;
  /** The target changed since the base, and code merged the two. */
  merged: boolean;
  /** Why the change cannot be merged. */
  collision?: string;
}

type Draft = Pick<Plan, "content"> &
  Partial<Pick<Plan, "target" | "duplicate" | "merged" | "collision">>;

const BLANK: Content = { text: "" };
const CHANGES_NAMED = 10;

const PLANNERS = { append: planAppend, update: planUpdate, remove: planRemoval, done: planRemoval };

export function planChange(sql: Sql, proposal: Recorded): Plan {
  const { section, operation } = proposal;
  const addsLines = operation === "append" && isTextSection(section);
  const draft = addsLines ? planLines(sql, proposal) : PLANNERS[operation](sql, proposal);
  const { text, key, value, scope } = addsLines ? contentOf(proposal.content) : draft.content;
  const statement = { section, text, key, value, scope };
  const [overtaken] = overtakenIn(sql, proposal, draft.target);
  return {
    proposal,
    duplicate: false,
    merged: false,
    replaced: declaredIn(sql, proposal, draft.target),
    collision: overtaken && describeGone(sql, { target: overtaken.id }),
    ...draft,
    statement,
    fingerprint: fingerprintOf(section, statement),
  };
}

function declaredIn(sql: Sql, { replaces = [], successor }: Recorded, target?: Entry): Entry[] {
  if (successor) return target ? [target] : [];
  return replaces.flatMap((id) => (id !== target?.id && liveEntry(sql, id)) || []);
}

/** What it replaces and somebody else replaced first, with the heirs that it overlooks. */
export function overtakenIn(
  sql: Sql,
  { replaces = [] }: Recorded,
  target?: Entry,
): { id: string; heir: string }[] {
  return replaces.flatMap((id) => {
    const heir = heirOf(sql, id)?.id;
    return heir && heir !== target?.id && !replaces.includes(heir) ? [{ id, heir }] : [];
  });
}

/** Whether the plan would make the document say something that it does not say yet. */
export function addsWords({ proposal, content, target, duplicate }: Plan): boolean {
  if (duplicate || proposal.historical || leaves(proposal)) return false;
  return !target || !sameWords(target, content);
}

/** Whether the proposal takes its target out of the live document. */
export function leaves({ operation }: Pick<Recorded, "operation">): boolean {
  return operation === "remove" || operation === "done";
}

function planAppend(sql: Sql, proposal: Recorded): Draft {
  const content = withLists(contentOf(proposal.content), {});
  const twin = proposal.historical
    ? undefined
    : entryWithFingerprint(sql, fingerprintOf(proposal.section, content));
  return twin ? { content: withRepeat(twin, content), target: twin, duplicate: true } : { content };
}

/** An append to a text section adds lines at its end. */
function planLines(sql: Sql, { section, content: { text = "" } }: Recorded): Draft {
  const target = liveEntry(sql, section);
  if (!target) return { content: { text } };
  const duplicate = saysAlready(target.text, text);
  return {
    target,
    duplicate,
    content: { ...contentOf(target), text: duplicate ? target.text : `${target.text}\n${text}` },
  };
}

/**
 * The target as the proposal's author read it. An entry newer than the base was read in its first
 * state at best.
 */
function baseOf(sql: Sql, { target = "", base_version }: Recorded): Content {
  const read = entryAt(sql, target, base_version);
  if (isTextSection(target)) return read?.status === "active" ? read : BLANK;
  return read ?? revisionsOf(sql, target)[0] ?? BLANK;
}

function planUpdate(sql: Sql, proposal: Recorded): Draft {
  const base = baseOf(sql, proposal);
  const target = liveEntry(sql, proposal.target ?? "");
  if (!target && !isTextSection(proposal.section)) {
    return {
      content: mergeContent(base, base, proposal.content).content,
      collision: describeGone(sql, proposal),
    };
  }
  const current = target ?? BLANK;
  const { content, collisions } = mergeContent(base, current, proposal.content);
  if (collisions.length > 0) {
    const what = `The ${collisions.join(" and ")} of ${proposal.target}`;
    return {
      content,
      target,
      collision: `${what} changed in the same place since version ${proposal.base_version}.`,
    };
  }
  return {
    content,
    target,
    duplicate: sameContent(current, content),
    merged: !sameContent(base, current),
  };
}

function planRemoval(sql: Sql, proposal: Recorded): Draft {
  const base = baseOf(sql, proposal);
  const target = liveEntry(sql, proposal.target ?? "");
  if (!target && isTextSection(proposal.section)) return { content: BLANK, duplicate: true };
  if (!target && proposal.successor) {
    const isDone = requireEntry(sql, proposal.target ?? "").superseded_by === proposal.successor;
    if (isDone) return { content: contentOf(base), duplicate: true };
  }
  if (!target) return { content: contentOf(base), collision: describeGone(sql, proposal) };
  const moved = proposal.also?.find((id) => {
    const live = liveEntry(sql, id);
    return live && !sameContent(baseOf(sql, { ...proposal, target: id }), live);
  });
  const content = withLists(target, proposal.content);
  if (!moved && sameContent(base, target)) return { content, target };
  return {
    content,
    target,
    collision: `${moved ?? target.id} changed since version ${proposal.base_version}.`,
  };
}

function describeGone(sql: Sql, { target = "" }: Pick<Recorded, "target">): string {
  const { status, superseded_by, version } = requireEntry(sql, target);
  const fate = status === "superseded" && superseded_by ? `replaced by ${superseded_by}` : status;
  return `${target} was ${fate} in version ${version}.`;
}

/** The ids that a plan replaces, with which it may disagree freely. */
export function replacedBy({ proposal }: Plan): string[] {
  const { target, supersedes = [], replaces = [], also = [] } = proposal;
  return [...new Set([...(target ? [target] : []), ...supersedes, ...replaces, ...also])];
}

/**
 * The goal, the plan's target, and the compared entries that were replaced or removed, as far as
 * they changed.
 */
export function changedSince(sql: Sql, { proposal, merged }: Plan): string[] {
  const base = proposal.base_version;
  const retired = retiredSince(sql, base, 100 * CHANGES_NAMED).filter(({ id }) =>
    isCompared(sectionOf(id)),
  );
  const changed = [
    wordedAt(sql, "goal") > base && "goal",
    merged && proposal.target,
    ...retired.map(({ id }) => id),
  ];
  return [...new Set(changed.filter((id) => typeof id === "string"))].slice(0, CHANGES_NAMED);
}

/** One such change as a sentence. `lookUp` finds an entry in the version being described. */
export function describeChange(
  id: string,
  lookUp: (id: string) => Entry | undefined,
  limit: number,
): string {
  const quoted = (entry?: Entry): string => `"${oneLine(entry?.text ?? "", limit)}"`;
  const entry = lookUp(id);
  if (entry?.status === "active")
    return `${id === "goal" ? "The goal" : id} now reads ${quoted(entry)}.`;
  const successor = entry?.superseded_by && lookUp(entry.superseded_by);
  const fate = successor ? `replaced by ${successor.id} ${quoted(successor)}` : "removed";
  return `${id} ${quoted(entry)} was ${fate}.`;
}

export interface Ruled {
  escalation?: string;
  ruled_by?: string;
  supersedes?: readonly string[];
  unreviewed?: true;
  trusted?: DocumentEvent["trusted"];
}

type Cause = Omit<DocumentEvent, "type" | "version" | keyof Edit>;

export function appendVersion(tx: Transaction, edit: Edit, cause: Cause, author?: string): void {
  if (edit.put.length + edit.retire.length === 0) return;
  tx.append(
    { type: "document_changed", version: currentVersion(tx.sql) + 1, ...cause, ...edit },
    author,
  );
}

/** Returns the id of the entry that now holds the plan's content, or that it removed. */
export function commitPlan(tx: Transaction, plan: Plan, ruled: Ruled = {}): string | undefined {
  const { id, author_ref } = plan.proposal;
  const { entry, ...edit } = leaves(plan.proposal)
    ? retirement(tx.sql, plan, ruled)
    : placement(tx.sql, plan, ruled);
  const { escalation, unreviewed, trusted } = ruled;
  appendVersion(
    tx,
    edit,
    { proposal: id, escalation, unreviewed, trusted },
    ruled.ruled_by ?? author_ref,
  );
  return entry;
}

function freshId(sql: Sql, section: Section): string {
  return isTextSection(section) ? section : nextId(sql, LIST_SECTIONS[section].letter);
}

function retirement(
  sql: Sql,
  { proposal, target, content }: Plan,
  ruled: Ruled,
): Edit & { entry?: string } {
  const others = (proposal.also ?? [])
    .filter((id) => liveEntry(sql, id))
    .map((id): Retired => ({ id, status: "removed" }));
  if (!target) return { put: [], retire: others, entry: proposal.successor ?? proposal.target };
  if (proposal.successor) {
    const { status, version, updated_at, ...heir } = requireEntry(sql, proposal.successor);
    const supersedes = [...new Set([...(heir.supersedes ?? []), target.id])];
    return {
      put: [{ ...heir, ruled_by: ruled.ruled_by ?? heir.ruled_by, supersedes }],
      retire: [{ id: target.id, status: "superseded", superseded_by: heir.id }],
      entry: heir.id,
    };
  }
  if (proposal.operation === "remove") {
    return { put: [], retire: [{ id: target.id, status: "removed" }, ...others], entry: target.id };
  }
  const id = freshId(sql, "completed");
  return {
    put: [
      {
        id,
        ...content,
        author_ref: proposal.author_ref,
        ...checkoutOf(proposal),
        supersedes: [target.id],
      },
    ],
    retire: [{ id: target.id, status: "done", superseded_by: id }],
    entry: id,
  };
}

function placement(
  sql: Sql,
  { proposal, target, content, duplicate }: Plan,
  ruled: Ruled,
): Edit & { entry: string } {
  const reworded = !target || !(duplicate || sameWords(target, content));
  // A decision is never rewritten: new words get a new id, and the old one keeps its text.
  const replaced = target && reworded && proposal.section === "decisions" ? [target.id] : [];
  const id = target && replaced.length === 0 ? target.id : freshId(sql, proposal.section);
  // An imported duplicate passes no other row of the routing table, so it replaces nothing unless
  // a person says so.
  const asked = reworded || ruled.ruled_by ? (proposal.supersedes ?? []) : [];
  const declared = proposal.replaces ?? [];
  const named = new Set([...replaced, ...asked, ...declared, ...(ruled.supersedes ?? [])]);
  const losers = [...named].filter((loser) => loser !== id && liveEntry(sql, loser));
  const retire = losers.map(
    (loser): Retired => ({ id: loser, status: "superseded", superseded_by: id }),
  );
  if (proposal.historical) retire.push({ id, status: "superseded", ...proposal.historical });

  const kept = target?.id === id ? target : undefined;
  if (kept && sameContent(kept, content) && losers.length === 0)
    return { put: [], retire, entry: id };
  const supersedes = [...(kept?.supersedes ?? []), ...losers];
  const placed: Placed = {
    id,
    ...contentOf(content),
    author_ref: reworded ? proposal.author_ref : target.author_ref,
    // The goal and the current state are everybody's lines, so they belong to no branch.
    ...(!isTextSection(id) && checkoutOf(reworded ? proposal : target)),
    ruled_by: ruled.ruled_by ?? (reworded ? undefined : target.ruled_by),
    supersedes: supersedes.length > 0 ? supersedes : undefined,
  };
  return { put: [placed], retire, entry: id };
}

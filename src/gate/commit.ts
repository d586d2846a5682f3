/** Turning a plan into the next version of the document. */
import { contentOf, sameContent, sameWords } from "../document/entry.ts";
import type { DocumentEvent, Edit, Placed, Retired } from "../document/fold.ts";
import { currentVersion, liveEntry } from "../document/queries.ts";
import { isTextSection, LIST_SECTIONS, type Section } from "../document/sections.ts";
import { nextId } from "../store/ids.ts";
import type { Sql } from "../store/sql.ts";
import type { Transaction } from "../store/transaction.ts";
import { leaves, type Plan } from "./plan.ts";

export interface Ruled {
  escalation?: string;
  ruled_by?: string;
  supersedes?: readonly string[];
  unreviewed?: true;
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
    ? retirement(tx.sql, plan)
    : placement(tx.sql, plan, ruled);
  const { escalation, unreviewed } = ruled;
  appendVersion(tx, edit, { proposal: id, escalation, unreviewed }, ruled.ruled_by ?? author_ref);
  return entry;
}

function freshId(sql: Sql, section: Section): string {
  return isTextSection(section) ? section : nextId(sql, LIST_SECTIONS[section].letter);
}

function retirement(sql: Sql, { proposal, target, content }: Plan): Edit & { entry?: string } {
  if (!target) return { put: [], retire: [], entry: proposal.target };
  if (proposal.operation === "remove") {
    return { put: [], retire: [{ id: target.id, status: "removed" }], entry: target.id };
  }
  const id = freshId(sql, "completed");
  return {
    put: [{ id, ...content, author_ref: proposal.author_ref, supersedes: [target.id] }],
    retire: [{ id: target.id, status: "done", superseded_by: id }],
    entry: id,
  };
}

function placement(
  sql: Sql,
  { proposal, target, content }: Plan,
  ruled: Ruled,
): Edit & { entry: string } {
  const reworded = !target || !sameWords(target, content);
  // A decision is never rewritten: new words get a new id, and the old one keeps its text.
  const replaced = target && reworded && proposal.section === "decisions" ? [target.id] : [];
  const id = target && replaced.length === 0 ? target.id : freshId(sql, proposal.section);
  // A duplicate passes no other row of the routing table, so it replaces nothing unless a person
  // says so.
  const asked = reworded || ruled.ruled_by ? (proposal.supersedes ?? []) : [];
  const named = new Set([...replaced, ...asked, ...(ruled.supersedes ?? [])]);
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
    ruled_by: ruled.ruled_by ?? (reworded ? undefined : target.ruled_by),
    supersedes: supersedes.length > 0 ? supersedes : undefined,
  };
  return { put: [placed], retire, entry: id };
}

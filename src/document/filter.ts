/** Picking entries by who wrote them, and on which branch. */
import * as z from "zod/mini";
import * as field from "../text/fields.ts";
import type { HandoffDocument } from "./document.ts";
import type { Entry } from "./entry.ts";
import { LISTS } from "./sections.ts";

export const filterFields = {
  author: z.optional(
    field.label("Only this author's entries; a tool's name means all its sessions"),
  ),
  branch: z.optional(field.label("Only the entries that were written on this branch")),
};

export interface EntryFilter {
  author?: string;
  branch?: string;
}

export function isFiltering({ author, branch }: EntryFilter): boolean {
  return author !== undefined || branch !== undefined;
}

export function matches(entry: Entry, { author, branch }: EntryFilter): boolean {
  return (
    (author === undefined || `${entry.author_ref}:`.startsWith(`${author}:`)) &&
    (branch === undefined || entry.branch === branch)
  );
}

/** The goal and the current state are everybody's, so they stay. */
export function filterDocument(document: HandoffDocument, filter: EntryFilter): HandoffDocument {
  if (!isFiltering(filter)) return document;
  const lists = LISTS.map((list) => [list, document[list].filter((one) => matches(one, filter))]);
  return { ...document, ...Object.fromEntries(lists) };
}

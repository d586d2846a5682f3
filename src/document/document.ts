import type { Entry } from "./entry.ts";
import {
  isTextSection,
  LISTS,
  type ListSection,
  type Section,
  sectionOf,
  type TextSection,
} from "./sections.ts";

export interface DocumentMeta {
  goal_id: string;
  version: number;
  doc_hash: string;
  updated_at: string;
  updated_by: string;
}

/** The shape of `show --json` and `canonical.json`. */
export type HandoffDocument = { meta: DocumentMeta } & Record<TextSection, string> &
  Record<ListSection, Entry[]>;

export function assemble(meta: DocumentMeta, entries: readonly Entry[]): HandoffDocument {
  const lists = Object.fromEntries(LISTS.map((section): [string, Entry[]] => [section, []]));
  const document = { meta, goal: "", current_state: "", ...lists } as HandoffDocument;
  for (const entry of entries) {
    const section = sectionOf(entry.id) as Section;
    if (!isTextSection(section)) document[section].push(entry);
    else if (entry.status === "active") document[section] = entry.text;
  }
  return document;
}

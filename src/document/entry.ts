import { runtime } from "#runtime";

/** What surrounds a statement. Two entries that differ only in these say the same. */
export const DETAIL_FIELDS = ["basis", "reopen_when", "environment", "alternative"] as const;
export const TEXT_FIELDS = ["text", "key", "value", "scope", ...DETAIL_FIELDS] as const;
export const LIST_FIELDS = ["evidence", "refs"] as const;

/** What an entry says. */
export interface Content {
  text: string;
  /** With `value` and `scope`, a fact that code can compare: `state.storage` = `postgres`. */
  key?: string;
  value?: string;
  scope?: string;
  basis?: string;
  reopen_when?: string;
  environment?: string;
  alternative?: string;
  /** Paths, URLs or commands. */
  evidence?: string[];
  /** Ids in other systems. */
  refs?: string[];
}

/** The fields that an update changes. Evidence is added to the entry's, unless it is dropped. */
export type ContentPatch = Partial<Content> & { drop_evidence?: string[] };

export type EntryStatus = "active" | "superseded" | "removed" | "done";

/** A waiting case that stands against an entry. */
export interface Challenge {
  /** The escalation. */
  id: string;
  kind: "replacement" | "update" | "removal" | "dispute" | "conflict";
  author_ref: string;
  /** The proposal or the entry that has the words in full. */
  from: string;
  /** For a removal, the reason, if one was given. */
  text: string;
}

export interface Entry extends Content {
  id: string;
  status: EntryStatus;
  /** Who wrote the words as they now stand. Adding evidence does not change it. */
  author_ref: string;
  /** The version that last changed the entry, and its time. */
  version: number;
  updated_at: string;
  /** The person whose ruling put the entry here or upheld it. */
  ruled_by?: string;
  /** Where the words were written, if in a git worktree. They are no part of `doc_hash`. */
  branch?: string;
  commit?: string;
  supersedes?: string[];
  /** While it is live: the open escalations against it, and the words of the first few. */
  challenged_by?: string[];
  challenges?: Challenge[];
  /** Once it is no longer live: when that happened, by whom, and what took its place. */
  retired_at?: string;
  retired_by?: string;
  superseded_by?: string;
}

/** The content alone, in a fixed order of fields and without empty ones. */
export function contentOf(source: Partial<Content>): Content {
  const content: Content = { text: source.text ?? "" };
  for (const field of TEXT_FIELDS) if (source[field]) content[field] = source[field];
  for (const field of LIST_FIELDS) if (source[field]?.length) content[field] = source[field];
  return content;
}

export function sameContent(one: Partial<Content>, other: Partial<Content>): boolean {
  return JSON.stringify(contentOf(one)) === JSON.stringify(contentOf(other));
}

/** Whether two contents differ in nothing but evidence and references. */
export function sameWords(one: Content, other: Content): boolean {
  return TEXT_FIELDS.every((field) => (one[field] ?? "") === (other[field] ?? ""));
}

/** A text with case and spacing ignored. */
export function plain(text: string | undefined): string {
  return (text ?? "").normalize("NFC").toLowerCase().replace(/\s+/g, " ").trim();
}

/** Equal for statements that say the same in the same section. */
export function fingerprintOf(section: string, { text, key, value, scope }: Content): string {
  return runtime
    .sha256(JSON.stringify([section, ...[text, key, value, scope].map(plain)]))
    .slice(0, 24);
}

/** Equal for entries that give a value to the same thing. */
export function slotOf({ key, value, scope }: Content): string | undefined {
  return key && value ? JSON.stringify([plain(key), plain(scope)]) : undefined;
}

export const EMPTY_DOC_HASH = "0".repeat(64);

/**
 * Puts an entry into a document's hash, or takes it out again. The hash is the XOR of its live
 * entries' hashes, so a commit costs the same at any size of document.
 */
export function toggleInHash(docHash: string, entry: Content & { id: string }): string {
  const entryHash = runtime.sha256(JSON.stringify([entry.id, contentOf(entry)]));
  return (BigInt(`0x${docHash}`) ^ BigInt(`0x${entryHash}`)).toString(16).padStart(64, "0");
}

export interface Difference {
  added: Entry[];
  changed: { id: string; before: Entry; after: Entry }[];
  removed: Entry[];
}

/** Compares two sets of live entries by id and content. */
export function difference(from: readonly Entry[], to: readonly Entry[]): Difference {
  const earlier = new Map(from.map((entry) => [entry.id, entry]));
  const later = new Set(to.map((entry) => entry.id));
  return {
    added: to.filter((entry) => !earlier.has(entry.id)),
    changed: to.flatMap((after) => {
      const before = earlier.get(after.id);
      return before && !sameContent(before, after) ? [{ id: after.id, before, after }] : [];
    }),
    removed: from.filter((entry) => !later.has(entry.id)),
  };
}

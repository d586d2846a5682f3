import type { Via } from "../operations/context.ts";
import type { Checkout } from "../system/refs.ts";
import type { ContentPatch } from "./entry.ts";
import type { Section } from "./sections.ts";

/** `done` retires an entry and records it under `completed`. */
export const OPERATIONS = ["append", "update", "remove", "done"] as const;
export type ProposalOperation = (typeof OPERATIONS)[number];

/** The fields of a proposal's content that name entries. */
interface Naming {
  id?: string;
  old?: string;
  new?: string;
  replaces?: string | string[];
  with?: string;
}

/** A proposal as a caller writes it. */
export interface ProposalInput {
  section: string;
  operation?: string;
  content: string | (ContentPatch & Naming);
  base_version?: number | string;
  author_ref?: string;
  author_tool?: string;
  summary?: string;
  /** The same one again returns the first result. */
  request_id?: string;
}

/** What a writer's worktree had at a path that the proposal cites. */
export interface Sighting {
  /** The position in `content.evidence`. The path is not repeated, so `redact` leaves no copy. */
  item: number;
  /** Tells one copy of the project from another. */
  clone: string;
  found: boolean;
  /** The folder that the path starts from, unless that is the project's top. */
  folder?: string;
  /** For a finding. `blob` is the id that git gives the same bytes. */
  file?: { size: number; modified: number; blob: string };
}

/** A proposal once it has been validated. */
export interface Proposal extends Checkout {
  author_ref: string;
  author_tool?: string;
  section: Section;
  operation: ProposalOperation;
  /** The entry to change, by id, or by its text in `old`. */
  target?: string;
  old?: string;
  /** More entries that a removal takes out, in the same version. */
  also?: string[];
  /** For an update, only the fields to change. An empty string clears a field. */
  content: ContentPatch;
  sightings?: Sighting[];
  base_version?: number;
  summary?: string;
  request_id?: string;
  /** The entries that its author says it replaces. */
  replaces?: string[];
  /** For a removal, the live entry that takes the target's place. */
  successor?: string;
  /** Live entries that an imported record replaces. */
  supersedes?: string[];
  /** The person whose own change it is. Only `--by` sets it, never a proposal as JSON. */
  ruling?: { by: string; via: Via };
  /** An imported record that is no longer in force: it enters the history, but is never live. */
  historical?: { superseded_by?: string };
  /** The import that made it. */
  import_id?: string;
  /** Fields that this release does not know. They are kept in the log. */
  unknown?: Record<string, unknown>;
}

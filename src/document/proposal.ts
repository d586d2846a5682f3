import type { Via } from "../operations/context.ts";
import type { Checkout } from "../system/refs.ts";
import type { Content } from "./entry.ts";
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
  content: string | (Partial<Content> & Naming);
  base_version?: number | string;
  author_ref?: string;
  author_tool?: string;
  summary?: string;
  /** The same one again returns the first result. */
  request_id?: string;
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
  content: Partial<Content>;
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
  /** Fields that this release does not know. They are kept in the log. */
  unknown?: Record<string, unknown>;
}

/** The one record that a package, its prompt and the log are all made from. */

import * as z from "zod/mini";
import { proofSchema } from "../evidence/proof.ts";

/** The version of the record in a package. A newer one is refused by name. */
export const PACKAGE_FORMAT = 1;

export const SCOPES = ["full-takeover", "scoped-slice"] as const;
export const TASKS = ["implement-and-close", "plan-to-bugfix", "diagnose-or-review-only"] as const;
export const OWNERSHIPS = ["outside-session", "user-declared", "ledger", "unknown"] as const;

const maybe = z.optional(z.string());

// Users' words go under names that `redact` erases: text, value, result, description, and an
// entry's own fields.
const said = z.object({ text: z.string() });

/** An entry of the store, which has an id, or something that the sender added. */
const item = z.object({
  id: maybe,
  author_ref: maybe,
  ruled_by: maybe,
  text: z.string(),
  /** For unfinished work: how to tell that it is done. */
  description: maybe,
  key: maybe,
  value: maybe,
  scope: maybe,
  basis: maybe,
  reopen_when: maybe,
  environment: maybe,
  alternative: maybe,
  evidence: z.optional(z.array(z.string())),
});

const claim = z.extend(item, { verified: z.boolean(), proofs: z.array(proofSchema) });

/** A task as it stood. `text` is what its last holder said on giving it back. */
const task = z.object({
  id: z.string(),
  title: z.string(),
  status: z.string(),
  /** Its holder, or whose result it has, or else whom it is for. */
  worker: maybe,
  waiting_for: z.array(z.string()),
  gate: maybe,
  /** It is unfinished, and the sender's. */
  own: z.boolean(),
  description: maybe,
  result: maybe,
  text: maybe,
});

/** `path` is relative to the worktree, or absolute outside it. A folder's ends in a slash. */
const file = z.object({ path: z.string(), sha256: z.string() });
const avoided = z.extend(file, { ownership: z.enum(OWNERSHIPS), owner: maybe });

const snapshot = z.object({
  worktree: z.string(),
  /** A hash of the host's name: two machines may well use the same path. */
  machine: z.string(),
  /** Where in the worktree the commands run. */
  folder: z.string(),
  git: z.boolean(),
  /** Null when HEAD is detached, or without git. */
  branch: z.nullable(z.string()),
  /** Null before the first commit, or without git. */
  head: z.nullable(z.string()),
  /** The commit that each submodule is at. */
  submodules: z.optional(z.array(z.object({ path: z.string(), head: z.string() }))),
  writable: z.array(file),
  read_only: z.array(file),
  avoid: z.array(avoided),
});

const governance = z.object({
  contract: z.optional(z.extend(file, { labels: z.record(z.string(), z.string()) })),
  governance_binding_status: z.enum(["bound", "pending"]),
  /** The six elements, and `same_reviewer_instance`. Null where unresolved. */
  review: z.record(z.string(), z.nullable(z.string())),
});

const route = z.object({
  path: z.string(),
  commit: maybe,
  pushed: z.boolean(),
  /** The step that failed, and git's own words. */
  failed: z.optional(z.enum(["commit", "push"])),
  result: maybe,
});

export const handoffSchema = z.object({
  id: z.string().check(z.regex(/^H-[\w-]{1,40}$/)),
  /** Random, so that a package is recognised in any store and under any name. */
  handoff_id: z.string().check(z.regex(/^[\w-]{1,64}$/)),
  path: z.string(),
  layout: z.enum(["package", "ledger"]),
  lang: z.enum(["en", "zh"]),
  created_at: z.string(),
  sender: z.string(),
  /** Who built the package for a sender that left none. */
  reconstructed_by: maybe,
  store: z.optional(z.object({ store_id: z.string(), goal_id: z.string(), version: z.number() })),
  /** Null for a full takeover that only diagnoses, which no mode covers. */
  mode: z.nullable(z.number()),
  handoff_scope: z.enum(SCOPES),
  receiver_task: z.enum(TASKS),
  write_authorized: z.enum(["yes", "no"]),
  context: z.object({ operator: z.string(), lane: maybe, model: maybe }),
  goal: z.optional(item),
  current_state: z.optional(item),
  completed: z.array(claim),
  unfinished: z.array(item),
  tasks: z.optional(z.array(task)),
  /** The latest notes on the sender's work, oldest first. */
  journal: z.optional(z.array(item)),
  blockers: z.array(item),
  open_questions: z.array(item),
  decisions: z.array(item),
  dead_ends: z.array(item),
  /** How many older entries of each section of the store are not quoted. */
  omitted: z.record(z.string(), z.number()),
  side_effects: z.array(said),
  evidence_chain: z.array(said),
  fix_plan: z.optional(said),
  merge_back: z.optional(said),
  next_action: z.optional(item),
  check: z.optional(proofSchema),
  /** The project's AGENTS.md and CLAUDE.md, as far as it has them. */
  instructions: z.array(z.string()),
  snapshot,
  governance: z.optional(governance),
  /** The patch itself is in the package alone. */
  patch: z.optional(z.object({ sha256: z.string(), files: z.array(z.string()) })),
  route: z.optional(route),
});

export type Handoff = z.output<typeof handoffSchema>;
export type PackageItem = z.output<typeof item>;
export type PackageTask = z.output<typeof task>;
export type Claim = z.output<typeof claim>;
export type FileState = z.output<typeof file>;
export type Avoided = z.output<typeof avoided>;
export type Snapshot = z.output<typeof snapshot>;
export type Governance = z.output<typeof governance>;
export type PackageRoute = z.output<typeof route>;

export function mayWrite({ write_authorized, governance }: Handoff): boolean {
  return write_authorized === "yes" && governance?.governance_binding_status !== "pending";
}

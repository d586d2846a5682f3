/** What a sender may say. Flags, a JSON file and an MCP call all use these names. */

import * as z from "zod/mini";
import { DEFAULT_TIMEOUT_SECONDS } from "../evidence/proof.ts";
import * as field from "../text/fields.ts";
import { OWNERSHIPS, SCOPES, TASKS } from "./record.ts";

/** The six elements of a review assignment. The purpose is free text. */
export const REVIEW_VALUES = {
  reviewer_product: ["codex", "pi", "antigravity-cli", "grok-cli"],
  reviewer_role: ["independent-reviewer", "advisory-reviewer"],
  capability_profile: ["control-plane-high", "cohesive-medium", "mechanical-low"],
  independence_requirement: ["distinct-contract-instance", "advisory-not-gate-bearing"],
  result_authority: ["governed-review-evidence", "advisory-input"],
} as const;

function converted<Output>(
  convert: (value: unknown) => unknown,
  schema: z.ZodMiniType<Output>,
): z.ZodMiniType<Output> {
  return z.pipe(z.transform(convert), schema);
}

/** A repeatable flag. In JSON, one item may stand bare. */
function several<Output>(
  item: z.ZodMiniType<Output>,
  help: string,
): z.ZodMiniOptional<z.ZodMiniType<Output[]>> {
  const listed = (value: unknown): unknown => (Array.isArray(value) ? value : [value]);
  return z.optional(
    converted(listed, field.described(z.array(item).check(z.maxLength(10_000)), help)),
  );
}

/**
 * An object, or its fields in order on one line: "text :: basis :: reopen_when". The last one takes
 * the rest.
 */
function parts<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
): z.ZodMiniType<z.output<z.ZodMiniObject<Shape>>> {
  const names = Object.keys(shape);
  const split = (value: unknown): unknown => {
    if (typeof value !== "string") return value;
    const pieces = value.split(/(?<=\s)::(?=\s|$)/).map((piece) => piece.trim());
    const rest = pieces.splice(names.length - 1).filter(Boolean);
    const last = names.at(-1) === "evidence" ? rest : rest.join(" :: ");
    return Object.fromEntries(
      [...pieces, ...(rest.length > 0 ? [last] : [])].map((piece, at) => [names[at], piece]),
    );
  };
  return converted(split, z.strictObject(shape) as z.ZodMiniObject<Shape>);
}

/** One of a few names, or another spelling of one. */
function choice<const Name extends string>(
  names: readonly Name[],
  spellings: Record<string, string>,
  help: string,
): z.ZodMiniOptional<z.ZodMiniType<Name>> {
  const respell = (value: unknown): unknown =>
    new Map(Object.entries(spellings)).get(String(value)) ?? value;
  return z.optional(converted(respell, field.oneOf(names, help)));
}

const YES_NO = { true: "yes", false: "no" };

function element(
  name: keyof typeof REVIEW_VALUES,
  help: string,
): z.ZodMiniOptional<z.ZodMiniType<string>> {
  return choice<string>([...REVIEW_VALUES[name], "unresolved"], { 待解决: "unresolved" }, help);
}

const text = field.text("");
const detail = z.optional(field.anyText(""));
export const evidenceField = several(text, "A file, FILE@SHA256, a URL, or run:COMMAND");

export const timeoutField = z.optional(
  field.decimal(
    `Seconds that each command or URL may take; ${DEFAULT_TIMEOUT_SECONDS} if left out`,
    0.1,
    86_400,
  ),
);

/** What any caller may say. */
export const contentFields = {
  next: z.optional(field.text("The one action that the receiver takes first")),
  check: z.optional(field.text("One shell command whose exit code says whether the work is sound")),
  mode: choice(
    ["1", "2", "3"],
    { 1: "1", 2: "2", 3: "3" },
    "1 full takeover (the default), 2 a slice, 3 a fix plan",
  ),
  handoff_scope: z.optional(field.oneOf(SCOPES, "How much is handed over")),
  receiver_task: z.optional(field.oneOf(TASKS, "What the receiver does")),
  write_authorized: choice(
    ["yes", "no"],
    YES_NO,
    "Whether the receiver may write; by default only to implement",
  ),
  merge_back: z.optional(
    field.text("For a slice: what must hold before it returns to the main line"),
  ),
  evidence_chain: several(text, "For a fix plan: one step from the symptom to the cause"),
  fix_plan: z.optional(field.text("For a fix plan: the change to make")),
  writable: several(field.path(""), "A file or folder that passes to the receiver"),
  writable_dirty: field.flag("Pass on every changed file that is not named otherwise"),
  read_only: several(field.path(""), "A file or folder to read and leave unchanged"),
  avoid: several(
    parts({ path: field.path(""), basis: z.optional(field.label("")) }),
    `Somebody else's: "PATH :: BASIS", the basis being the owner's name or one of ` +
      `${OWNERSHIPS.join(", ")}`,
  ),
  goal: z.optional(field.text("The goal, in place of the store's")),
  state: z.optional(field.text("Where things stand, in place of the store's current state")),
  operator: z.optional(field.label("Who runs the session; the sender if left out")),
  lane: z.optional(field.label("The line of work")),
  model: z.optional(field.label("The sender's model and provider")),
  completed: several(
    parts({ text, evidence: evidenceField }),
    '"TEXT :: EVIDENCE :: …", each a file, FILE@SHA256, a URL or run:COMMAND',
  ),
  unfinished: several(parts({ text, criteria: detail }), '"TEXT :: ACCEPTANCE CRITERIA"'),
  blocker: several(text, "What is in the way, with the exact error"),
  decision: several(
    parts({ text, basis: detail, reopen_when: detail, scope: detail }),
    '"TEXT :: BASIS :: REOPEN WHEN :: SCOPE"',
  ),
  dead_end: several(
    parts({ text, environment: detail, alternative: detail, evidence: evidenceField }),
    '"TEXT :: ENVIRONMENT :: ALTERNATIVE :: EVIDENCE"',
  ),
  side_effect: several(text, "Something done outside the files, such as a push or a scheduled job"),
  contract: z.optional(field.path("The governance contract, which is referred to by hash")),
  governance_binding_status: choice(
    ["bound", "pending"],
    { 待绑定: "pending", 已绑定: "bound" },
    "Whether the contract names the receiver; pending, the default, is read-only",
  ),
  review_purpose: z.optional(field.label("What the review decides, such as Final Review")),
  reviewer_product: element("reviewer_product", "The product that reviews"),
  reviewer_role: element("reviewer_role", "The reviewer's role"),
  capability_profile: element("capability_profile", "The capability that the review needs"),
  independence_requirement: element("independence_requirement", "How independent the reviewer is"),
  result_authority: element("result_authority", "What the review's result counts as"),
  same_reviewer_instance: choice(
    ["yes", "no"],
    YES_NO,
    "Whether a later round reuses the reviewer's session",
  ),
  from: z.optional(
    field.label("Reconstruct the package of this author, whose session ended without one"),
  ),
  with_patch: field.flag("Carry the uncommitted changes of the files handed over"),
  format: z.optional(
    field.oneOf(["package", "ledger"], "A ledger has five sections and is named by its time"),
  ),
  lang: z.optional(field.oneOf(["en", "zh"], "The language of the headings and the prompt")),
};

export const outField = z.optional(
  field.path(
    "A file ending in .md, or a folder, which gets HANDOFF.md; from the top of the worktree",
  ),
);

export const worktreeField = z.optional(
  field.path("The sender's worktree; with --from, by default the one where they last wrote"),
);

export const requestSchema = z.strictObject({
  ...contentFields,
  out: outField,
  worktree: worktreeField,
  route: z.optional(
    field.path("Copy the package into this folder of a repository, and commit that file alone"),
  ),
  push: field.flag("Push the routed commit"),
  check_timeout: timeoutField,
});

export type HandoffRequest = z.output<typeof requestSchema>;

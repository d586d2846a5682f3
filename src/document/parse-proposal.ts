/** Turns what a caller wrote into a `Proposal`, or says what is wrong with it. */

import * as z from "zod/mini";
import { badInput } from "../system/errors.ts";
import * as field from "../text/fields.ts";
import { parseId } from "../text/ids.ts";
import { isRecord, nestsDeeperThan } from "../text/json.ts";
import { LIMITS } from "../text/text.ts";
import { OPERATIONS, type Proposal } from "./proposal.ts";
import { isTextSection, SECTIONS, type Section, sectionOf } from "./sections.ts";

/** A list, also when only one item is given bare. */
function listOf(item: z.ZodMiniType<string>): z.ZodMiniType<string[]> {
  const listed = z.transform((value: unknown) => (typeof value === "string" ? [value] : value));
  return z.pipe(listed, field.list(item) as z.ZodMiniType<string[]>);
}

export const replacesField = z.optional(listOf(field.id("A live entry that this one replaces")));

/** What an entry may say besides its text. */
export const detailFields = {
  key: z.optional(field.anyText("What the entry gives a value to, such as state.storage")),
  value: z.optional(field.spelt(field.anyText("The value of the key, such as postgres"))),
  scope: z.optional(field.anyText("Where it applies, such as staging")),
  basis: z.optional(field.anyText("Why it holds")),
  reopen_when: z.optional(field.anyText("What would reopen it")),
  environment: z.optional(field.anyText("Where it was observed")),
  alternative: z.optional(field.anyText("What to try instead")),
  evidence: z.optional(listOf(field.text("A path, URL or command that backs it"))),
  refs: z.optional(listOf(field.text("An id in another system"))),
};

export const dropEvidenceField = z.optional(
  field.list(field.text("Evidence to cite no longer, as it is written")),
);

const contentSchema = z.object({
  text: z.optional(field.anyText("The entry's text")),
  id: z.optional(field.id("The entry to change")),
  old: z.optional(field.text("The text of the entry to change, in place of its id")),
  new: z.optional(field.text("The text to put in its place")),
  replaces: replacesField,
  with: z.optional(field.id("For replace, the live entry that takes the place of id")),
  ...detailFields,
  drop_evidence: dropEvidenceField,
});

const bareText = z.transform((value: unknown) =>
  typeof value === "string" ? { text: value } : value,
);

export const proposalSchema = z.object({
  section: field.oneOf(SECTIONS, "The section to change"),
  operation: z.optional(
    field.oneOf([...OPERATIONS, "replace"], "What to do there; append if left out"),
  ),
  content: z.pipe(bareText, contentSchema as z.ZodMiniType<z.output<typeof contentSchema>>),
  base_version: z.optional(field.whole("The version that the author read")),
  author_ref: z.optional(field.label("Who proposes, such as claude:session-abc")),
  author_tool: z.optional(field.label("The author's tool, such as claude")),
  summary: z.optional(field.anyText("Why, in a line")),
  request_id: z.optional(
    field.spelt(field.label("Sending the same one again returns the first result")),
  ),
});

const HINT =
  'A proposal looks like {"section": "decisions", "content": {"text": ' +
  '"State storage uses PostgreSQL"}}';

/** `baseOptional` is for the shorthands, which mean the entry as it is now. */
export function parseProposal(
  raw: unknown,
  defaultAuthor: string,
  { baseOptional = false } = {},
): Proposal {
  refuseOversized(raw);
  const given = withoutBlanks(raw);
  if (isRecord(given) && "resolves" in given) {
    throw badInput(
      "ruling_not_allowed",
      "A proposal cannot settle an escalation here.",
      "A person rules with: handoff-steward resolve",
    );
  }
  const parsed = field.parse(
    proposalSchema,
    given,
    HINT,
    (path) => path.join(".") || "The proposal",
  );
  const { id, old, new: replacement, replaces = [], with: successor, ...content } = parsed.content;
  const { operation = "append" } = parsed;
  const proposal: Proposal = {
    ...parsed,
    author_ref: parsed.author_ref ?? parsed.author_tool ?? defaultAuthor,
    operation: operation === "replace" ? "remove" : operation,
    target: isTextSection(parsed.section) ? parsed.section : id,
    old,
    replaces: replaces.length > 0 ? idsIn(replaces) : undefined,
    successor,
    content: replacement ? { ...content, text: replacement } : content,
    unknown: unknownFields(given as Record<string, unknown>),
  };
  const problem =
    problemReplacing(proposal, operation === "replace") ??
    problemWith(proposal, id, baseOptional || operation === "replace");
  if (problem) throw badInput("bad_input", problem, HINT);
  // Whoever removes an entry by quoting it means `old`.
  const quotesTarget = !proposal.target && !old && proposal.operation !== "append";
  return quotesTarget ? { ...proposal, old: content.text, content: {} } : proposal;
}

/** Several ids may be typed as one value: "D-1, D-2". */
function idsIn(typed: readonly string[]): string[] {
  const each = typed.flatMap((ids) => ids.split(/[\s,]+(?=[a-z])/i));
  return [...new Set(each.map((id) => parseId(id) ?? id))];
}

function problemReplacing(proposal: Proposal, isReplace: boolean): string | undefined {
  const { section, operation, target, replaces, successor, content } = proposal;
  if (successor && !isReplace) return 'content.with goes with "operation": "replace".';
  if (!isReplace && !replaces) return undefined;
  const text = [section, successor ?? "", ...(replaces ?? [])].find(isTextSection);
  if (text) return `${text} is changed with update. Only the entries of lists replace each other.`;
  if (isReplace && (!target || !successor || replaces || Object.keys(content).length > 0)) {
    return (
      "A replace takes only content.id and content.with, the ids of two live entries. " +
      "For new words, append them with content.replaces."
    );
  }
  if (isReplace) return target === successor ? `${target} cannot replace itself.` : undefined;
  return operation === "append" || operation === "update"
    ? undefined
    : "content.replaces goes with an append or an update.";
}

const FINISHABLE: Section[] = ["next_actions", "blockers", "open_questions"];

function problemWith(
  proposal: Proposal,
  id: string | undefined,
  baseOptional: boolean,
): string | undefined {
  const { section, operation, target, old, content } = proposal;
  if (id && sectionOf(id) !== section) return `content.id is not an id in ${section}.`;
  if (content.drop_evidence?.length && operation !== "update")
    return "content.drop_evidence goes with an update.";
  if (operation === "append") {
    if (id || old) return 'An append names no entry. To change one, add "operation": "update".';
    return content.text ? undefined : "content.text is missing or empty.";
  }
  if (proposal.base_version === undefined && !baseOptional) {
    return (
      `base_version is missing: to ${operation === "done" ? "finish" : operation}, ` +
      "say which version you read."
    );
  }
  if (operation === "done" && !FINISHABLE.includes(section))
    return `Only ${FINISHABLE.join(", ")} can be done.`;
  if (operation === "remove" && section === "goal")
    return "The goal can be updated, but not removed.";
  if (isTextSection(section) && old && (operation !== "update" || !content.text)) {
    return "In a text section, content.old goes with an update and with content.new.";
  }
  if (operation !== "update")
    return target || old || content.text ? undefined : "content.id is missing.";
  if (!target && !old)
    return "content.id is missing: name the entry by its id, or by its text in content.old.";
  if (content.text === "") return "content.text is empty.";
  return Object.keys(content).length > 0 ? undefined : "content has nothing to change.";
}

/** Models and serialisers write null or "" for a field that they mean to leave out. */
function withoutBlanks(raw: unknown): unknown {
  const without = (record: Record<string, unknown>, blanks: unknown[]): Record<string, unknown> =>
    Object.fromEntries(Object.entries(record).filter(([, value]) => !blanks.includes(value)));
  if (!isRecord(raw)) return raw;
  const content = isRecord(raw.content) ? without(raw.content, [null, undefined]) : raw.content;
  return { ...without(raw, [null, undefined, ""]), content };
}

function unknownFields(given: Record<string, unknown>): Record<string, unknown> | undefined {
  const outside = (record: unknown, shape: object, prefix: string): [string, unknown][] =>
    Object.entries(isRecord(record) ? record : {})
      .filter(([name]) => !Object.hasOwn(shape, name))
      .map(([name, value]) => [prefix + name, value]);
  const found = [
    ...outside(given, proposalSchema.shape, ""),
    ...outside(given.content, contentSchema.shape, "content."),
  ];
  return found.length > 0 ? Object.fromEntries(found) : undefined;
}

function refuseOversized(raw: unknown): void {
  if (nestsDeeperThan(raw, LIMITS.nesting)) {
    throw badInput(
      "too_large",
      `The proposal nests deeper than ${LIMITS.nesting} levels.`,
      "Flatten it.",
    );
  }
  if (Buffer.byteLength(JSON.stringify(raw) ?? "") > LIMITS.proposalBytes) {
    throw badInput(
      "too_large",
      "The proposal is larger than 1 MiB.",
      "Save the bulk in a file, and cite it as evidence.",
    );
  }
}

import * as z from "zod/mini";
import { detailFields, parseProposal, proposalSchema } from "../../document/parse-proposal.ts";
import type { Proposal } from "../../document/proposal.ts";
import type { Context } from "../../operations/context.ts";
import { encodingField, readInput, sourceName } from "../../operations/input-file.ts";
import { defineOperation } from "../../operations/operation.ts";
import { badInput, EXIT, StewardError } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { type BatchItem, isRecord, parseBatch } from "../../text/json.ts";
import { refuseSecrets } from "../../text/secrets.ts";
import { LIMITS } from "../../text/text.ts";
import { gateFor } from "../open.ts";
import { resolve } from "../rulings/resolve.ts";
import type { Ruling, RulingResult } from "../rulings/ruling.ts";
import { submitAll, submit as submitOne } from "../submit.ts";
import { exitOf, type Verdict } from "../verdict.ts";
import { rulingText } from "./resolve.ts";
import { verdictText } from "./verdict-text.ts";

const SUMMARY = "Submit proposals written as JSON";

export const submitFile = defineOperation({
  name: "submit",
  summary: SUMMARY,
  details:
    "The file holds one object, an array, or JSON Lines. A batch is validated whole, " +
    "then runs in order.\n" +
    'A file with "resolves" and "ruled_by" is a ruling: its text goes live beside, ' +
    'or in place of its "supersedes".',
  examples: [
    "submit --proposal examples/proposals/append-decision.json",
    "submit --proposal - --dry-run",
  ],
  input: z.object({
    proposal: field.path("The file, or - for standard input"),
    dry_run: field.flag("Say what would happen, and write nothing"),
    encoding: encodingField,
  }),
  access: "write",
  doors: ["cli"],
  async *run(
    { proposal: path, dry_run, encoding },
    context,
  ): AsyncGenerator<Verdict | RulingResult> {
    const items = parseBatch(
      await readInput(context.env, path, LIMITS.batchBytes, encoding),
      sourceName(path),
    );
    const ruling = items
      .map(({ value }) => value)
      .find((value) => isRecord(value) && value.resolves);
    if (ruling && (items.length > 1 || dry_run)) {
      throw badInput(
        "bad_ruling",
        "A ruling goes in a file of its own, and has no dry run.",
        "Nothing was written.",
      );
    }
    if (ruling) yield await resolve(await gateFor(context), rulingOf(ruling, context));
    else yield* submitAll(await gateFor(context), parseAll(items, context), { dryRun: dry_run });
  },
  text: (result, style) =>
    "outcome" in result ? rulingText(result, style) : verdictText(result, style),
  exit: (result) => exitOf(result),
});

function parseAll(items: readonly BatchItem[], context: Context): Proposal[] {
  const { author } = context;
  const ownKeys = context.store().ownKeys();
  const attemptId = context.caller.attemptId?.();
  return items.map(({ value, place }, index) => {
    try {
      const proposal = parseProposal(value, author);
      refuseSecrets(proposal, ownKeys);
      return attemptId && !proposal.request_id
        ? { ...proposal, request_id: `${attemptId}:${index}` }
        : proposal;
    } catch (error) {
      if (!place || !(error instanceof StewardError)) throw error;
      throw new StewardError(EXIT.badInput, error.code, `${place}: ${error.message}`, error.hint);
    }
  });
}

const rulingFile = z.object({
  resolves: field.id("The escalation"),
  ruled_by: field.label("The person who rules"),
  content: z.union([
    field.text("The text"),
    z.object({ text: field.text("The text"), ...detailFields }),
  ]),
  supersedes: z.optional(field.list(field.id("An entry that it replaces"))),
});

function rulingOf(given: unknown, context: Context): Ruling {
  const hint =
    'A ruling looks like {"resolves": "E-1", "ruled_by": "NAME", "content": {"text": "…"}}';
  const { resolves, ruled_by, content, supersedes = [] } = field.parse(rulingFile, given, hint);
  const amend = typeof content === "string" ? { text: content } : content;
  return {
    id: resolves,
    by: ruled_by,
    via: context.via,
    amend,
    supersede: supersedes,
    coexist: supersedes.length === 0,
  };
}

/**
 * For the doors whose caller sends the proposal itself. It is validated in `run`, which keeps
 * unknown fields.
 */
export const submit = defineOperation({
  name: "submit",
  summary: SUMMARY,
  examples: [],
  input: z.looseObject({}),
  published: z.extend(proposalSchema, {
    dry_run: field.flag("Say what would happen, and write nothing"),
  }),
  access: "write",
  doors: ["mcp", "http", "library"],
  async run({ dry_run, ...given }, context): Promise<Verdict> {
    const dryRun = field.parse(
      field.flag(""),
      dry_run ?? undefined,
      "Give true or false.",
      () => "dry_run",
    );
    const proposal = parseProposal(given, context.author);
    return submitOne(await gateFor(context), proposal, { dryRun });
  },
  text: verdictText,
  exit: (verdict: Verdict) => exitOf(verdict),
});

export const operations = [submitFile, submit];

/** The shorthands: each builds a proposal and submits it. */

import * as z from "zod/mini";
import { filterFields, isFiltering } from "../../document/filter.ts";
import { notAnEntry } from "../../document/not-an-entry.ts";
import {
  detailFields,
  dropEvidenceField,
  parseProposal,
  replacesField,
} from "../../document/parse-proposal.ts";
import type { Proposal } from "../../document/proposal.ts";
import { requireEntry } from "../../document/queries.ts";
import { isTextSection, SECTIONS, type Section, sectionOf } from "../../document/sections.ts";
import type { Context } from "../../operations/context.ts";
import { defineOperation, type Operation } from "../../operations/operation.ts";
import { badInput } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { matchName } from "../../text/ids.ts";
import { gateFor } from "../open.ts";
import { submit, submitAll } from "../submit.ts";
import { exitOf, type Verdict } from "../verdict.ts";
import { byField, withRuling } from "./by.ts";
import { verdictText } from "./verdict-text.ts";

const envelope = {
  base: z.optional(field.whole("The version that you read")),
  summary: z.optional(field.anyText("Why, in a line")),
  request_id: z.optional(field.label("Sending the same one again returns the first result")),
  dry_run: field.flag("Say what would happen, and write nothing"),
};

type Envelope = z.output<z.ZodMiniObject<typeof envelope>>;

const asVerdicts: Pick<Operation<unknown, Verdict>, "access" | "text" | "exit"> = {
  access: "write",
  text: verdictText,
  exit: exitOf,
};

function proposalOf(
  section: Section,
  operation: string,
  input: Envelope & { id?: string; by?: string },
  context: Context,
): Proposal {
  const { base, summary, request_id, dry_run, by, ...content } = input;
  const raw = { section, operation, content, base_version: base, summary, request_id };
  return withRuling(parseProposal(raw, context.author, { baseOptional: true }), by, context);
}

/** What a caller named: an entry, or a text section. */
function targetOf(typed: string, { base }: Envelope): { section: Section; id?: string } {
  const section = matchName(typed, SECTIONS);
  if (!section) {
    const home = sectionOf(typed);
    if (!home) throw notAnEntry(typed);
    return { section: home, id: typed };
  }
  if (!isTextSection(section)) {
    throw badInput(
      "bad_input",
      `${section} is a list: name an entry by its id.`,
      `See them with: handoff-steward show ${section}`,
    );
  }
  if (base !== undefined) return { section };
  const hint = "Add --base N, with the version from: handoff-steward status";
  throw badInput(
    "bad_input",
    `To change ${section}, say which version you read, so that nobody's lines are lost.`,
    hint,
  );
}

export const add = defineOperation({
  name: "add",
  summary: "Propose a new entry",
  details: `The sections are ${SECTIONS.join(", ")}. Adding to current_state adds a line.`,
  examples: [
    'add decisions "State storage uses PostgreSQL" --key state.storage --value postgres',
    'add decisions "State storage uses SQLite" --replaces D-1',
    'add evidence_log "The API streams" --evidence tests/stream.test.ts',
  ],
  input: z.object({
    section: field.oneOf(SECTIONS, "The section"),
    text: field.text("What the entry says"),
    replaces: replacesField,
    ...detailFields,
    ...envelope,
    ...byField,
  }),
  positionals: ["section", "text"],
  ...asVerdicts,
  async run({ section, ...input }, context): Promise<Verdict> {
    const proposal = proposalOf(section, "append", input, context);
    return submit(await gateFor(context), proposal, { dryRun: input.dry_run });
  },
});

export const update = defineOperation({
  name: "update",
  summary: "Propose new words or more evidence for an entry, the current state or the goal",
  details:
    "Changes made since --base are merged by field and by line. " +
    "A decision with new words gets a new id, and the old one is kept.",
  examples: [
    'update D-1 "State storage uses PostgreSQL 17"',
    'update current_state "Encoder done" --base 4',
  ],
  input: z.object({
    target: field.id("An entry's id, current_state or goal"),
    text: z.optional(field.text("The new text")),
    replaces: replacesField,
    ...detailFields,
    drop_evidence: dropEvidenceField,
    ...envelope,
    ...byField,
  }),
  positionals: ["target", "text"],
  ...asVerdicts,
  async run({ target, ...input }, context): Promise<Verdict> {
    const { section, id } = targetOf(target, input);
    const proposal = proposalOf(section, "update", { ...input, id }, context);
    return submit(await gateFor(context), proposal, { dryRun: input.dry_run });
  },
});

export const replace = defineOperation({
  name: "replace",
  summary: "Retire a live entry in favour of another live one",
  details: "For new words, use add with --replaces.",
  examples: ["replace D-1 --with D-2"],
  input: z.object({
    old: field.id("The entry that no longer holds"),
    with: field.id("The entry that takes its place"),
    ...envelope,
    ...byField,
  }),
  positionals: ["old"],
  ...asVerdicts,
  async run({ old, ...input }, context): Promise<Verdict> {
    const section = sectionOf(old);
    if (!section) throw notAnEntry(old);
    const proposal = proposalOf(section, "replace", { ...input, id: old }, context);
    return submit(await gateFor(context), proposal, { dryRun: input.dry_run });
  },
});

const retiring = z.object({
  ids: field.list(field.id("The entries")).check(z.minLength(1)),
  evidence: detailFields.evidence,
  ...envelope,
  ...byField,
});

async function* retireEach(
  operation: "remove" | "done",
  { ids, ...input }: z.output<typeof retiring>,
  context: Context,
): AsyncGenerator<Verdict> {
  const proposals = [...new Set(ids)].map((typed) => {
    const { section, id } = targetOf(typed, input);
    if (id) context.store().read((sql) => requireEntry(sql, id));
    const request_id =
      input.request_id && ids.length > 1 ? `${input.request_id}:${typed}` : input.request_id;
    return proposalOf(section, operation, { ...input, id, request_id }, context);
  });
  yield* submitAll(await gateFor(context), proposals, { dryRun: input.dry_run });
}

export const remove = defineOperation({
  name: "remove",
  summary: "Propose taking entries out of the live document",
  details:
    "With --author or --branch it takes out all that match, within any sections named, " +
    "as one version or one escalation.",
  examples: ["remove Q-1 B-2", "remove --branch try-redis", "remove notes --author codex"],
  input: z.extend(retiring, {
    ids: z.optional(field.list(field.id("The entries"))),
    ...filterFields,
  }),
  positionals: ["ids"],
  ...asVerdicts,
  async *run({ ids = [], author, branch, ...input }, context): AsyncGenerator<Verdict> {
    if (!isFiltering({ author, branch })) {
      if (ids.length > 0) return yield* retireEach("remove", { ids, ...input }, context);
      throw badInput("bad_input", "Name what to remove.", "Give ids, --author or --branch.");
    }
    const gate = await gateFor(context);
    const { pickForRemoval } = await import("./remove-matching.ts");
    const picked = gate.store.read((sql) => pickForRemoval(sql, { ...input, ids, author, branch }));
    const [first = "", ...also] = picked.ids;
    const { section, id } = targetOf(first, input);
    const proposal = proposalOf(section, "remove", { ...input, id, base: picked.base }, context);
    yield await submit(gate, { ...proposal, also }, { dryRun: input.dry_run });
  },
});

export const done = defineOperation({
  name: "done",
  summary: "Move next actions, blockers or questions to completed",
  examples: ["done N-1 --evidence src/encoder.ts"],
  input: retiring,
  positionals: ["ids"],
  ...asVerdicts,
  async *run(input, context): AsyncGenerator<Verdict> {
    yield* retireEach("done", input, context);
  },
});

export const operations = [add, update, replace, remove, done];

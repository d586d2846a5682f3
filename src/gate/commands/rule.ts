import * as z from "zod/mini";
import { differenceBetween } from "../../document/between.ts";
import { contentOf } from "../../document/entry.ts";
import type { Placed, Retired } from "../../document/fold.ts";
import { currentVersion, findVersion, metaOf } from "../../document/queries.ts";
import { defineOperation } from "../../operations/operation.ts";
import type { Transaction } from "../../store/transaction.ts";
import { EXIT, refusal } from "../../system/errors.ts";
import { checkoutOf } from "../../system/refs.ts";
import * as field from "../../text/fields.ts";
import { gateFor } from "../open.ts";
import { appendVersion } from "../plan.ts";
import { openDispute, withdraw as takeBack } from "../rulings/escalate.ts";

export const dispute = defineOperation({
  name: "dispute",
  summary: "Ask a person about two live entries that contradict each other",
  details: "Both stay live until the ruling.",
  examples: ['dispute D-1 F-2 --why "the benchmark shows otherwise"'],
  input: z.object({
    first: field.id("One entry"),
    second: field.id("The other"),
    why: z.optional(field.text("Why they cannot both hold")),
  }),
  positionals: ["first", "second"],
  access: "write",
  async run({ first, second, why }, context) {
    const { store } = await gateFor(context);
    const other = { id: second, probability: 1, why: why ?? `disputed by ${context.author}` };
    const { escalation, already_held } = await store.write(context.author, (tx) =>
      openDispute(tx, first, other, "dispute"),
    );
    const message =
      `${already_held ? "Already held" : "Held"} as ${escalation}. ` +
      `${first} and ${second} stay live until a person rules.`;
    return {
      action: "escalate",
      reason: already_held ? "already_held" : "dispute",
      message,
      escalation,
    } as const;
  },
  text: ({ message }, style) => style.warn(message),
  exit: () => EXIT.held,
});

export const withdraw = defineOperation({
  name: "withdraw",
  summary: "Take back a held proposal or a dispute of your own",
  examples: ["withdraw E-1"],
  input: z.object({ id: field.id("The escalation") }),
  positionals: ["id"],
  access: "write",
  async run({ id }, context) {
    const { proposal = null } = await context
      .store()
      .write(context.author, (tx) => takeBack(tx, id));
    return { escalation: id, proposal, outcome: "withdrawn" } as const;
  },
  text: ({ escalation }) => `${escalation} is withdrawn.`,
});

export const rollback = defineOperation({
  name: "rollback",
  summary: "Make the document what it was at an earlier version",
  details:
    "It appends a new version, so it can be undone in the same way. Tasks, " +
    "handoffs and settings stay as they are.",
  examples: ["rollback --to 12", "rollback --to 12 --if-version 15"],
  input: z.object({
    to: field.version("The version, by number or doc_hash"),
    if_version: z.optional(field.whole("Refuse unless the document is still at this version")),
  }),
  access: "write",
  doors: ["cli", "http", "library"],
  run: async ({ to, if_version }, context) =>
    (await gateFor(context)).store.write(context.author, (tx) => rollBack(tx, to, if_version)),
  text: ({ version, to, restored, removed }) =>
    restored.length + removed.length === 0
      ? `The document already equals version ${to}.`
      : `Version ${version} equals version ${to}: ${restored.length} restored, ` +
        `${removed.length} removed.`,
});

export const operations = [dispute, withdraw, rollback];

export interface RolledBack {
  version: number;
  doc_hash: string;
  /** The version that the document now equals. */
  to: number;
  restored: string[];
  removed: string[];
}

/**
 * Appends a version that restores the document alone, under the original ids. Nothing leaves the
 * log.
 */
function rollBack(tx: Transaction, typed: string | number, expected?: number): RolledBack {
  const { sql } = tx;
  const to = findVersion(sql, typed);
  const latest = currentVersion(sql);
  if (expected !== undefined && expected !== latest) {
    throw refusal(
      "document_moved",
      `The document is at version ${latest}, not ${expected}, so nothing was rolled back.`,
      `See what it would change now: handoff-steward diff ${latest} ${to}`,
    );
  }
  const { added, changed, removed } = differenceBetween(sql, latest, to);
  const put = [...added, ...changed.map(({ after }) => after)].map((entry): Placed => {
    const { id, author_ref, ruled_by, supersedes } = entry;
    return { id, ...contentOf(entry), ...checkoutOf(entry), author_ref, ruled_by, supersedes };
  });
  const retire = removed.map(({ id }): Retired => ({ id, status: "removed" }));
  appendVersion(tx, { put, retire }, { rollback_to: to });
  const { version, doc_hash } = metaOf(sql);
  return {
    version,
    doc_hash,
    to,
    restored: put.map(({ id }) => id),
    removed: retire.map(({ id }) => id),
  };
}

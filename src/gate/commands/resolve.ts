import * as z from "zod/mini";
import { defineOperation } from "../../operations/operation.ts";
import { badInput, EXIT } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { lines, type Style } from "../../text/style.ts";
import { visible } from "../../text/text.ts";
import { gateFor } from "../open.ts";
import { resolveShown } from "../rulings/case-fingerprint.ts";
import { resolve as applyRuling } from "../rulings/resolve.ts";
import type { RulingResult } from "../rulings/ruling.ts";
import { conflictLines } from "./verdict-text.ts";

export function rulingText({ outcome, message, conflicts }: RulingResult, style: Style): string {
  return lines(
    (outcome === "refreshed" ? style.warn : style.good)(visible(message)),
    conflictLines(conflicts, style),
  );
}

export const resolve = defineOperation({
  name: "resolve",
  summary: "Rule on an escalation",
  details:
    "Accepting a conflict also needs --supersede or --coexist; a dispute takes only those two.\n" +
    "The first ruling wins. If the document has changed under the brief, " +
    "the brief is refreshed and nothing is applied.\n" +
    "With the --revision that `escalations` shows, a case that has changed since is refused " +
    "with exit code 4.\n" +
    "`resolve P-n --accept` revives a rejected proposal. In a terminal, " +
    "bare `resolve` walks through all that is open.",
  examples: ["resolve E-1 --reject --by Ada", "resolve E-1 --accept --supersede D-1 --by Ada"],
  input: z.object({
    ids: field.list(field.id("The escalations")).check(z.minLength(1)),
    by: field.label("The person who rules"),
    accept: field.flag("Let the proposal go live"),
    reject: field.flag("Keep the document as it is"),
    amend: z.optional(field.text("Let it go live in these words")),
    supersede: z.optional(field.list(field.id("A live entry that it replaces"))),
    coexist: field.flag("Let both sides stand"),
    revision: z.optional(field.label("Rule only if the case still has this revision")),
  }),
  positionals: ["ids"],
  access: "write",
  doors: ["cli", "http", "library"],
  async *run({ ids, amend, revision, ...answer }, context): AsyncGenerator<RulingResult> {
    if (revision && new Set(ids).size > 1) {
      throw badInput(
        "bad_usage",
        "A revision belongs to one escalation.",
        "Rule on them one at a time.",
      );
    }
    const gate = await gateFor(context);
    for (const id of new Set(ids)) {
      const ruling = {
        id,
        ...answer,
        amend: amend ? { text: amend } : undefined,
        via: context.via,
      };
      yield await (revision ? resolveShown(gate, ruling, revision) : applyRuling(gate, ruling));
    }
  },
  text: rulingText,
  exit: ({ outcome }) => (outcome === "refreshed" ? EXIT.held : EXIT.done),
});

export const operations = [resolve];

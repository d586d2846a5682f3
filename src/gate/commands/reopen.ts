import * as z from "zod/mini";
import { defineOperation } from "../../operations/operation.ts";
import * as field from "../../text/fields.ts";
import { gateFor } from "../open.ts";
import { requireRuling } from "../rulings/case-fingerprint.ts";
import { type Reopened, reopenCase } from "../rulings/reopen.ts";

export const reopen = defineOperation({
  name: "reopen",
  summary: "Take a ruling back, so that its case waits again",
  details:
    "What the ruling changed is undone in a new version. " +
    "If that has been changed since, nothing is written and the exit code is 4.",
  examples: ["reopen E-1 --by Ada"],
  input: z.object({
    id: field.id("The escalation"),
    by: field.label("The person who takes it back"),
    revision: z.optional(field.label("Only if the closed case still has this revision")),
  }),
  positionals: ["id"],
  access: "write",
  doors: ["cli", "http", "library"],
  async run({ id, by, revision }, context): Promise<Reopened> {
    const { store } = await gateFor(context);
    const { via } = context;
    return store.write(by, (tx) => {
      if (revision) requireRuling(tx.sql, id, revision);
      return reopenCase(tx, id, by, via);
    });
  },
  text: ({ message }, style) => style.good(message),
});

export const operations = [reopen];

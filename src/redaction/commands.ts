import * as z from "zod/mini";
import { TEXTS } from "../document/sections.ts";
import { gateFor } from "../gate/open.ts";
import { renewPackages } from "../handoff/renew.ts";
import { defineOperation } from "../operations/operation.ts";
import * as field from "../text/fields.ts";
import { matchName } from "../text/ids.ts";
import { lines } from "../text/style.ts";
import { count } from "../text/text.ts";
import { redact as erase } from "./redact.ts";

export const redact = defineOperation({
  name: "redact",
  summary: "Erase a text from the log, the index, the projections and the spare copy",
  details:
    "It cannot be undone. The entry stays, reading [redacted], and `verify` still passes. " +
    "Exports made earlier keep the text.",
  examples: ["redact R-4", "redact E-2"],
  input: z.object({
    id: field.id("An entry, proposal, escalation, task, message, handoff or text section"),
  }),
  positionals: ["id"],
  access: "write",
  doors: ["cli", "library"],
  run: async ({ id }, context) =>
    erase(
      (await gateFor(context)).store,
      context.author,
      matchName(id, TEXTS) ?? id,
      renewPackages,
    ),
  text: ({ id, events, remaining }, style) =>
    lines(
      events > 0 ? `Erased ${id} from ${count(events, "event")}.` : `${id} is already erased.`,
      remaining.map((path) => style.warn(`This copy may still hold it: ${path}`)),
    ),
});

export const operations = [redact];

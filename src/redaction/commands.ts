import * as z from "zod/mini";
import { TEXTS } from "../document/sections.ts";
import { settleEditsFor } from "../gate/open.ts";
import { defineOperation } from "../operations/operation.ts";
import { placeOf } from "../store/place.ts";
import * as field from "../text/fields.ts";
import { matchName } from "../text/ids.ts";
import { lines } from "../text/style.ts";
import { count, visible } from "../text/text.ts";
import { beyondReach } from "./beyond-reach.ts";
import { redact as erase } from "./redact.ts";

const MOST_NAMED = 20;

export const redact = defineOperation({
  name: "redact",
  summary: "Erase a text from the log, the index, the projections and the spare copy",
  details:
    "It cannot be undone. The entry stays, reading [redacted], and `verify` still passes. " +
    "Other entries that quote it are named, and left as they are. " +
    "Exports made earlier keep the text.",
  examples: ["redact R-4", "redact E-2"],
  input: z.object({
    id: field.id("An entry, proposal, escalation, task, message, handoff or text section"),
  }),
  positionals: ["id"],
  access: "write",
  doors: ["cli", "library"],
  async run({ id }, context) {
    const store = context.store();
    const target = matchName(id, TEXTS) ?? id;
    const erased = await erase(store, context.author, target, () => settleEditsFor(context, store));
    return { ...erased, warnings: beyondReach(placeOf(store.folder)) };
  },
  text: ({ id, events, copies, quoted_by, remaining, warnings }, style) =>
    lines(
      events > 0 ? `Erased ${id} from ${count(events, "event")}.` : `${id} is already erased.`,
      copies.length > 0 && `Its words also went from ${style.line(copies.join(", "), 200)}.`,
      quoted_by
        .slice(0, MOST_NAMED)
        .map((other) => style.line(other, 60))
        .map((other) =>
          style.warn(
            `${other} may hold some of it. To erase that: handoff-steward redact ${other}`,
          ),
        ),
      quoted_by.length > MOST_NAMED &&
        style.warn(`So may ${style.line(quoted_by.slice(MOST_NAMED).join(", "), 2000)}.`),
      remaining.map((path) => style.warn(`This copy may still hold it: ${visible(path)}`)),
      warnings.map(style.warn),
    ),
});

export const operations = [redact];

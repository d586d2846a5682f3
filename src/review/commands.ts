import * as z from "zod/mini";
import { insisting } from "../gate/gate.ts";
import { gateFor, settleEditsFor } from "../gate/open.ts";
import type { Reviewed } from "../gate/review.ts";
import type { Context } from "../operations/context.ts";
import { defineOperation } from "../operations/operation.ts";
import { badInput, EXIT } from "../system/errors.ts";
import * as field from "../text/fields.ts";
import { lines } from "../text/style.ts";
import { count, oneLine, visible } from "../text/text.ts";
import { FINDING_KINDS, type FindingKind, type ReviewFinding } from "./finding.ts";

export interface ReviewReport {
  findings: ReviewFinding[];
  dismissed?: Pick<ReviewFinding, "kind" | "ids">;
  /** With `deep`: what the judge read, and the disputes that it opened. */
  deep?: Reviewed;
}

export const review = defineOperation({
  name: "review",
  summary: "Find notes that have gone stale, each with a command that mends it",
  details:
    "It works offline and changes no note. It looks for cited files that are gone or have " +
    "changed, abandoned branches,\ndecisions that break AGENTS.md or CLAUDE.md, an old " +
    "current_state, silent claims, and entries that the judge has not seen.",
  examples: ["review", "review --dismiss F-3 --kind changed_evidence", "review --deep"],
  input: z.object({
    dismiss: z.optional(field.id("Silence the finding about this id, until its facts change")),
    kind: z.optional(field.oneOf(FINDING_KINDS, "The kind of finding to dismiss, or to list")),
    deep: field.flag("First have the store's judge read all live entries, and open disputes"),
  }),
  access: "write",
  onlyLooks: ({ dismiss, deep }) => !dismiss && !deep,
  async run({ dismiss: id, kind, deep }, context): Promise<ReviewReport> {
    const dismissed = id ? await dismiss(id, kind, context) : undefined;
    const read = deep ? await readEverything(context) : undefined;
    const { openFindings } = await import("./findings.ts");
    const findings = openFindings(context.store(), context.env.cwd);
    const wanted = findings.filter((finding) => id || !kind || finding.kind === kind);
    return { findings: wanted, dismissed, deep: read };
  },
  text: ({ findings, dismissed, deep }, style) =>
    lines(
      dismissed && `Dismissed ${dismissed.kind} for ${oneLine(dismissed.ids.join(", "), 200)}.`,
      deep &&
        `The judge read ${count(deep.reviewed, "entry", "entries")} and opened ` +
          `${count(deep.opened.length, "dispute")}. ${deep.opened.join(" ")}`.trimEnd(),
      deep?.problem && style.warn(visible(deep.problem)),
      findings.flatMap(({ kind, message, command }) => [
        `${style.warn(kind)}  ${visible(message)}`,
        `  ${visible(command)}`,
      ]),
      findings.length === 0
        ? "Found nothing stale."
        : style.dim("Silence one with: handoff-steward review --dismiss ID --kind KIND"),
    ),
  exit: ({ deep }) => (deep?.problem ? EXIT.held : EXIT.done),
});

async function dismiss(
  id: string,
  kind: FindingKind | undefined,
  context: Context,
): Promise<ReviewReport["dismissed"]> {
  const store = context.store();
  await settleEditsFor(context, store);
  const [{ findRot }, { undismissed }] = [await import("./findings.ts"), await import("./fold.ts")];
  const [found, other] = findRot(store, context.env.cwd).filter(
    (one) => one.ids.includes(id) && (!kind || one.kind === kind),
  );
  if (!found) {
    const message = `There is no ${kind ? `${kind} ` : ""}finding about ${oneLine(id, 40)}.`;
    throw badInput("no_finding", message, "See the findings with: handoff-steward review");
  }
  if (other) {
    const hint = `Add --kind ${found.kind} or --kind ${other.kind}.`;
    throw badInput("bad_input", `There are several findings about ${id}.`, hint);
  }
  const dismissed = { kind: found.kind, ids: found.ids };
  await store.write(context.author, (tx) => {
    if (undismissed(tx.sql, [found]).length > 0)
      tx.append({ type: "finding_dismissed", ...dismissed, facts: found.facts });
  });
  return dismissed;
}

async function readEverything(context: Context): Promise<Reviewed> {
  const { reviewEntries } = await import("../gate/review.ts");
  return reviewEntries(insisting(await gateFor(context)), context.author, {
    everything: true,
    progress: (message) => context.progress(message),
  });
}

export const operations = [review];

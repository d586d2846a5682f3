import * as z from "zod/mini";
import { metaOf } from "../../document/queries.ts";
import { defineOperation } from "../../operations/operation.ts";
import { restoreHint } from "../../store/locate.ts";
import { headOf } from "../../store/log.ts";
import { repair as repairStore } from "../../store/restore.ts";
import type { Store } from "../../store/store.ts";
import { findProblems, type StoreProblem } from "../../store/verify.ts";
import { EXIT } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { lines } from "../../text/style.ts";
import { count, visible } from "../../text/text.ts";

export interface StoreCheck {
  ok: boolean;
  problems: StoreProblem[];
  repaired: string[];
  /** What to do about the problems. */
  hint?: string;
  events?: number;
  version?: number;
  doc_hash?: string;
}

function hintFor(store: Store, problems: readonly StoreProblem[]): string {
  if (problems.every(({ part }) => part !== "log"))
    return "The log is whole. Rebuild the rest with: handoff-steward verify --repair";
  const spare = restoreHint(store.env, (root) => root === store.root);
  const advice = spare ?? "Restore an export of it with: handoff-steward restore FILE";
  return `${advice} (the damaged file is kept beside it)`;
}

export const verify = defineOperation({
  name: "verify",
  summary: "Check the hash chain, and that the views follow from the log",
  examples: ["verify", "verify --repair"],
  input: z.object({ repair: field.flag("Rebuild the views and projections from the log") }),
  access: "write",
  onlyLooks: ({ repair }) => !repair,
  async run({ repair }, context): Promise<StoreCheck> {
    const store = context.store();
    const found = findProblems(store);
    const repaired = repair ? await repairStore(store, found) : [];
    const problems = repaired.length > 0 ? findProblems(store) : found;
    if (problems.length > 0)
      return { ok: false, problems, repaired, hint: hintFor(store, problems) };
    const { events, version, doc_hash } = store.read((sql) => ({
      ...metaOf(sql),
      events: headOf(sql).seq,
    }));
    return { ok: true, problems, repaired, events, version, doc_hash };
  },
  text: ({ ok, problems, repaired, hint, events = 0, version }, style) =>
    lines(
      repaired.map(visible),
      ok && style.good(`Sound: ${count(events, "event")}, up to version ${version}.`),
      problems.map(({ problem }) => style.bad(visible(problem))),
      hint && visible(hint),
    ),
  exit: ({ ok }) => (ok ? EXIT.done : EXIT.failed),
});

export const operations = [verify];

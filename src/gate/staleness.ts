/** What has changed under a proposal since its author read the document. */
import type { Entry } from "../document/entry.ts";
import { retiredSince, wordedAt } from "../document/queries.ts";
import { sectionOf } from "../document/sections.ts";
import type { Sql } from "../store/sql.ts";
import { oneLine } from "../text/text.ts";
import { isCompared } from "./candidates.ts";
import type { Plan } from "./plan.ts";

const CHANGES_NAMED = 10;

/**
 * The goal, the plan's target, and the compared entries that were replaced or removed, as far as
 * they changed.
 */
export function changedSince(sql: Sql, { proposal, merged }: Plan): string[] {
  const base = proposal.base_version;
  const retired = retiredSince(sql, base, 100 * CHANGES_NAMED).filter(({ id }) =>
    isCompared(sectionOf(id)),
  );
  const changed = [
    wordedAt(sql, "goal") > base && "goal",
    merged && proposal.target,
    ...retired.map(({ id }) => id),
  ];
  return [...new Set(changed.filter((id) => typeof id === "string"))].slice(0, CHANGES_NAMED);
}

/** One such change as a sentence. `lookUp` finds an entry in the version being described. */
export function describeChange(
  id: string,
  lookUp: (id: string) => Entry | undefined,
  limit: number,
): string {
  const quoted = (entry?: Entry): string => `"${oneLine(entry?.text ?? "", limit)}"`;
  const entry = lookUp(id);
  if (entry?.status === "active")
    return `${id === "goal" ? "The goal" : id} now reads ${quoted(entry)}.`;
  const successor = entry?.superseded_by && lookUp(entry.superseded_by);
  return `${id} ${quoted(entry)} was ${successor ? `replaced by ${successor.id} ${quoted(successor)}` : "removed"}.`;
}

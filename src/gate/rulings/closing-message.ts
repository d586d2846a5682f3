/** What a ruling that was applied says it did. */
import { currentVersion, liveEntry } from "../../document/queries.ts";
import { isTextSection } from "../../document/sections.ts";
import type { Sql } from "../../store/sql.ts";
import type { Closing, Escalation } from "../fold/escalations.ts";
import { findProposal } from "../fold/proposals.ts";
import type { Settlement } from "./ruling.ts";

type Closed = Extract<Settlement, { closing: unknown }>;

export function closingMessage(sql: Sql, escalation: Escalation, settlement: Closed): string {
  const closing = { id: escalation.id, ...settlement.closing };
  const effect = effectOf(sql, escalation, settlement);
  return describe(closing, effect, currentVersion(sql)) + caveatsOf(settlement);
}

/** What an accepted case did. A bare id would read as if that entry had been accepted. */
function effectOf(
  sql: Sql,
  { proposal = "", removes = [], choices }: Escalation,
  { closing: { entry }, superseded = [] }: Closed,
): string | undefined {
  const { operation, target, successor, also = [] } = findProposal(sql, proposal)?.proposal ?? {};
  const gone = operation === "remove" && target && !successor ? [target, ...also] : removes;
  if (gone.length > 0) return `${gone.join(", ")} ${gone.length > 1 ? "are" : "is"} removed`;
  if (!entry) return choices && choices.accept.charAt(0).toLowerCase() + choices.accept.slice(1);
  if (operation === "done") return `${target} is done, recorded as ${entry}`;
  if (operation === "append" && isTextSection(entry) && superseded.length === 0)
    return `the lines are added to the end of ${entry}`;
  const placed = liveEntry(sql, entry);
  const isNew = target !== entry && placed?.version === currentVersion(sql);
  const replaced = new Set([
    ...superseded,
    ...(operation && isNew ? (placed.supersedes ?? []) : []),
  ]);
  if (replaced.size > 0) return `${entry}, in place of ${[...replaced].join(", ")}`;
  return `${entry} is ${target === entry ? "updated" : "live"}`;
}

function describe({ id, outcome }: Closing, effect: string | undefined, version: number): string {
  if (outcome === "rejected") return `${id} is rejected. The document stays as it is.`;
  if (outcome === "cleared")
    return `${id} is closed: one of its two entries is no longer live, so nothing was changed.`;
  if (outcome === "coexist")
    return `${id} is settled: both entries stand, and will not be raised again.`;
  const verb = outcome === "superseded" ? "settled" : outcome;
  return `${id} is ${verb}${effect ? `: ${effect}` : ""}. The version is ${version}.`;
}

function caveatsOf({ closing, leftOut = [], unreviewed }: Closed): string {
  return [
    leftOut.length > 0 && ` Left out with the proposed words: ${leftOut.join(", ")}.`,
    closing.unchecked && " The judge gave no answer, so it was not judged.",
    unreviewed && " It is marked unreviewed, for `handoff-steward recheck` or the watchdog.",
  ]
    .filter(Boolean)
    .join("");
}

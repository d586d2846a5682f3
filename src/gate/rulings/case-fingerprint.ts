/** Telling whether a case is still the one that a person was shown. */
import { createHash } from "node:crypto";
import { latestEntry } from "../../document/queries.ts";
import type { Sql } from "../../store/sql.ts";
import { refusal } from "../../system/errors.ts";
import { requireEscalation } from "../fold/escalations.ts";
import { briefOf } from "./escalation-brief.ts";

/** Covers the brief, and its entries as they are now. The rest of the document may change. */
export function caseFingerprint(sql: Sql, id: string): string {
  const brief = briefOf(sql, requireEscalation(sql, id));
  const { target, successor, conflicts, replaces = [], removes = [] } = brief;
  const now = [target, successor, ...conflicts, ...replaces, ...removes].map(
    (entry) => entry && latestEntry(sql, entry.id),
  );
  return createHash("sha256")
    .update(JSON.stringify([brief, now]))
    .digest("hex");
}

export function caseChanged(id: string): Error {
  return refusal(
    "case_changed",
    `${id} changed while its form was open, so the answer was not applied. It stays open.`,
    "Tell the user, and call list_escalations with ask again.",
  );
}

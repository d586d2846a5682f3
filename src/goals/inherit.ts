/** What a new goal takes over from an earlier one, as the events that follow its creation. */
import { contentOf, fingerprintOf } from "../document/entry.ts";
import type { Placed } from "../document/fold.ts";
import { liveEntries } from "../document/queries.ts";
import { sectionOf } from "../document/sections.ts";
import { compatibleFingerprints, listEscalations, wasUpheld } from "../gate/fold/escalations.ts";
import type { EventBody } from "../store/events.ts";
import { identityOf } from "../store/identity.ts";
import type { Sql } from "../store/sql.ts";
import { checkoutOf } from "../system/refs.ts";

export interface Inheritance {
  events: EventBody[];
  summary: { from: string; decisions: number; dead_ends: number };
  /** The earlier goal's open escalations that stay with it. */
  leftWaiting: string[];
}

/** Entries keep their ids, since notes and commit messages cite them. */
export function inheritanceOf(sql: Sql): Inheritance {
  const from = identityOf(sql).goal_id;
  const [decisions, deadEnds] = [liveEntries(sql, "decisions"), liveEntries(sql, "dead_ends")];
  const put = [...decisions, ...deadEnds].map((entry): Placed => {
    const { id, author_ref, ruled_by } = entry;
    return { id, ...contentOf(entry), ...checkoutOf(entry), author_ref, ruled_by };
  });
  const ids = new Set(put.map(({ id }) => id));
  const open = listEscalations(sql).map(({ escalation }) => escalation);
  // Without its dispute, a contradiction would arrive unmarked.
  const disputes = open.filter(
    ({ kind, conflicts }) => kind === "dispute" && conflicts.every(({ id }) => ids.has(id)),
  );
  const upheld = [...ids].filter((id) => wasUpheld(sql, id));
  const inherited = { from, upheld, compatible: compatiblePairs(sql, put) };
  const events: EventBody[] = [
    { type: "document_changed", version: 1, put, retire: [], inherited },
    ...disputes.map(
      (dispute, index): EventBody => ({
        type: "escalation_opened",
        ...dispute,
        id: `E-${index + 1}`,
        version: 1,
      }),
    ),
  ];
  return {
    events: put.length > 0 ? events : [],
    summary: { from, decisions: decisions.length, dead_ends: deadEnds.length },
    leftWaiting: open.filter((one) => !disputes.includes(one)).map(({ id }) => id),
  };
}

function compatiblePairs(sql: Sql, entries: readonly Placed[]): [string, string][] {
  const idOf = new Map(
    entries.map((entry) => [fingerprintOf(sectionOf(entry.id) ?? "", entry), entry.id]),
  );
  return compatibleFingerprints(sql).flatMap(([first, second]): [string, string][] => {
    const [one, other] = [idOf.get(first), idOf.get(second)];
    return one && other ? [[one, other]] : [];
  });
}

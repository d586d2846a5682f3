/** What `review` needs from the log: the files as their citers saw them, and what was dismissed. */

import type { Sighting } from "../document/proposal.ts";
import { placeOf } from "../document/queries.ts";
import type { View } from "../store/events.ts";
import { parseStored, type Sql } from "../store/sql.ts";
import type { Checkout } from "../system/refs.ts";
import { numberOf } from "../text/ids.ts";
import type { Rot } from "./finding.ts";

export type ReviewEvent = { type: "finding_dismissed"; kind: string; ids: string[]; facts: string };

declare module "../store/events.ts" {
  interface Events {
    review: ReviewEvent;
  }
}

export const reviewView = {
  events: ["finding_dismissed"],
  format: 2,
  // A sighting has no place until its proposal has gone into an entry.
  schema: `
    CREATE TABLE sightings (
      proposal INTEGER, evidence TEXT, place INTEGER, version INTEGER, json TEXT,
      PRIMARY KEY (proposal, evidence)) WITHOUT ROWID;
    CREATE INDEX sightings_by_place ON sightings (place);
    CREATE TABLE dismissals (
      kind TEXT, id TEXT, facts TEXT, PRIMARY KEY (kind, id)) WITHOUT ROWID`,
  fold(sql, event) {
    if (event.type === "finding_dismissed") {
      for (const id of event.ids)
        sql.run("REPLACE INTO dismissals VALUES (?, ?, ?)", event.kind, id, event.facts);
    } else if (event.type === "proposal_submitted") {
      const { id, content, branch, commit } = event;
      for (const sighting of event.sightings ?? []) {
        sql.run(
          "REPLACE INTO sightings VALUES (?, ?, NULL, NULL, ?)",
          numberOf(id),
          content.evidence?.[sighting.item] ?? "",
          JSON.stringify({ ...sighting, branch, commit }),
        );
      }
    } else if (event.type === "proposal_decided" && event.entry) {
      // A person's own change names a case too, and is not held.
      const isHeld = event.escalation && event.action === "escalate";
      if (!isHeld) place(sql, event.proposal, event.entry, event.version);
    } else if (event.type === "document_changed" && event.proposal && event.escalation) {
      if (event.put[0]) place(sql, event.proposal, event.put[0].id, event.version);
    }
  },
} satisfies View;

function place(sql: Sql, proposal: string, entry: string, version: number): void {
  const update = "UPDATE sightings SET place = ?, version = ? WHERE proposal = ?";
  sql.run(update, placeOf(entry), version, numberOf(proposal));
}

export type PlacedSighting = Sighting & Checkout & { version: number };

/** Looks up the latest sighting of each piece of these entries' evidence. */
export function sightingsAmong(
  sql: Sql,
  ids: readonly string[],
): (id: string, evidence: string) => PlacedSighting | undefined {
  const rows = sql.all<{ key: string; version: number; json: string }>(
    `SELECT place || ' ' || evidence AS key, version, json FROM sightings
     WHERE place IN (SELECT value FROM json_each(?)) ORDER BY proposal`,
    JSON.stringify(ids.map(placeOf)),
  );
  const latest = new Map(rows.map((row) => [row.key, row]));
  return (id, evidence) => {
    const row = latest.get(`${placeOf(id)} ${evidence}`);
    return row && { ...parseStored<Sighting & Checkout>(row.json), version: row.version };
  };
}

export function undismissed(sql: Sql, findings: readonly Rot[]): Rot[] {
  const query = "SELECT facts FROM dismissals WHERE kind = ? AND id = ?";
  return findings.filter(({ kind, ids, facts }) =>
    ids.some((id) => sql.value(query, kind, id) !== facts),
  );
}

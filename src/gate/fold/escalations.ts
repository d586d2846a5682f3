/** What waits for a person, and what people have ruled. */

import { type Content, fingerprintOf } from "../../document/entry.ts";
import { entryAt, latestEntry } from "../../document/queries.ts";
import { sectionOf } from "../../document/sections.ts";
import type { Via } from "../../operations/context.ts";
import type { EventOf, View } from "../../store/events.ts";
import { takeId } from "../../store/ids.ts";
import { eventAt } from "../../store/log.ts";
import type { Sql } from "../../store/sql.ts";
import { badInput, refusal } from "../../system/errors.ts";
import { numberOf } from "../../text/ids.ts";
import { type Clash, pairKey } from "./proposals.ts";

export interface Escalation {
  id: string;
  /**
   * A `proposal` is held back. A `dispute` is between two live entries.
   * A `notice` is any other question that can be answered with accept or reject.
   */
  kind: "proposal" | "dispute" | "notice";
  reason: string;
  /** The version of the document that the brief describes. */
  version: number;
  conflicts: Clash[];
  /** A key against duplicates: equal for escalations about one thing, which is held once. */
  matter?: string;
  proposal?: string;
  detail?: string;
  /** For a notice: its topic, what each answer does, and the entries that accepting removes. */
  subject?: string;
  choices?: { accept: string; reject: string };
  removes?: string[];
  /** The words of a ruling that could not be applied. The case is now about them. */
  amendment?: Amendment;
}

export interface Amendment {
  content: Partial<Content>;
  by: string;
  base_version: number;
}

export type Outcome =
  "accepted" | "amended" | "rejected" | "superseded" | "coexist" | "withdrawn" | "cleared";

export interface Closing {
  id: string;
  /** `cleared` means that no ruling was needed after all, as when the judge came back. */
  outcome: Outcome;
  proposal?: string;
  entry?: string;
  by?: string;
  via?: Via;
  /** The judge could not be asked whether the ruling clashes with anything. */
  unchecked?: true;
  /** Live entries that the ruling let stand. */
  upheld?: string[];
  /** Pairs of entries that may stand together. */
  compatible?: [string, string][];
}

export type EscalationEvent =
  | ({ type: "escalation_opened" } & Escalation)
  | ({ type: "escalation_refreshed" } & Escalation)
  | ({ type: "escalation_closed" } & Closing)
  | ({ type: "escalation_reopened"; by: string; via: Via } & Pick<
      Escalation,
      "id" | "proposal" | "subject"
    >);

declare module "../../store/events.ts" {
  interface Events {
    escalations: EscalationEvent;
  }
}

export const escalationsView = {
  events: ["escalation_opened", "escalation_refreshed", "escalation_closed", "escalation_reopened"],
  schema: `
    CREATE TABLE escalations (
      number INTEGER PRIMARY KEY, matter TEXT, reason TEXT, opened INTEGER, briefed INTEGER,
      closed INTEGER, via TEXT);
    CREATE INDEX open_escalations ON escalations (matter) WHERE closed IS NULL;
    CREATE TABLE upheld (id TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE compatible (pair TEXT PRIMARY KEY) WITHOUT ROWID`,
  fold(sql, event) {
    if (event.type === "escalation_opened") {
      takeId(sql, event.id);
      const values = [numberOf(event.id), event.matter ?? null, event.reason, event.seq, event.seq];
      sql.run("INSERT INTO escalations VALUES (?, ?, ?, ?, ?, NULL, NULL)", ...values);
    } else if (event.type === "escalation_refreshed") {
      const values = [event.seq, event.reason, numberOf(event.id)];
      sql.run("UPDATE escalations SET briefed = ?, reason = ? WHERE number = ?", ...values);
    } else if (event.type === "escalation_closed") {
      const values = [event.seq, event.via ?? null, numberOf(event.id)];
      sql.run("UPDATE escalations SET closed = ?, via = ? WHERE number = ?", ...values);
      keepRuling(sql, event);
    } else if (event.type === "document_changed" && event.inherited) {
      keepRuling(sql, event.inherited);
    } else if (event.type === "escalation_reopened") {
      const closing = findEscalation(sql, event.id)?.closing;
      const values = [event.via, numberOf(event.id)];
      // Even if an outage held it, it now waits for a person, and is not retried unasked.
      const reopen = "SET closed = NULL, reason = 'reopened', via = ? WHERE number = ?";
      sql.run(`UPDATE escalations ${reopen}`, ...values);
      if (closing) forgetRuling(sql, closing);
    }
  },
} satisfies View;

type Standing = Pick<Closing, "upheld" | "compatible">;

function keepRuling(sql: Sql, ruling: Standing): void {
  for (const id of ruling.upheld ?? []) sql.run("INSERT OR IGNORE INTO upheld VALUES (?)", id);
  for (const [one, other] of ruling.compatible ?? []) {
    sql.run(
      "INSERT OR IGNORE INTO compatible VALUES (?)",
      pairKey(fingerprintOfEntry(sql, one), fingerprintOfEntry(sql, other)),
    );
  }
}

/** Takes back what a ruling upheld or let stand together, unless another ruling says the same. */
function forgetRuling(sql: Sql, closing: EventOf<"escalation_closed">): void {
  const others: (Standing & { seq: number })[] = listEscalations(sql, { all: true }).flatMap(
    (record) => record.closing ?? [],
  );
  const first = sql.value<number>(
    "SELECT seq FROM events WHERE type = 'document_changed' ORDER BY seq LIMIT 1",
  );
  const inherited = first && eventAt<"document_changed">(sql, first).inherited;
  if (inherited) others.push({ ...inherited, seq: first + 1 });
  const stillUpheld = new Set(others.flatMap(({ upheld = [] }) => upheld));
  for (const id of closing.upheld ?? [])
    if (!stillUpheld.has(id)) sql.run("DELETE FROM upheld WHERE id = ?", id);
  const stillCompatible = new Set(others.flatMap((other) => pairsRuledIn(sql, other)));
  for (const pair of pairsRuledIn(sql, closing))
    if (!stillCompatible.has(pair)) sql.run("DELETE FROM compatible WHERE pair = ?", pair);
}

/** By the words that the entries had then. */
function pairsRuledIn(sql: Sql, { compatible, seq }: Standing & { seq: number }): string[] {
  if (!compatible?.length) return [];
  const version = changeBefore(sql, seq)?.version ?? 0;
  const print = (id: string): string =>
    fingerprintOf(sectionOf(id) ?? "", entryAt(sql, id, version) ?? { text: id });
  return compatible.map(([one, other]) => pairKey(print(one), print(other)));
}

/** The last change of the document before an event. */
export function changeBefore(sql: Sql, seq: number): EventOf<"document_changed"> | undefined {
  const query =
    "SELECT seq FROM events WHERE seq < ? AND type = 'document_changed' ORDER BY seq DESC LIMIT 1";
  const found = sql.value<number>(query, seq);
  return found === undefined ? undefined : eventAt<"document_changed">(sql, found);
}

export function fingerprintOfEntry(sql: Sql, id: string): string {
  return fingerprintOf(sectionOf(id) ?? "", latestEntry(sql, id) ?? { text: id });
}

export interface EscalationRecord {
  escalation: Escalation;
  opened_at: string;
  opened_by: string;
  closing?: EventOf<"escalation_closed">;
}

function escalationsWhere(
  sql: Sql,
  condition: string,
  ...values: (string | number)[]
): EscalationRecord[] {
  type Row = { briefed: number; closed: number | null; at: string; author: string };
  const query = `SELECT briefed, closed, at, author
    FROM escalations JOIN events ON seq = opened WHERE ${condition}`;
  return sql.all<Row>(query, ...values).map((row) => {
    const { seq, at, author, type, ...escalation } = eventAt<"escalation_opened">(sql, row.briefed);
    const closing = row.closed === null ? undefined : eventAt<"escalation_closed">(sql, row.closed);
    return { escalation, opened_at: row.at, opened_by: row.author, closing };
  });
}

export function findEscalation(sql: Sql, id: string): EscalationRecord | undefined {
  return /^E-\d+$/.test(id) ? escalationsWhere(sql, "number = ?", numberOf(id))[0] : undefined;
}

export interface EscalationPage {
  /** Includes the closed ones. */
  all?: boolean;
  after?: number;
  limit?: number;
}

/** Oldest first. */
export function listEscalations(
  sql: Sql,
  { all, after = 0, limit = -1 }: EscalationPage = {},
): EscalationRecord[] {
  return escalationsWhere(
    sql,
    `${all ? "" : "closed IS NULL AND "}number > ? ORDER BY number LIMIT ?`,
    after,
    limit,
  );
}

export function openEscalationIds(sql: Sql): string[] {
  const numbers = sql.column<number>(
    "SELECT number FROM escalations INDEXED BY open_escalations WHERE closed IS NULL",
  );
  return numbers.sort((one, other) => one - other).map((number) => `E-${number}`);
}

/** Oldest first. */
export function openEscalationsFor(sql: Sql, reasons: readonly string[]): Escalation[] {
  const condition = "closed IS NULL AND reason IN (SELECT value FROM json_each(?)) ORDER BY number";
  return escalationsWhere(sql, condition, JSON.stringify(reasons)).map(
    ({ escalation }) => escalation,
  );
}

export function openEscalationAbout(sql: Sql, dedupeKey: string): Escalation | undefined {
  return openEscalationsAbout(sql, dedupeKey)[0];
}

export function openEscalationsAbout(sql: Sql, dedupeKey: string): Escalation[] {
  const records = escalationsWhere(sql, "closed IS NULL AND matter = ?", dedupeKey);
  return records.map(({ escalation }) => escalation);
}

/** The latest escalations that were ruled on, or reopened, from an agent's shell. */
export function ruledByAgents(sql: Sql, limit: number): string[] {
  return sql.column(
    "SELECT 'E-' || number FROM escalations WHERE via = 'agent' " +
      "ORDER BY closed DESC NULLS FIRST LIMIT ?",
    limit,
  );
}

export function wasUpheld(sql: Sql, id: string): boolean {
  return sql.value("SELECT 1 FROM upheld WHERE id = ?", id) !== undefined;
}

/** Whether a person ruled that the statements with these fingerprints may stand together. */
export function ruledCompatible(sql: Sql, one: string, other: string): boolean {
  return sql.value("SELECT 1 FROM compatible WHERE pair = ?", pairKey(one, other)) !== undefined;
}

export function compatibleFingerprints(sql: Sql): [string, string][] {
  const pairs = sql.column<string>("SELECT pair FROM compatible");
  return pairs.map((pair) => pair.split(":") as [string, string]);
}

export function requireEscalation(sql: Sql, id: string): EscalationRecord {
  const record = findEscalation(sql, id);
  if (record) return record;
  throw badInput(
    "unknown_id",
    `There is no escalation ${id}.`,
    "List them with: handoff-steward escalations",
  );
}

/** The open escalation with this id, or an error that says who was first. */
export function requireOpen(sql: Sql, id: string): Escalation {
  const { escalation, closing } = requireEscalation(sql, id);
  if (!closing) return escalation;
  const message =
    `${id} is already closed: ${closing.outcome}, ` +
    `by ${closing.by ?? closing.author} at ${closing.at}.`;
  throw refusal("already_resolved", message, `See it with: handoff-steward escalations ${id}`);
}

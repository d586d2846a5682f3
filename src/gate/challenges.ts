/** Which live entries the open cases stand against, and in whose words. */
import type { Challenges } from "../document/challenge.ts";
import { type Challenge, type Entry, TEXT_FIELDS } from "../document/entry.ts";
import { liveEntry } from "../document/queries.ts";
import { isTextSection } from "../document/sections.ts";
import type { Sql } from "../store/sql.ts";
import { oneLine } from "../text/text.ts";
import { type Escalation, type EscalationRecord, listEscalations } from "./fold/escalations.ts";
import { findProposal, type Recorded } from "./fold/proposals.ts";
import { leaves } from "./plan.ts";
import { amended } from "./rulings/amendment.ts";

const WORDS_CHARACTERS = 400;

type Against = [entry: string, challenge: Omit<Challenge, "id">];

export function openChallenges(sql: Sql): Challenges {
  const challenges = new Map<string, Challenge[]>();
  for (const record of listEscalations(sql)) {
    const { id } = record.escalation;
    for (const [entry, { text, ...rest }] of againstIn(sql, record)) {
      const known = challenges.get(entry) ?? [];
      if (isTextSection(entry) || known.at(-1)?.id === id || !liveEntry(sql, entry)) continue;
      known.push({ id, ...rest, text: oneLine(text, WORDS_CHARACTERS) });
      challenges.set(entry, known);
    }
  }
  return challenges;
}

/** Differs whenever a case has been opened, refreshed or closed. Empty while none is open. */
export function openCasesMark(sql: Sql): string {
  const query = `SELECT count(*) || '.' || sum(briefed)
    FROM escalations INDEXED BY open_escalations WHERE closed IS NULL`;
  return sql.value<string>(query) ?? "";
}

function againstIn(sql: Sql, { escalation, opened_by }: EscalationRecord): Against[] {
  const { id, kind, proposal = "", removes = [] } = escalation;
  if (kind === "dispute") return inDispute(sql, escalation);
  const held = findProposal(sql, proposal)?.proposal;
  if (held) return inProposal(sql, amended(sql, held, escalation.amendment), escalation);
  return removes.map((entry) => [
    entry,
    { kind: "removal", author_ref: opened_by, from: id, text: "" },
  ]);
}

function inWordsOf(kind: Challenge["kind"], { id, author_ref, text }: Entry): Against[1] {
  return { kind, author_ref, from: id, text };
}

function inDispute(sql: Sql, { conflicts }: Escalation): Against[] {
  const [one, other] = conflicts.map(({ id }) => liveEntry(sql, id));
  if (!one || !other) return [];
  return [
    [one.id, inWordsOf("dispute", other)],
    [other.id, inWordsOf("dispute", one)],
  ];
}

function inProposal(sql: Sql, proposal: Recorded, { conflicts }: Escalation): Against[] {
  const { id, author_ref, target, successor, replaces = [], supersedes = [], also = [] } = proposal;
  if (target && successor) {
    const heir = liveEntry(sql, successor);
    return heir ? [[target, inWordsOf("replacement", heir)]] : [];
  }
  const text = leaves(proposal) ? (proposal.summary ?? "") : wordsOf(proposal);
  const against = (kind: Challenge["kind"], entries: string[]): Against[] =>
    entries.map((entry) => [entry, { kind, author_ref, from: id, text }]);
  // An update that only brings evidence takes nothing away from its target.
  const changesTarget = target && (leaves(proposal) || text);
  return [
    ...against(leaves(proposal) ? "removal" : "update", changesTarget ? [target, ...also] : []),
    ...against("replacement", [...replaces, ...supersedes]),
    ...against(
      "conflict",
      conflicts.map((clash) => clash.id),
    ),
  ];
}

function wordsOf({ content }: Recorded): string {
  const changed = TEXT_FIELDS.filter((field) => content[field] !== undefined);
  return content.text ?? changed.map((field) => `${field}: ${content[field] || "none"}`).join("; ");
}

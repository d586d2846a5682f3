/** The store's rulings, read as labels on pairs of statements. */
import { type Content, slotOf } from "../../document/entry.ts";
import { entryAt, revisionsOf } from "../../document/queries.ts";
import { type Section, sectionOf } from "../../document/sections.ts";
import type { LabelledPair } from "../../judge/calibration.ts";
import type { Statement } from "../../judge/judge.ts";
import type { Sql } from "../../store/sql.ts";
import { ERASED } from "../../text/secrets.ts";
import { type EscalationRecord, listEscalations } from "../fold/escalations.ts";
import { findProposal } from "../fold/proposals.ts";

export interface StatementPair extends Pick<LabelledPair, "label"> {
  entry: Statement;
  proposed: Statement;
}

export function ruledPairs(sql: Sql): StatementPair[] {
  return listEscalations(sql, { all: true })
    .filter(
      ({ escalation, closing }) => closing && ["conflict", "dispute"].includes(escalation.reason),
    )
    .flatMap((record) =>
      record.escalation.kind === "dispute" ? ofDispute(sql, record) : ofProposal(sql, record),
    )
    .filter(
      ({ entry, proposed }) =>
        !clashByKey(entry, proposed) && ![entry.text, proposed.text].includes(ERASED),
    );
}

function ofDispute(sql: Sql, { escalation, closing }: EscalationRecord): StatementPair[] {
  const [proposed, entry] = escalation.conflicts.map(({ id }) =>
    statementAt(sql, id, escalation.version),
  );
  if (!entry || !proposed || (closing?.outcome !== "coexist" && closing?.outcome !== "superseded"))
    return [];
  return [{ entry, proposed, label: closing.outcome === "coexist" ? "compatible" : "conflict" }];
}

/**
 * A rejection confirms the likeliest clash only. An amendment's words are not the ones that were
 * held.
 */
function ofProposal(sql: Sql, { escalation, closing }: EscalationRecord): StatementPair[] {
  const proposal = findProposal(sql, escalation.proposal ?? "")?.proposal;
  if (!proposal?.content.text || !closing) return [];
  const proposed = statementOf(proposal.section, {
    ...proposal.content,
    text: proposal.content.text,
  });
  const superseded = (closing.entry && revisionsOf(sql, closing.entry)[0]?.supersedes) || [];
  const labelOf = (id: string, rank: number): StatementPair["label"] | undefined => {
    if (closing.outcome === "rejected") return rank === 0 ? "conflict" : undefined;
    if (closing.outcome !== "accepted") return undefined;
    if (closing.compatible?.some((pair) => pair.includes(id))) return "compatible";
    return superseded.includes(id) ? "conflict" : undefined;
  };
  return escalation.conflicts.flatMap(({ id }, rank) => {
    const [entry, label] = [statementAt(sql, id, escalation.version), labelOf(id, rank)];
    return entry && label ? { entry, proposed, label } : [];
  });
}

/** Code finds these, whatever the judge says. */
function clashByKey(entry: Statement, proposed: Statement): boolean {
  return slotOf(entry) !== undefined && slotOf(entry) === slotOf(proposed);
}

function statementAt(sql: Sql, id: string, version: number): Statement | undefined {
  const entry = entryAt(sql, id, version);
  return entry && statementOf(sectionOf(id) as Section, entry);
}

function statementOf(section: Section, { text, key, value, scope }: Content): Statement {
  return { section, text, key, value, scope };
}

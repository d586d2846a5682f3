/** Warnings about words that a proposal erased, or brought and could not place. */
import { type Content, LIST_FIELDS, TEXT_FIELDS } from "../document/entry.ts";
import { saysAlready } from "../document/merge.ts";
import { entryAt } from "../document/queries.ts";
import { isTextSection } from "../document/sections.ts";
import type { Sql } from "../store/sql.ts";
import { oneLine } from "../text/text.ts";
import { findEscalation } from "./fold/escalations.ts";
import { type Decision, findProposal, type Recorded } from "./fold/proposals.ts";

export function lossWarnings(sql: Sql, proposal: Recorded, decision: Decision): string[] {
  return [
    ...cleared(sql, proposal, decision),
    ...notCited(sql, proposal),
    ...unplaced(sql, proposal, decision),
    ...withdrawn(sql, proposal, decision),
    ...unreplaced(sql, proposal, decision),
  ];
}

function withdrawn(sql: Sql, { content }: Recorded, { withdrew = [] }: Decision): string[] {
  return withdrew.map((id) => {
    const first = findProposal(sql, findEscalation(sql, id)?.escalation.proposal ?? "P-0");
    const left = missingFrom(content, first?.proposal.content ?? {}).join(", ");
    const kept = left && ` Its ${left} stayed behind: handoff-steward escalations ${id}`;
    return `${id}, which held the same words, is withdrawn.${kept}`;
  });
}

function unreplaced(sql: Sql, { replaces = [] }: Recorded, decision: Decision): string[] {
  const { entry, replaced = [], version } = decision;
  return (entry ? replaces : []).flatMap((id) => {
    const old = replaced.includes(id) ? undefined : entryAt(sql, id, version);
    if (old?.status === "active") return `${id} has these very words, so it stays.`;
    return old && old.superseded_by !== entry ? `${id} was already ${old.status}.` : [];
  });
}

/** An empty value is also what a failed `$(cat file)` gives. */
function cleared(sql: Sql, proposal: Recorded, { entry, reason, version }: Decision): string[] {
  const { operation, target = "", content } = proposal;
  if (operation !== "update" || !entry || reason === "duplicate") return [];
  return TEXT_FIELDS.filter((field) => content[field] === "").flatMap((field) => {
    const was = entryAt(sql, target, version - 1)?.[field];
    return was && !entryAt(sql, entry, version)?.[field]
      ? `Cleared the ${field} of ${target}, which was "${oneLine(was, 200)}". ` +
          `It is still in: handoff-steward show --at ${version - 1}`
      : [];
  });
}

function notCited(sql: Sql, { target = "", content, base_version }: Recorded): string[] {
  return (content.drop_evidence ?? [])
    .filter((item) => !entryAt(sql, target, base_version)?.evidence?.includes(item))
    .map((item) => `${target} does not cite "${oneLine(item, 200)}", so that was not dropped.`);
}

function unplaced(sql: Sql, proposal: Recorded, decision: Decision): string[] {
  const { entry, escalation, reason, version } = decision;
  const { section, operation, content } = proposal;
  const warning = (home: Partial<Content> | undefined, place: string, advice = ""): string[] => {
    const fields = home ? missingFrom(home, content).join(", ") : "";
    return fields ? [`Kept in the log, but not in ${place}: your ${fields}.${advice}`] : [];
  };
  if (reason === "already_held" && escalation) {
    const first = findProposal(sql, findEscalation(sql, escalation)?.escalation.proposal ?? "P-0");
    return warning(first?.proposal.content, escalation, " Add that once a person has accepted it.");
  }
  const mayLeaveOut =
    operation === "done" ||
    (operation === "append" && (reason === "duplicate" || isTextSection(section)));
  return entry && mayLeaveOut ? warning(entryAt(sql, entry, version), entry) : [];
}

function missingFrom(home: Partial<Content>, given: Partial<Content>): string[] {
  return [
    ...TEXT_FIELDS.filter((field) => !saysAlready(home[field], given[field])),
    ...LIST_FIELDS.filter((field) => given[field]?.some((item) => !home[field]?.includes(item))),
  ];
}

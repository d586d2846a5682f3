/** Undoing an import in one write, around what others have done since. */
import { currentVersion } from "../../document/queries.ts";
import { findEscalation } from "../../gate/fold/escalations.ts";
import { findProposal, type ProposalRecord } from "../../gate/fold/proposals.ts";
import type { Transaction } from "../../store/transaction.ts";
import { badInput } from "../../system/errors.ts";
import { ERASED } from "../../text/secrets.ts";
import { oneLine } from "../../text/text.ts";
import { type LeftAlone, Unwinding, versionsMadeBy } from "./entries.ts";
import { eventsOfImport, IMPORT_ID, isUndone, latestImport, marking } from "./marks.ts";
import { undoTasks } from "./tasks.ts";

export interface UndoneImport {
  import: string;
  already_undone: boolean;
  version: number;
  /** The entries that it had added. */
  removed: string[];
  /** The entries and tasks that are as they were before it. */
  restored: string[];
  /** Its cases that waited for a person, and its proposals that waited for the judge. */
  withdrawn: string[];
  cancelled: string[];
  left: LeftAlone[];
}

export function takeImportBack(plain: Transaction, named?: string): UndoneImport {
  const { sql } = plain;
  const id = named ?? latestImport(sql) ?? "";
  const own = IMPORT_ID.test(id) ? eventsOfImport(sql, id) : [];
  if (own.length === 0) {
    throw badInput(
      "unknown_id",
      `This store has no import ${named ? oneLine(named, 40) : "to undo"}.`,
      "Use the command that the import printed. For an earlier release's: handoff-steward rollback",
    );
  }
  const lists = { removed: [], restored: [], withdrawn: [], cancelled: [], left: [] };
  const version = currentVersion(sql);
  const result: UndoneImport = { import: id, already_undone: isUndone(sql, id), version, ...lists };
  if (result.already_undone) return result;

  const tx = marking(plain, { undoes_import: id });
  const ours = new Set(own.flatMap((one) => (one.type === "proposal_submitted" ? one.id : [])));
  const unwinding = new Unwinding(sql, ours);
  const kept = new Set<string>();
  const changes = [...ours].flatMap((proposal) => versionsMadeBy(sql, proposal));
  for (const change of changes.sort((one, other) => other.version - one.version)) {
    const left = unwinding.takeBack(change);
    if (left && !result.left.some(({ id }) => id === left.id)) result.left.unshift(left);
    if (left) kept.add(change.proposal ?? "");
  }
  for (const proposal of ours) {
    const record = findProposal(sql, proposal) as ProposalRecord;
    const isGone = !kept.has(proposal) && withdraw(tx, record, ours, result);
    if (!isGone || record.proposal.content.text === ERASED) kept.add(proposal);
  }
  const tasks = undoTasks(tx, id, own);
  const edit = unwinding.edit();
  // This version is the record of the undo, so it is written even if no entry changes.
  const undone = { import: id, proposals: [...ours].filter((proposal) => !kept.has(proposal)) };
  plain.append({ type: "document_changed", undone, version: version + 1, ...edit });
  return {
    ...result,
    version: version + 1,
    removed: edit.retire.map(({ id }) => id),
    restored: [...edit.put.map(({ id }) => id), ...tasks.restored],
    cancelled: tasks.cancelled,
    left: [...result.left, ...tasks.left],
  };
}

/** Closes a proposal that still waits. Returns false if it is no longer the import's alone. */
function withdraw(
  tx: Transaction,
  { proposal: { id: proposal }, status, held_as }: ProposalRecord,
  ours: ReadonlySet<string>,
  { withdrawn, left, version }: UndoneImport,
): boolean {
  if (status === "undecided") {
    const gate = { judge: "none", model: null, checked: 0, candidates: 0 };
    const verdict = { action: "reject", reason: "outdated", version, gate } as const;
    const detail = "Its import was undone.";
    tx.append({
      type: "proposal_decided",
      proposal,
      ...verdict,
      detail,
      conflicts: [],
      related: [],
    });
    withdrawn.push(proposal);
  }
  const held = held_as ? findEscalation(tx.sql, held_as) : undefined;
  if (!held || held.escalation.proposal !== proposal) return true;
  const { id } = held.escalation;
  const waiting = "SELECT 'P-' || number FROM proposals WHERE held_as = ? AND status = 'held'";
  const twin = tx.sql.column<string>(waiting, id).find((other) => !ours.has(other));
  if (held.closing?.by) left.push({ id, why: `${held.closing.by} ruled on it` });
  else if (held.closing) return true;
  else if (twin) left.push({ id, why: `${twin} asks for the same` });
  else {
    tx.append({ type: "escalation_closed", id, outcome: "withdrawn", proposal });
    withdrawn.push(id);
    return true;
  }
  return false;
}

/** Taking a ruling back: what it changed is undone in a new version, and its case waits again. */
import { type Entry, fingerprintOf, plain, sameContent, slotOf } from "../../document/entry.ts";
import type { Edit, Placed } from "../../document/fold.ts";
import {
  currentVersion,
  entriesInSlot,
  entryAt,
  entryWithFingerprint,
  latestEntry,
  liveEntry,
  readsAsAt,
} from "../../document/queries.ts";
import { sectionOf } from "../../document/sections.ts";
import type { Via } from "../../operations/context.ts";
import type { EventOf } from "../../store/events.ts";
import { mentionsOf } from "../../store/ids.ts";
import { eventAt } from "../../store/log.ts";
import type { Sql } from "../../store/sql.ts";
import type { Transaction } from "../../store/transaction.ts";
import { refusal } from "../../system/errors.ts";
import { ERASED } from "../../text/secrets.ts";
import {
  changeBefore,
  type Escalation,
  listEscalations,
  type Outcome,
  openEscalationsAbout,
  requireEscalation,
} from "../fold/escalations.ts";
import { findProposal } from "../fold/proposals.ts";
import { appendVersion } from "../plan.ts";
import { rollbackOfRuling } from "./undone.ts";

export interface Reopened {
  escalation: string;
  /** The ruling that was taken back. */
  was: Outcome;
  version: number;
  /** The entries that are as they were before the ruling, and those that it had added. */
  restored: string[];
  removed: string[];
  by: string;
  via: Via;
  message: string;
}

type Closed = EventOf<"escalation_closed">;

export function reopenCase(tx: Transaction, id: string, by: string, via: Via): Reopened {
  const { sql } = tx;
  const { escalation, closing } = requireEscalation(sql, id);
  if (!closing?.by) {
    throw refusal(
      "not_ruled",
      `${id} ${closing ? `was ${closing.outcome}` : "is waiting"}, so no ruling can be taken back.`,
      `See it with: handoff-steward escalations ${id}`,
    );
  }
  const last = changeBefore(sql, closing.seq);
  const change = last?.escalation === id ? last : undefined;
  const rollback = rollbackOfRuling(sql, closing);
  const undo = change && !rollback ? undoing(sql, change) : { put: [], retire: [] };
  const obstacle =
    (change && changedEntry(sql, change, undo)) ??
    changedCase(sql, escalation, closing, (rollback ?? last)?.version ?? 0, undo);
  if (obstacle) {
    throw refusal(
      "changed_since",
      `The ruling on ${id} cannot be taken back: ${obstacle}.`,
      "Reopen the later ruling first, or make the change itself with --by NAME. " +
        `See what happened with: handoff-steward history --since ${closing.seq}`,
    );
  }
  appendVersion(tx, undo, { reopened: id });
  const { proposal, subject } = escalation;
  tx.append({ type: "escalation_reopened", id, proposal, subject, by, via });
  const disputes = change ? disputesEndedBy(sql, change) : [];
  for (const dispute of disputes) tx.append({ type: "escalation_reopened", id: dispute, by, via });

  const [restored, removed] = [idsOf(undo.put), idsOf(undo.retire)];
  const version = currentVersion(sql);
  const effects = [
    restored.length > 0 && `restores ${restored.join(", ")}`,
    removed.length > 0 && `takes out ${removed.join(", ")}`,
  ].filter(Boolean);
  const message =
    `The ruling on ${id} is taken back, and the case waits again. ` +
    (disputes.length > 0 ? `So does ${disputes.join(", ")}, which it had ended. ` : "") +
    (effects.length > 0 ? `Version ${version} ${effects.join(" and ")}. ` : "") +
    `See the choices with \`handoff-steward escalations ${id}\`.`;
  return { escalation: id, was: closing.outcome, version, restored, removed, by, via, message };
}

function idsOf(entries: readonly { id: string }[]): string[] {
  return entries.map(({ id }) => id);
}

export function undoing(sql: Sql, { put, retire, version }: EventOf<"document_changed">): Edit {
  const undo: Edit = { put: [], retire: [] };
  for (const id of new Set(idsOf([...put, ...retire]))) {
    const before = entryAt(sql, id, version - 1);
    if (before?.status === "active") undo.put.push(placedOf(before));
    else undo.retire.push({ id, status: "removed" });
  }
  return undo;
}

/** A dispute is cleared when a side of it goes, and both are now live again. */
function disputesEndedBy(sql: Sql, { retire, seq }: EventOf<"document_changed">): string[] {
  const isBack = ({ kind, matter = "", conflicts }: Escalation): boolean =>
    kind === "dispute" &&
    conflicts.some(({ id }) => idsOf(retire).includes(id)) &&
    conflicts.every(({ id }) => liveEntry(sql, id)) &&
    openEscalationsAbout(sql, matter).length === 0;
  return listEscalations(sql, { all: true })
    .filter(({ closing }) => closing?.outcome === "cleared" && closing.seq > seq)
    .flatMap(({ escalation }) => (isBack(escalation) ? escalation.id : []));
}

function placedOf({ status, version, updated_at, ...placed }: Entry): Placed {
  return placed;
}

function standingOf({ status, ruled_by, supersedes, superseded_by }: Entry): string {
  return JSON.stringify([status, ruled_by, supersedes, superseded_by]);
}

/** States are compared, not versions, so that rulings can be taken back one after another. */
export function changedEntry(
  sql: Sql,
  { version }: EventOf<"document_changed">,
  { put, retire }: Edit,
): string | undefined {
  const touched = idsOf([...put, ...retire]);
  for (const id of touched) {
    const [left, now] = [entryAt(sql, id, version), latestEntry(sql, id)];
    if (!left || !now) continue;
    if (now.text === ERASED) return `${id} has been redacted`;
    if (!sameContent(left, now) || standingOf(left) !== standingOf(now))
      return `${id} has changed since, in version ${now.version}`;
  }
  for (const entry of put) {
    const slot = slotOf(entry);
    const rival = [
      entryWithFingerprint(sql, fingerprintOf(sectionOf(entry.id) ?? "", entry)) ?? [],
      slot
        ? entriesInSlot(sql, slot).filter(({ value }) => plain(value) !== plain(entry.value))
        : [],
    ]
      .flat()
      .find(({ id }) => !touched.includes(id) && !readsAsAt(sql, id, version));
    if (rival) return `${rival.id} has since taken the place of ${entry.id}`;
  }
  return undefined;
}

/** `version` is the document's as the ruling left it. */
function changedCase(
  sql: Sql,
  { id, kind, matter, proposal, subject, conflicts }: Escalation,
  closing: Closed,
  version: number,
  undo: Edit,
): string | undefined {
  const held = proposal ? findProposal(sql, proposal) : undefined;
  if (held && held.held_as !== id) return `${proposal} has since been ruled on as ${held.held_as}`;
  if (held?.proposal.content.text === ERASED) return `${proposal} has been redacted`;
  const twin = (matter ? openEscalationsAbout(sql, matter) : []).find((other) =>
    mentionsOf(sql, other.id).every((seq) => seq > closing.seq),
  );
  if (twin) return `the same question already waits as ${twin.id}`;
  const sides = kind === "dispute" ? idsOf(conflicts) : [];
  const moved = sides.find(
    (side) => !idsOf(undo.put).includes(side) && !readsAsAt(sql, side, version),
  );
  if (moved) return `${moved} has changed since`;
  return subject && isWorkedOnSince(sql, subject, closing) ? `${subject} has moved on` : undefined;
}

/** Whether a later event is about the notice's subject, as the claim of a retried task is. */
function isWorkedOnSince(sql: Sql, subject: string, closing: Closed): boolean {
  return mentionsOf(sql, subject)
    .filter((seq) => seq > closing.seq)
    .map((seq) => eventAt(sql, seq))
    .some((event) => "id" in event && event.id === subject && event.type !== "task_updated");
}

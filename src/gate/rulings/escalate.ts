/** The ways into and out of an escalation other than a verdict or a ruling. */

import { currentVersion, requireEntry } from "../../document/queries.ts";
import { isTextSection } from "../../document/sections.ts";
import { nextId } from "../../store/ids.ts";
import type { Transaction } from "../../store/transaction.ts";
import { badInput, refusal } from "../../system/errors.ts";
import {
  type Escalation,
  fingerprintOfEntry,
  openEscalationAbout,
  requireEscalation,
  requireOpen,
  ruledCompatible,
} from "../fold/escalations.ts";
import { type Clash, pairKey } from "../fold/proposals.ts";

export interface Opened {
  escalation: string;
  /** An escalation about the same thing was already open. */
  already_held: boolean;
}

function open(tx: Transaction, escalation: Omit<Escalation, "id" | "version">): Opened {
  const holder = escalation.matter ? openEscalationAbout(tx.sql, escalation.matter) : undefined;
  if (holder) return { escalation: holder.id, already_held: true };
  const id = nextId(tx.sql, "E");
  tx.append({ type: "escalation_opened", id, version: currentVersion(tx.sql), ...escalation });
  return { escalation: id, already_held: false };
}

export type Notice = Pick<Escalation, "reason" | "matter" | "subject" | "removes"> &
  Required<Pick<Escalation, "detail" | "choices">>;

/**
 * Asks a person a question that they answer with accept or reject. A view can act on the
 * `escalation_closed` event.
 */
export function openNotice(tx: Transaction, notice: Notice): Opened {
  return open(tx, { kind: "notice", conflicts: [], ...notice });
}

/** Holds two live entries up to a person. Both stay live meanwhile. */
export function openDispute(
  tx: Transaction,
  id: string,
  other: Clash,
  reason: "dispute" | "conflict",
): Opened {
  for (const side of [id, other.id]) {
    if (requireEntry(tx.sql, side).status !== "active" || isTextSection(side)) {
      throw badInput(
        "not_live",
        `${side} is not a live entry of a list.`,
        `See it with: handoff-steward show ${side}`,
      );
    }
  }
  if (id === other.id)
    throw badInput("bad_input", "A dispute is between two entries.", "Give two different ids.");
  if (
    ruledCompatible(tx.sql, fingerprintOfEntry(tx.sql, id), fingerprintOfEntry(tx.sql, other.id))
  ) {
    const message = `A person has already ruled that ${id} and ${other.id} may stand together.`;
    throw refusal(
      "ruled_compatible",
      message,
      `See the ruling with: handoff-steward history ${id}`,
    );
  }
  return open(tx, {
    kind: "dispute",
    reason,
    matter: pairKey(id, other.id),
    conflicts: [{ ...other, id }, other],
  });
}

/** Its author takes back a held proposal or a dispute. */
export function withdraw(tx: Transaction, id: string): Escalation {
  const escalation = requireOpen(tx.sql, id);
  const author = requireEscalation(tx.sql, id).opened_by;
  const hint = `A person settles it with: handoff-steward resolve ${id}`;
  if (escalation.kind !== "proposal" && escalation.reason !== "dispute") {
    throw refusal("not_author", `${id} is nobody's to withdraw.`, hint);
  }
  if (author !== tx.author) {
    throw refusal(
      "not_author",
      `${id} is for its author, ${author}, to withdraw, and you are ${tx.author}.`,
      hint,
    );
  }
  tx.append({ type: "escalation_closed", id, outcome: "withdrawn", proposal: escalation.proposal });
  return escalation;
}

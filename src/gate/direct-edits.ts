/**
 * Sending direct edits through the gate. Their bytes are in the log by now, and the projections are
 * restored.
 */

import { changesOf } from "../document/edits/changes.ts";
import { baseOf, knownSince, readEdited } from "../document/edits/stale.ts";
import { parseProposal } from "../document/parse-proposal.ts";
import type { Proposal } from "../document/proposal.ts";
import { entriesAt, liveEntry } from "../document/queries.ts";
import { isKept, unsettledEdits } from "../store/direct-edits.ts";
import type { EventOf } from "../store/events.ts";
import type { Sql } from "../store/sql.ts";
import type { Transaction } from "../store/transaction.ts";
import { EXIT, messageOf, StewardError } from "../system/errors.ts";
import { decode, oneLine } from "../text/text.ts";
import type { Gate } from "./gate.ts";
import { openNotice } from "./rulings/escalate.ts";
import { submitAll } from "./submit.ts";
import type { Verdict } from "./verdict.ts";

const AUTHOR = "external";

type Detected = EventOf<"external_write_detected">;

/** The one escalation for whatever part of an edit could not be proposed. */
export interface HeldEdit extends Pick<Verdict, "message" | "escalation"> {
  action: "escalate";
  reason: "external_removal" | "external_unreadable";
}

export interface TakenIn {
  file: string;
  verdicts: Verdict[];
  held?: HeldEdit;
}

interface Reading {
  proposals: Proposal[];
  removals: string[];
  problem?: string;
}

/**
 * Safe to run in several processes at once, and again after a crash: each change has a request id
 * of its own.
 */
export async function takeInEdits(gate: Gate): Promise<TakenIn[]> {
  const taken: TakenIn[] = [];
  // They are for the caller, and would else go into the verdict on the first change.
  const warnings = gate.store.takeWarnings();
  for (const edit of gate.store.read(unsettledEdits)) {
    const reading = gate.store.read((sql) => readEdit(sql, edit));
    const verdicts: Verdict[] = [];
    try {
      for await (const verdict of submitAll(gate, reading.proposals)) verdicts.push(verdict);
    } catch (error) {
      if (!(error instanceof StewardError) || error.exit !== EXIT.badInput) throw error;
      reading.problem = error.message;
    }
    taken.push({
      file: edit.file,
      verdicts,
      held: await gate.store.write(AUTHOR, (tx) => settle(tx, edit, reading)),
    });
  }
  for (const warning of warnings) gate.store.warn(warning);
  return taken;
}

function readEdit(sql: Sql, { seq, file, bytes, encoding }: Detected): Reading {
  try {
    const text = decode(Buffer.from(bytes, encoding), file);
    const edited = readEdited(file, text);
    const base = baseOf(sql, edited);
    const { proposals, removals } = changesOf(
      edited,
      entriesAt(sql, base),
      base,
      knownSince(sql, base, seq),
    );
    const summary = `Direct edit of ${file}`;
    return {
      proposals: proposals.map((change, index) =>
        parseProposal({ ...change, summary, request_id: `external:${seq}:${index}` }, AUTHOR),
      ),
      removals,
    };
  } catch (error) {
    return { proposals: [], removals: [], problem: oneLine(messageOf(error), 300) };
  }
}

function settle(
  tx: Transaction,
  { seq, file, sha256 }: Detected,
  { removals, problem }: Reading,
): HeldEdit | undefined {
  if (!isKept(tx.sql, sha256)) return undefined;
  tx.append({ type: "external_write_settled", detected: seq });
  const removes = removals.filter((id) => id !== "goal" && liveEntry(tx.sql, id));
  if (!problem && removes.length === 0) return undefined;
  const kept =
    "The edited file is kept in the log: " +
    `handoff-steward history --since ${seq - 1} --limit 1 --json`;
  const [reason, what, choices] = problem
    ? ([
        "external_unreadable",
        `cannot be read as changes. ${problem}`,
        { accept: "Note it; the document stays as it is", reject: "Dismiss it" },
      ] as const)
    : ([
        "external_removal",
        `would remove ${oneLine(removes.join(", "), 200)}.`,
        { accept: "Remove them", reject: "Keep them" },
      ] as const);
  const detail = `A direct edit of ${file} was undone. It ${what} ${kept}`;
  const matter = `external:${problem ? sha256 : removes.join()}`;
  const { escalation } = openNotice(tx, {
    reason,
    matter,
    subject: file,
    detail,
    choices,
    removes,
  });
  return { action: "escalate", reason, escalation, message: `Held as ${escalation}. ${detail}` };
}

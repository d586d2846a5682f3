/** A person's ruling: what it may say, and what it returns. */
import { runtime } from "#runtime";
import type { Content } from "../../document/entry.ts";
import type { Via } from "../../operations/context.ts";
import { badInput } from "../../system/errors.ts";
import type { Closing, Escalation, Outcome } from "../fold/escalations.ts";
import type { Action } from "../fold/proposals.ts";
import type { ConflictSummary } from "../verdict.ts";

export interface Ruling {
  /** An escalation, or a rejected proposal to revive. */
  id: string;
  by: string;
  via: Via;
  accept?: boolean;
  reject?: boolean;
  /** Accepts the proposal with this content in place of its own. */
  amend?: Partial<Content>;
  supersede?: readonly string[];
  coexist?: boolean;
  /** The person had the case before them, with its entries as they are now. */
  wasShown?: boolean;
}

/** A ruling either closes its escalation, or finds the brief out of date and renews it. */
export type Settlement =
  | {
      closing: Omit<Closing, "id">;
      superseded?: string[];
      /** The proposal's fields that went with the words that an amendment refused. */
      leftOut?: string[];
      unreviewed?: true;
    }
  | { refresh: Pick<Escalation, "conflicts"> & Partial<Escalation>; why?: string };

export interface RulingResult {
  /** `escalate` means that the ruling was not applied, because its brief was out of date. */
  action: Action;
  outcome: Outcome | "refreshed";
  message: string;
  version: number;
  escalation: string;
  proposal: string | null;
  entry: string | null;
  superseded: string[];
  /** In a refreshed brief, what now stands in the way. */
  conflicts: ConflictSummary[];
  /** The judge could not be asked whether the ruling clashes with anything. */
  unchecked: boolean;
  by: string;
  via: Via;
  /** Of the closed case. Given to `reopen`, it takes back this ruling and no later one. */
  revision?: string;
}

export const REVISION_LENGTH = 16;

/** `seq` is that of the event that closed the case. */
export function revisionOfRuling(id: string, seq: number): string {
  return runtime.sha256(`${id} ${seq}`).slice(0, REVISION_LENGTH);
}

export function badRuling(id: string, message: string): Error {
  return badInput(
    "bad_ruling",
    message,
    `See the commands that settle it with: handoff-steward escalations ${id}`,
  );
}

export function disputeTakesSides(id: string): Error {
  const answers = "give either --supersede ID or --coexist";
  return badRuling(id, `${id} is a dispute between live entries: ${answers}.`);
}

export function namesSides({ supersede = [], coexist }: Ruling): boolean {
  return supersede.length > 0 || coexist === true;
}

/** Checks that the ruling gives exactly one answer, of those that its kind of escalation takes. */
export function checkAnswer(ruling: Ruling, kind: Escalation["kind"]): void {
  const { id, accept, reject, amend, supersede = [], coexist } = ruling;
  if (kind === "dispute") {
    if (reject && !accept && !amend && !namesSides(ruling)) return;
    if (!reject && !amend && supersede.length > 0 !== (coexist === true)) return;
    throw disputeTakesSides(id);
  }
  if ([accept, reject, amend].filter(Boolean).length !== 1) {
    throw badRuling(id, "Give exactly one of --accept, --reject and --amend TEXT.");
  }
  if (reject && namesSides(ruling))
    throw badRuling(id, "--reject goes with neither --supersede nor --coexist.");
  if (kind === "notice" && (amend || namesSides(ruling)))
    throw badRuling(id, `${id} takes only --accept or --reject.`);
}

/** Ending a handoff, which releases its files. "Done" must stand up to its evidence. */

import { bearsOut, type Proof } from "../evidence/proof.ts";
import { refuseMaskedEvidence } from "../evidence/prover.ts";
import { joinHint, sharedGoals } from "../store/shared-goals.ts";
import { badInput, refusal } from "../system/errors.ts";
import { refuseSecrets } from "../text/secrets.ts";
import { oneLine } from "../text/text.ts";
import type { FoundHandoff } from "./find.ts";
import { findHandoff, type HandoffOutcome, type Logged } from "./fold.ts";
import type { Handoff } from "./record.ts";
import { proverFor, type RerunOptions, retry } from "./verify.ts";
import type { HandoffCaller } from "./workspace/workspace.ts";
import { Workspace } from "./workspace/workspace.ts";

export interface HandoffClosing extends RerunOptions {
  outcome?: HandoffOutcome;
  summary?: string;
  evidence?: string[];
}

export interface Closed {
  id: string;
  outcome: HandoffOutcome;
  closed_by: string;
  already_closed: boolean;
  /** Whether evidence or the check bore the outcome out. */
  verified: boolean;
  proofs: Proof[];
  released: string[];
  merge_back: string | null;
}

export async function closeHandoff(
  caller: HandoffCaller,
  { handoff, logged }: FoundHandoff,
  closing: HandoffClosing,
): Promise<Closed> {
  const { store } = caller;
  if (!store || !logged) {
    const message = `No store here holds ${handoff.id}, so there is nothing to close.`;
    throw badInput(
      "no_store",
      message,
      joinHint(store ? [] : sharedGoals(caller.env, caller.env.cwd)) ??
        "Nothing guards its files. Tell the other side that you are done.",
    );
  }
  if (logged.closed) return receipt(logged, true);
  refuseSecrets(closing, caller.ownKeys);
  const claimsWork = logged.accepted || closing.evidence?.length || closing.run_check;
  const outcome = closing.outcome ?? (claimsWork ? "done" : "cancelled");
  const proofs = await prove(caller, handoff, closing);
  const failed = proofs.filter(({ status }) => status === "failed");
  if (outcome === "done" && failed.length > 0) {
    const causes = failed.map(({ value, exit_code, result }) =>
      oneLine(
        `${value}: ${exit_code === undefined ? "" : `exit ${exit_code}. `}${result ?? ""}`,
        400,
      ),
    );
    const hint =
      "Finish the work, or give it up with: " +
      `handoff-steward handoff close ${handoff.id} --outcome cancelled`;
    throw refusal("not_done", `${handoff.id} is not done. ${causes.join(" ")}`, hint, {
      proofs: failed,
    });
  }
  return store.write(caller.author, (tx) => {
    const already = findHandoff(tx.sql, handoff.id)?.closed !== undefined;
    if (!already)
      tx.append({
        type: "handoff_closed",
        id: handoff.id,
        outcome,
        summary: closing.summary,
        proofs,
      });
    return receipt(findHandoff(tx.sql, handoff.id) ?? logged, already);
  });
}

async function prove(
  caller: HandoffCaller,
  handoff: Handoff,
  closing: HandoffClosing,
): Promise<Proof[]> {
  const { evidence = [], run_check } = closing;
  refuseMaskedEvidence(evidence);
  const prover = proverFor(caller, Workspace.receiving(caller, handoff.snapshot), handoff, closing);
  const proofs = [
    ...(await retry(prover, run_check && handoff.check ? [handoff.check] : [])).values(),
  ];
  for (const typed of evidence) proofs.push(await prover.given(typed));
  return proofs;
}

function receipt({ handoff, closed }: Logged, already_closed: boolean): Closed {
  const { outcome = "cancelled", author = "", proofs = [] } = closed ?? {};
  return {
    id: handoff.id,
    outcome,
    closed_by: author,
    already_closed,
    verified: bearsOut(proofs),
    proofs,
    released: handoff.snapshot.writable.map(({ path }) => path),
    merge_back: handoff.merge_back?.text ?? null,
  };
}

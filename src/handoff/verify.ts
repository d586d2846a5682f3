/** Whether a package still tells the truth, worked out from the file alone. */

import { resolve } from "node:path";
import { bearsOut, type Proof } from "../evidence/proof.ts";
import { Prover } from "../evidence/prover.ts";
import { isWithin, realPath } from "../system/paths.ts";
import { ERASED } from "../text/secrets.ts";
import { type Drift, type Inspection, inspect } from "./drift.ts";
import type { FoundHandoff } from "./find.ts";
import { type HandoffStatus, statusOf } from "./fold.ts";
import type { Handoff } from "./record.ts";
import type { HandoffCaller, Workspace } from "./workspace/workspace.ts";

export interface RerunOptions {
  /** Run the stored commands, and request the stored URLs. */
  run_check?: boolean;
  check_timeout?: number;
}

export interface VerifiedHandoff {
  ok: boolean;
  drift: Drift[];
  id: string;
  path: string;
  /** Null where no store knows the handoff. */
  status: HandoffStatus | null;
  /** The worktree that was compared with the snapshot. */
  worktree: string;
  /** The check as it went just now, or `not_run`. */
  check: Proof | null;
  unverified: string[];
  warnings: string[];
}

export async function verifyHandoff(
  caller: HandoffCaller,
  found: FoundHandoff,
  rerun: RerunOptions,
  inspection: Inspection = inspect(caller, found),
): Promise<VerifiedHandoff> {
  const { handoff, logged, path, tampered } = found;
  const { check, completed, patch } = handoff;
  const { warnings } = caller;
  if (rerun.run_check && tampered)
    warnings.push("The package was altered, so nothing in it was run.");
  const stored = [...(check ? [check] : []), ...completed.flatMap(({ proofs }) => proofs)];
  const prover = proverFor(caller, inspection.workspace, handoff, rerun);
  const fresh = await retry(prover, rerun.run_check && !tampered ? stored : []);
  const drift = [
    ...inspection.drift,
    ...[...fresh.values()].flatMap((proof) => failure(proof, stored, check)),
  ];
  if (drift.some(({ path }) => patch?.files.includes(path))) {
    warnings.push(
      "The package carries the sender's uncommitted changes: handoff accept --apply-patch",
    );
  }
  const latest = (proof: Proof): Proof => fresh.get(proof.value) ?? proof;
  return {
    ok: drift.length === 0,
    drift,
    id: handoff.id,
    path,
    status: logged ? statusOf(logged) : null,
    worktree: inspection.workspace.worktree,
    check: check
      ? (fresh.get(check.value) ?? { kind: "command", value: check.value, status: "not_run" })
      : null,
    unverified: completed
      .filter(({ proofs }) => !bearsOut(proofs.map(latest)))
      .map(({ text }) => text),
    warnings,
  };
}

export function proverFor(
  caller: HandoffCaller,
  workspace: Workspace,
  { snapshot }: Handoff,
  rerun: RerunOptions,
): Prover {
  const folder = realPath(resolve(workspace.worktree, snapshot.folder));
  return new Prover(
    caller,
    workspace.scope,
    isWithin(workspace.worktree, folder) ? folder : workspace.worktree,
    rerun.check_timeout,
  );
}

/** Runs the commands and requests the URLs again. The results are by command or URL. */
export async function retry(prover: Prover, stored: readonly Proof[]): Promise<Map<string, Proof>> {
  const fresh = new Map<string, Proof>();
  for (const { kind, value } of stored) {
    if ((kind === "command" || kind === "url") && !value.includes(ERASED)) {
      fresh.set(value, await prover.attempt(kind, value));
    }
  }
  return fresh;
}

/**
 * A failing check always counts. Evidence that failed for the sender too is no news: its claim is
 * marked already.
 */
function failure(proof: Proof, stored: readonly Proof[], check: Proof | undefined): Drift[] {
  const { value, status, exit_code, result } = proof;
  const kind = value === check?.value ? "check" : proof.kind === "url" ? "url" : "command";
  const known =
    kind !== "check" && stored.some((old) => old.value === value && old.status === "failed");
  const actual = exit_code === undefined ? (result ?? null) : `exit ${exit_code}`;
  return status === "failed" && !known ? [{ kind, path: value, expected: "success", actual }] : [];
}

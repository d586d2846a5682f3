/** Whether a package still tells the truth, worked out from the file alone. */
import { type HandoffStatus, statusOf } from "../store/views/handoffs.ts";
import { type Drift, type Inspection, inspect, proverFor, retry } from "./drift.ts";
import type { Found } from "./find.ts";
import type { Proof } from "./record.ts";
import type { Session } from "./session.ts";

export interface Trial {
  /** Run the stored commands, and request the stored URLs. */
  run_check?: boolean;
  check_timeout?: number;
}

export interface Verified {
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
  session: Session,
  found: Found,
  trial: Trial,
  { place, drift }: Inspection = inspect(session, found),
): Promise<Verified> {
  const { handoff, logged, path, tampered } = found;
  const { warnings } = session;
  if (trial.run_check && tampered) warnings.push("The package was altered, so nothing in it was run.");
  const prover = proverFor(session, place, handoff, trial.check_timeout);
  const tried = trial.run_check && !tampered ? await retry(prover, handoff) : undefined;
  const all = [...drift, ...(tried?.drift ?? [])];
  if (drift.some(({ path }) => handoff.patch?.files.includes(path))) {
    warnings.push("The package carries the sender's uncommitted changes: handoff accept --apply-patch");
  }
  const notRun: Proof | null = handoff.check
    ? { kind: "command", value: handoff.check.value, status: "not_run" }
    : null;
  return {
    ok: all.length === 0,
    drift: all,
    id: handoff.id,
    path,
    status: logged ? statusOf(logged) : null,
    worktree: place.worktree,
    check: tried?.check ?? notRun,
    unverified: handoff.completed.filter(({ verified }) => !verified).map(({ text }) => text),
    warnings,
  };
}

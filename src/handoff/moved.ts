/** A logged handoff with its paths as they are today. The log and the package keep the old ones. */

import { isAbsolute } from "node:path";
import type { Proof } from "../evidence/proof.ts";
import { StoreFolder } from "../store/folder.ts";
import { FILES } from "../store/layout.ts";
import { hasMoved, pathNow, rootOfPackage } from "../store/moves.ts";
import type { Logged } from "./fold.ts";
import type { Handoff } from "./record.ts";
import { machineId } from "./workspace/workspace.ts";

/** For showing and checking only: it no longer equals what the package holds. */
export function whereNow({ handoff, root: loggedAt }: Logged, root: string): Handoff {
  const { path, snapshot, route, completed } = handoff;
  const former = loggedAt ?? rootOfPackage(path);
  if (!former || !hasMoved(former, root, path)) return handoff;
  // In a shared store, another machine's folders are not earlier places of ours.
  if (snapshot.machine !== machineId() && new StoreFolder(root).has(FILES.replica)) return handoff;
  const now = (old: string): string => pathNow(old, former, root);
  const proofNow = (proof: Proof): Proof =>
    proof.sha256 && isAbsolute(proof.value) ? { ...proof, value: now(proof.value) } : proof;
  return {
    ...handoff,
    path: now(path),
    snapshot: { ...snapshot, worktree: now(snapshot.worktree) },
    completed: completed.map((claim) => ({ ...claim, proofs: claim.proofs.map(proofNow) })),
    ...(route && { route: { ...route, path: now(route.path) } }),
  };
}

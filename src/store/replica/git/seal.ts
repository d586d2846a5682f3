/** Closing the branch for good, so that no replica writes there once the log has moved. */

import { identityOf } from "../../identity.ts";
import { PATIENCE_MS, type SharedLog } from "../home.ts";
import { Branch, type GitSite } from "./branch.ts";
import { remoteFault } from "./faults.ts";
import { makeCommit } from "./objects.ts";
import { SEAL } from "./segments.ts";

export type Pull = (log: SharedLog) => Promise<unknown>;

const NOTICE = `# Moved

This log goes on in the team's PostgreSQL database, and the branch takes no more writes. Ask the
team for the database's address, and run \`handoff-steward join\` with the goal's id.
`;

/** Catches up even with a sealed branch, which an interrupted move leaves behind. */
export async function drainBranch(site: GitSite, pull: Pull): Promise<Branch> {
  const branch = new Branch(site, site.store.read(identityOf).goal_id, PATIENCE_MS.contact);
  branch.acceptsSeal = true;
  await pull(branch);
  return branch;
}

/** Once it resolves, the replica has every event that the branch will ever hold. */
export async function sealBranch(site: GitSite, pull: Pull): Promise<void> {
  const { cache } = site;
  let { snapshot } = await drainBranch(site, pull);
  while (!snapshot.isSealed) {
    const parent = snapshot.commit;
    const message = "Move the log to PostgreSQL";
    const seal = await makeCommit(cache, {
      parent,
      message,
      files: [[SEAL, NOTICE]],
      isWhole: false,
    });
    const outcome = await cache.push(seal, parent);
    if (outcome.ok) return;
    // Somebody wrote first, or only the acknowledgement was lost.
    ({ snapshot } = await drainBranch(site, pull));
    if (snapshot.commit === parent) throw remoteFault(cache.place, outcome);
  }
}

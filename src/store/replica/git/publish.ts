/** Putting a whole log on the branch: at first, or after the branch was lost or altered. */

import { explain } from "../../../system/errors.ts";
import { identityOf } from "../../identity.ts";
import { headOf, isRedactedSince } from "../../log.ts";
import { markAsLocal, markAsReplica, placeOf } from "../../place.ts";
import { PATIENCE_MS, type PublishSteps } from "../home.ts";
import { Branch, type GitSite, noteContact } from "./branch.ts";
import { wholeLog } from "./commits.ts";
import { remoteFault } from "./faults.ts";
import { makeCommit } from "./objects.ts";

export async function publishLog(site: GitSite, steps: PublishSteps): Promise<number> {
  const { store, cache } = site;
  const branch = new Branch(site, store.read(identityOf).goal_id, PATIENCE_MS.contact, true);
  const before = placeOf(store.folder);
  const found = await steps.compare(branch);
  await cache.route();
  // Marked before the push: after an interruption writes are refused, where they would else go
  // past the branch.
  await steps.adopt();
  // A damaged branch may still hold sound events that this replica lacks.
  if (found.end > found.head.seq) await steps.pull(branch);
  const base = store.read(headOf);
  const { snapshot, damage } = branch;
  const sound = Math.min(found.end, (damage ?? Number.POSITIVE_INFINITY) - 1);
  if (!damage && !snapshot.isSealed && snapshot.end >= base.seq) return 0;

  steps.progress(`Publishing ${base.seq} events`);
  const isRedacted = store.read((sql) => isRedactedSince(sql, sound));
  const parent = isRedacted ? undefined : snapshot.commit;
  const commit = await makeCommit(
    cache,
    wholeLog(store, { base, rows: [], rewritten: [] }, parent),
  );
  const giveUp = async (fault: unknown): Promise<never> => {
    // Nothing arrived, so the store goes on as it was.
    if (explain(fault).code === "remote_refused")
      await store.database.locked(() =>
        before ? markAsReplica(store.root, before) : markAsLocal(store.root),
      );
    throw fault;
  };
  const outcome = await cache.push(commit, snapshot.commit).catch(giveUp);
  if (outcome.ok) {
    await noteContact(site, { commit, ...base });
    return base.seq - sound;
  }
  if (`${outcome.output}`.includes("stale info") && (await hasMoved(site, snapshot.commit)))
    return publishLog(site, steps);
  return giveUp(remoteFault(cache.place, outcome));
}

async function hasMoved({ cache }: GitSite, from: string | undefined): Promise<boolean> {
  return (await cache.fetch(PATIENCE_MS.contact)) !== from;
}

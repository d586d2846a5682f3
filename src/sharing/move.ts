/** `share` on a store that is shared through git already, and is to go somewhere else. */
import { type Place, placeOf } from "../store/place.ts";
import type { GitHome } from "../store/replica/git/home.ts";
import { closeBranch } from "../store/replica/git/moving.ts";
import { shortRef } from "../store/replica/git/project.ts";
import { PATIENCE_MS, type Progress } from "../store/replica/home.ts";
import { publish } from "../store/replica/publish.ts";
import type { Store } from "../store/store.ts";
import { StewardError } from "../system/errors.ts";
import { shellLine } from "../system/program.ts";

export interface Shared {
  published: number;
  warnings: string[];
}

/** Takes along what the old branch holds, and closes it. What cannot be done is said. */
export async function shareAt(store: Store, to: Place, progress: Progress): Promise<Shared> {
  const from = placeOf(store.folder);
  if (
    from?.home !== "git" ||
    to.home !== "git" ||
    (from.remote === to.remote && from.ref === to.ref)
  )
    return { published: await publish(store, to, progress), warnings: [] };

  const replica = await store.replica();
  const left = await unlessRefused(async () => {
    await replica.catchUp(PATIENCE_MS.contact, progress);
    return true;
  });
  const [old, next] = (await Promise.all([replica.home(from), replica.home(to)])) as [
    GitHome,
    GitHome,
  ];
  const commit = left && old.contact.read().checked?.commit;
  const published = await publish(store, to, progress);
  // Two remotes may be one repository, whose branch must then stay open.
  const isOther = from.ref !== to.ref || commit !== next.contact.read().checked?.commit;
  const isClosed =
    commit && isOther && (await unlessRefused(() => closeBranch(old.cache, commit, to)));
  // No later redaction would reach its copy of the log.
  old.cache.discard();
  const warning = isClosed
    ? `The ${old.wording.name} is closed, and the other replicas are told to follow. ` +
      "Delete it once they have, since no later redaction reaches it."
    : `The ${old.wording.name} was not closed, so other replicas may go on writing there. ` +
      "Before each writes again, have it run: " +
      shellLine(["handoff-steward", "join", "--git", to.remote, "--ref", shortRef(to.ref)]);
  return { published, warnings: [warning] };
}

/** The old place being gone or shut is a common reason to move. */
async function unlessRefused(step: () => Promise<boolean>): Promise<boolean> {
  try {
    return await step();
  } catch (error) {
    if (error instanceof StewardError && error.code.startsWith("remote_")) return false;
    throw error;
  }
}

/** The note that closes a branch whose log has moved, so that nobody goes on writing there. */

import { failure, type StewardError } from "../../../system/errors.ts";
import { shellLine } from "../../../system/program.ts";
import { GOAL_ID } from "../../identity.ts";
import type { GitPlace } from "../../place.ts";
import type { Wording } from "../home.ts";
import type { Cache } from "./cache.ts";
import { makeCommit } from "./objects.ts";
import { isRefName, shortRef } from "./project.ts";
import { SEAL } from "./segments.ts";

/** Returns false if the remote said no, as when the branch is no longer at `commit`. */
export async function closeBranch(cache: Cache, commit: string, to: GitPlace): Promise<boolean> {
  // Each clone has its own names for remotes, and an address may hold a password.
  const where = to.remote === cache.place.remote ? "this" : "another";
  const files = [[SEAL, `Moved to ${to.ref} in ${where} repository.\n`]] as const;
  const closing = await makeCommit(cache, {
    parent: commit,
    message: "Moved",
    files,
    isWhole: false,
  });
  return (await cache.push(closing, commit)).ok;
}

/** The note is a stranger's, so nothing follows it by itself. */
export function movedInGit(
  note: string,
  { remote }: GitPlace,
  { name }: Wording,
): StewardError | undefined {
  const [, ref = "", where] = /^Moved to (\S+) in (this|another) /.exec(note) ?? [];
  if (!where) return undefined;
  const branch = isRefName(ref) ? shortRef(ref) : "NAME";
  const words = ["--git", where === "this" ? remote : "REMOTE", "--ref", branch];
  return failure(
    "remote_moved",
    `The ${name} is closed: its log was moved to another ` +
      `${where === "this" ? "branch" : "repository"}.`,
    `If your team did that, follow it with: handoff-steward join ${shellLine(words)}`,
  );
}

export function movedToDatabase(goalId: string, { name }: Wording): StewardError {
  const goal = GOAL_ID.test(goalId) ? goalId : "GOAL_ID";
  return failure(
    "remote_moved",
    `The log has moved from the ${name} to PostgreSQL.`,
    "Put the database's address in HANDOFF_DATABASE_URL, or in the file database-url in " +
      `~/.config/handoff-steward, and run: handoff-steward join ${goal}`,
  );
}

/** What a redaction cannot erase when the log is shared through git, and what to do about it. */
import type { Place } from "../store/place.ts";
import { shellLine } from "../system/program.ts";

export function beyondReach(place: Place | undefined): string[] {
  if (place?.home !== "git") return [];
  const remote = shellLine([place.remote]);
  const tracking = shellLine([place.ref.replace("refs/heads/", `refs/remotes/${place.remote}/`)]);
  const host =
    `The branch's history was rewritten, but the host of ${remote} may keep the old commits, ` +
    "also in forks and backups. If the text was a secret, change it, " +
    "and ask the host to remove unreachable commits.";
  // An ordinary fetch brings only branches.
  if (!place.ref.startsWith("refs/heads/")) return [host];
  return [
    host,
    "Other replicas erase it at their next contact. But an ordinary `git fetch` or `git clone` " +
      "has copied the old commits into every clone, this one too. In each, run: " +
      `git fetch ${remote} && git reflog expire --expire=now ${tracking} && ` +
      "git gc --prune=now",
  ];
}

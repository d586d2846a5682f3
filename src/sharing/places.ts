/** Where `share` and `join` are to go, from what the user typed. */

import { identityOf } from "../store/identity.ts";
import { LOG_REFS } from "../store/layout.ts";
import { type GitPlace, type Place, placeOf } from "../store/place.ts";
import {
  chooseProject,
  chooseRemote,
  fullRef,
  remotesOf,
  shortRef,
} from "../store/replica/git/project.ts";
import { pathOf } from "../store/replica/git/segments.ts";
import type { Store } from "../store/store.ts";
import { badInput, refusal } from "../system/errors.ts";

export interface Destination {
  git?: boolean;
  remote?: string;
  ref?: string;
}

/** What is left out stays as it is for a store that is shared through git already. */
export function placeFor(store: Store, goalId: string, { git, remote, ref }: Destination): Place {
  if (!git) {
    if (remote === undefined && ref === undefined) return { home: "postgres" };
    throw badInput("bad_usage", "A remote or a ref is only for sharing through git.", "Add --git.");
  }
  const present = placeOf(store.folder);
  const kept: Partial<GitPlace> = present?.home === "git" ? present : {};
  const remotes = remotesOf(chooseProject(store.env, store.root));
  const usual = remotes.find((name) => name === kept.remote);
  return {
    home: "git",
    remote: chooseRemote(remotes, remote ?? usual),
    ref: fullRef(ref ?? kept.ref ?? LOG_REFS + goalId),
  };
}

export function placeToShare(store: Store, destination: Destination): Place {
  const place = placeFor(store, store.read(identityOf).goal_id, destination);
  if (place.home === "git") refuseCodeBranch(store, place);
  if (place.home !== "git" || store.home !== "postgres") return place;
  throw refusal(
    "already_shared",
    "This store is shared through PostgreSQL, where the other replicas would go on writing.",
    "Stop them, and make this one local first: " +
      "handoff-steward export > log.jsonl && handoff-steward restore log.jsonl",
  );
}

/** The remote may not have that branch yet, and the notes would then take its place. */
function refuseCodeBranch(store: Store, { ref }: GitPlace): void {
  if (ref.startsWith(LOG_REFS)) return;
  const git = chooseProject(store.env, store.root);
  const has = (name: string): boolean => git.value("rev-parse", "-q", "--verify", name) !== null;
  if (!has(ref) || has(`${ref}:${pathOf(0)}`)) return;
  throw badInput(
    "bad_ref",
    `${shortRef(ref)} holds the project's own files, and the notes need a branch to themselves.`,
    "Name another, such as: --ref handoff-notes",
  );
}

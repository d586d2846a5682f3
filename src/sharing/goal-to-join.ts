/** Which goal `join --git` means, where the user named none. */
import type { Context } from "../operations/context.ts";
import { GOAL_ID } from "../store/identity.ts";
import { defaultRoot, namedRoot } from "../store/locate.ts";
import { eventOf } from "../store/log.ts";
import type { GitPlace } from "../store/place.ts";
import { Branch } from "../store/replica/git/branch.ts";
import { GitHome } from "../store/replica/git/home.ts";
import { chooseProject, remotesOf } from "../store/replica/git/project.ts";
import { PATIENCE_MS } from "../store/replica/home.ts";
import { Store } from "../store/store.ts";
import { badInput } from "../system/errors.ts";
import { type Destination, placeFor } from "./places.ts";

export type Joining = Destination & { goal_id?: string };

/** Stands for the goal while it is unknown. Nothing is written under this name. */
const ANY_GOAL = "any";

export async function settleJoining(
  given: Joining,
  context: Context,
): Promise<Joining & { goal_id: string }> {
  const { env, stores } = context;
  if (!given.git) {
    if (given.goal_id) return { ...given, goal_id: given.goal_id };
    throw badInput(
      "bad_input",
      "GOAL_ID is missing.",
      "Name the goal, or find it on the project's remote with: handoff-steward join --git",
    );
  }
  const root = namedRoot(env, context.root) ?? defaultRoot(env, ANY_GOAL);
  const joining = sorted(given, remotesOf(chooseProject(env, root)));
  if (joining.goal_id) return { ...joining, goal_id: joining.goal_id };
  const scout = new Store(root, env, stores.features);
  scout.mayAsk = context.mayAsk(true);
  const place = placeFor(scout, ANY_GOAL, joining) as GitPlace;
  const home = new GitHome(scout, place, Number.POSITIVE_INFINITY);
  const goals = joining.ref
    ? await goalsAtRef(home)
    : await home.goals().finally(() => home.cache.discard());
  const [goal_id] = goals;
  if (goal_id && goals.length === 1) return { ...joining, goal_id };
  const found = goal_id ? `several goals: ${goals.join(", ")}` : "no goal";
  throw badInput(
    "unknown_goal",
    `The remote ${place.remote} shares ${found}.`,
    goal_id
      ? `Name one: handoff-steward join ${goal_id} --git ${place.remote}`
      : "Name another remote after --git, or where the store is run: handoff-steward share --git",
  );
}

/** In `join --git upstream` the first word is the remote's, and not the goal's. */
function sorted(given: Joining, remotes: readonly string[]): Joining {
  const { goal_id, remote } = given;
  const isSwapped = remotes.includes(goal_id ?? "") && !remotes.includes(remote ?? "");
  return isSwapped ? { ...given, goal_id: remote, remote: goal_id } : given;
}

async function goalsAtRef(home: GitHome): Promise<string[]> {
  const branch = new Branch(home, "on that branch", PATIENCE_MS.contact);
  await branch.probe(0);
  const row = branch.snapshot.row(1);
  const first = row && eventOf(row);
  return first?.type === "store_created" && GOAL_ID.test(first.goal_id) ? [first.goal_id] : [];
}

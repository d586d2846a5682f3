/** Which goal `join --git` means, where the user named none. */

import type { Context } from "../operations/context.ts";
import { GOAL_ID } from "../store/identity.ts";
import { LOG_REFS } from "../store/layout.ts";
import { defaultRoot, namedRoot } from "../store/locate.ts";
import { eventOf } from "../store/log.ts";
import type { GitPlace, Place } from "../store/place.ts";
import { Branch } from "../store/replica/git/branch.ts";
import { GitHome } from "../store/replica/git/home.ts";
import { chooseProject, remotesOf } from "../store/replica/git/project.ts";
import { PATIENCE_MS } from "../store/replica/home.ts";
import { Store } from "../store/store.ts";
import { badInput, explain } from "../system/errors.ts";
import { type Destination, placeFor } from "./places.ts";

export type Joining = Destination & { goal_id?: string };

/** Stands for the goal while it is unknown. Nothing is written under this name. */
const ANY_GOAL = "any";

const MOST_REMOTES = 8;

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
  const unknown = badInput(
    "unknown_goal",
    `The remote ${place.remote} shares ${found}.`,
    goal_id
      ? `Name one: handoff-steward join ${goal_id} --git ${place.remote}`
      : "Name another remote after --git, or where the store is run: handoff-steward share --git",
  );
  throw goal_id ? unknown : await lookElsewhere(unknown, scout, place);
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

/** In a fork the goal is often on another remote. Gives the error that says so, if it is. */
export async function lookElsewhere(
  error: unknown,
  { root, env, features }: Store,
  tried: Place,
  goalId?: string,
): Promise<unknown> {
  if (tried.home !== "git" || explain(error).code !== "unknown_goal") return error;
  const others = remotesOf(chooseProject(env, root)).filter((name) => name !== tried.remote);
  // A store of its own never asks for a password, which these remotes were not named for.
  const scout = new Store(root, env, features);
  const joinsAt = async (remote: string): Promise<string[]> => {
    const ref = `${LOG_REFS}${ANY_GOAL}`;
    const home = new GitHome(scout, { ...tried, remote, ref }, Date.now() + PATIENCE_MS.contact);
    const goals = await home.goals().finally(() => home.cache.discard());
    return goals
      .filter((goal) => goal === (goalId ?? goal))
      .map((goal) => `handoff-steward join ${goal} --git ${remote}`);
  };
  const answers = await Promise.allSettled(others.slice(0, MOST_REMOTES).map(joinsAt));
  const joins = answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
  if (joins.length === 0) return error;
  const hint = `Another remote does: ${joins.slice(0, 3).join(", or ")}`;
  return badInput(
    "unknown_goal",
    `The remote ${tried.remote} does not share ${goalId ?? "a goal"}.`,
    hint,
  );
}

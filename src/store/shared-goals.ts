/** The goals that a clone's git remotes share, and the commands that join them. */
import { join } from "node:path";
import { runtime } from "#runtime";
import { type Environment, stateFolder } from "../system/environment.ts";
import { readIfFile } from "../system/files.ts";
import { shellLine } from "../system/program.ts";
import { refsUnder, unlessUnreadable } from "../system/refs.ts";
import { type ConfiguredRemote, isShallow, remotesOf, trackedUnder } from "../system/remotes.ts";
import { findWorktree, gitFoldersOf } from "../system/worktree.ts";
import { GOAL_ID } from "./identity.ts";
import { LOG_BRANCHES, LOG_REFS } from "./layout.ts";

export interface SharedGoal {
  goal_id: string;
  remote: string;
}

/** What the remotes that `git fetch` says nothing of have answered: their goals, by their name. */
export type RemoteAnswers = ReadonlyMap<string, readonly string[]>;

const MOST_NAMED = 5;

/** Where a remote's last answer is kept, a goal to a line. Its age is the file's. */
export function answerPath(env: Environment, top: string, remote: string): string {
  const clone = runtime.sha256(`${gitFoldersOf(top).shared}\0${remote}`).slice(0, 32);
  return join(stateFolder(env), "remotes", clone);
}

/** Those whose branches a fetch would not bring, as in a single-branch clone. */
export function unseenRemotes(top: string): ConfiguredRemote[] {
  return remotesOf(top).filter((remote) => !trackedUnder(remote, LOG_REFS));
}

/** It reads files only. A goal that several remotes have is named with the first. */
export function sharedGoals(env: Environment, folder: string, asked?: RemoteAnswers): SharedGoal[] {
  const top = findWorktree(folder)?.top;
  if (!top) return [];
  const goals = new Map<string, SharedGoal>();
  for (const configured of remotesOf(top)) {
    const remote = configured.name;
    const tracked = trackedUnder(configured, LOG_REFS);
    const names = refsUnder(top, tracked ?? `refs/remotes/${remote}/${LOG_BRANCHES}`);
    const remembered = (): string[] =>
      unlessUnreadable(() => readIfFile(answerPath(env, top, remote)))?.split("\n") ?? [];
    const answered = tracked ? [] : (asked?.get(remote) ?? remembered());
    // A branch's name is a stranger's text.
    for (const goal_id of [...names, ...answered].filter((name) => GOAL_ID.test(name)).sort())
      if (!goals.has(goal_id)) goals.set(goal_id, { goal_id, remote });
  }
  return [...goals.values()];
}

export function joinCommand({ goal_id, remote }: SharedGoal): string {
  return `handoff-steward join ${shellLine([goal_id, "--git", remote])}`;
}

export function joinHint(goals: readonly SharedGoal[]): string | undefined {
  if (goals.length === 0) return undefined;
  const commands = goals.slice(0, MOST_NAMED).map(joinCommand).join(" ; ");
  if (goals.length === 1)
    return `This project shares its notes through git. Join with: ${commands}`;
  const rest = goals.length > MOST_NAMED ? `${MOST_NAMED} of them` : "them";
  return `This project shares ${goals.length} goals through git. Join ${rest} with: ${commands}`;
}

/** For a clone that may lack a branch that its remote has. */
export function unseenHint(folder: string): string | undefined {
  const top = findWorktree(folder)?.top;
  const [remote] = top ? (isShallow(top) ? remotesOf(top) : unseenRemotes(top)) : [];
  return (
    remote &&
    "This clone has only some of its remote's branches. If the team shares its notes there, " +
      `use instead: handoff-steward join --git ${shellLine([remote.name])}`
  );
}

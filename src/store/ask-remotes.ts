/**
 * Asking a remote which goals it shares, for a clone that never fetches their branches. It is the
 * request that begins every `git fetch`, so nothing of the project is sent.
 */

import { mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { type Environment, variable } from "../system/environment.ts";
import { readIfFile, replaceFile } from "../system/files.ts";
import { NO_PROMPTS, withoutRedirections } from "../system/git.ts";
import { unlessUnreadable } from "../system/refs.ts";
import { runProgram } from "../system/run.ts";
import { findWorktree } from "../system/worktree.ts";
import { GOAL_ID } from "./identity.ts";
import { LOG_REFS } from "./layout.ts";
import { answerPath, type RemoteAnswers, unseenRemotes } from "./shared-goals.ts";

export const ASKING_SECONDS = { command: 3, hook: 1.5 } as const;

/** Silence is remembered too, or every start would wait for it. */
const REMEMBERED_MS = 15 * 60_000;
/** Kept in place of an answer that a hook did not get. It is no goal's id. */
const CUT_SHORT = "?";
const MOST_REMOTES = 4;
const MOST_CHARACTERS = 64_000;

export async function askRemotes(
  env: Environment,
  folder: string,
  seconds: number,
): Promise<RemoteAnswers> {
  const top = findWorktree(folder)?.top;
  const answers = new Map<string, string[]>();
  if (!top || /^(0|false|no|off)$/i.test(variable(env, "HANDOFF_ASK_REMOTE") ?? "")) return answers;
  const ask = async (remote: string): Promise<void> => {
    const path = answerPath(env, top, remote);
    const kept = unlessUnreadable(() => statSync(path));
    const isRecent = kept && Math.abs(env.now().getTime() - kept.mtimeMs) < REMEMBERED_MS;
    const earlier = unlessUnreadable(() => readIfFile(path));
    // A hook gives up sooner, which must not keep a command from asking.
    if (isRecent && !(earlier === CUT_SHORT && seconds > ASKING_SECONDS.hook)) return;
    const goals = await listGoals(env, top, remote, seconds);
    if (goals) answers.set(remote, goals);
    const known = earlier === CUT_SHORT ? "" : earlier;
    const silence = seconds > ASKING_SECONDS.hook ? "" : CUT_SHORT;
    unlessUnreadable(() => {
      mkdirSync(dirname(path), { recursive: true });
      replaceFile(path, goals?.join("\n") ?? (known || silence));
    });
  };
  const remotes = unseenRemotes(top).slice(0, MOST_REMOTES);
  await Promise.all(remotes.map(({ name }) => ask(name)));
  return answers;
}

async function listGoals(
  env: Environment,
  top: string,
  remote: string,
  seconds: number,
): Promise<string[] | undefined> {
  let listed = "";
  const { code } = await runProgram(["git", "ls-remote", "--heads", remote, `${LOG_REFS}*`], {
    cwd: top,
    variables: { ...withoutRedirections(env), ...NO_PROMPTS },
    seconds,
    onOutput(text, stream) {
      if (stream === "stdout" && listed.length < MOST_CHARACTERS) listed += text;
    },
  });
  if (code !== 0) return undefined;
  const refs = [...listed.matchAll(/\t(.*)\n/g)].map(([, ref = ""]) => ref);
  return refs
    .flatMap((ref) => (ref.startsWith(LOG_REFS) ? ref.slice(LOG_REFS.length) : []))
    .filter((goal) => GOAL_ID.test(goal));
}

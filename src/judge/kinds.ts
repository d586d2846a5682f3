/**
 * Every judge that a store can name. A new one is a folder with a `kind.ts`, and a place in this
 * list.
 */

import type { Environment } from "../system/environment.ts";
import { failure } from "../system/errors.ts";
import { oneLine } from "../text/text.ts";
import { agent } from "./agent/kind.ts";
import { chat } from "./chat/kind.ts";
import { jev } from "./jev/kind.ts";
import type { JudgeKind } from "./kind.ts";
import { local } from "./local/kind.ts";

const ALL = [local, jev, agent, chat] as const;

export type JudgeName = (typeof ALL)[number]["name"];

export const JUDGES: readonly JudgeKind<JudgeName>[] = ALL;
export const JUDGE_NAMES: JudgeName[] = JUDGES.map(({ name }) => name);

/** The rules: a store's judge until it chooses another, and the fallback when that one fails. */
export const BUILT_IN: JudgeKind<JudgeName> = local;

/** The judge that `login` and `doctor --require-jev` are about. */
export const HOSTED: JudgeKind<JudgeName> = jev;

export function findJudge(name: string): JudgeKind<JudgeName> | undefined {
  return JUDGES.find((kind) => kind.name === name);
}

/** A later release may have set a judge that this one lacks. No other is asked in its place. */
export function requireJudge(name: string): JudgeKind<JudgeName> {
  const kind = findJudge(name);
  if (kind) return kind;
  throw failure(
    "unknown_judge",
    `This store's judge is "${oneLine(name, 60)}", which this release does not know. ` +
      "No judge was asked.",
    `Upgrade handoff-steward, or choose one of ${JUDGE_NAMES.join(", ")} with: ` +
      "handoff-steward config set judge NAME",
  );
}

export function defaultJudge(env: Environment): JudgeKind<JudgeName> {
  return JUDGES.find((kind) => kind.isDefault?.(env)) ?? BUILT_IN;
}

/** The user's own credentials, which must never be stored or shown. */
export function ownKeysOf(env: Environment): string[] {
  return JUDGES.flatMap((kind) => kind.keys?.(env) ?? []);
}

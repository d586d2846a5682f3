/** Which of the user's coding agents the `agent` judge may start. */

import { type Environment, variable } from "../../system/environment.ts";
import { findOnPath } from "../../system/program.ts";

/** In the order in which they are tried. */
export const AGENTS = ["claude", "codex", "gemini"] as const;
export type AgentName = (typeof AGENTS)[number];

export interface Program {
  name: AgentName;
  path: string;
}

/** The one that HANDOFF_JUDGE_AGENT picks, or else all that are on PATH. */
export function findPrograms(env: Environment): Program[] {
  const picked = variable(env, "HANDOFF_JUDGE_AGENT")?.toLowerCase();
  return AGENTS.filter((name) => !picked || name === picked).flatMap((name) => {
    const path = findOnPath(env, name, { toRun: true });
    return path ? [{ name, path }] : [];
  });
}

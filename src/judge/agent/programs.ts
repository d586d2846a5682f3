/** Which of the user's coding agents the `agent` judge may start. */
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { type Environment, variable } from "../../system/environment.ts";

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
  // A relative folder on PATH would let a cloned repository supply the program.
  const folders = (variable(env, "PATH") ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder));
  return AGENTS.filter((name) => !picked || name === picked).flatMap((name) => {
    const path = folders.map((folder) => join(folder, name)).find(isExecutable);
    return path ? [{ name, path }] : [];
  });
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

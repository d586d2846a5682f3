import { homedir } from "node:os";
import { join } from "node:path";

/** All that we know of the process around us. It is passed in, so a test can supply its own. */
export interface Environment {
  readonly cwd: string;
  readonly variables: Readonly<Record<string, string | undefined>>;
  readonly now: () => Date;
  /** Input files' texts by path, read once and kept in case the write must be made again. */
  readonly inputs?: Map<string, string>;
}

export function processEnvironment(): Environment {
  return { cwd: process.cwd(), variables: process.env, now: () => new Date() };
}

/** A blank variable counts as unset, as does a `$NAME` that a host passed on unexpanded. */
export function variable(env: Environment, name: string): string | undefined {
  const value = env.variables[name]?.trim();
  return value && !/^\$\{?(env:)?[A-Z_]+\}?$/.test(value) ? value : undefined;
}

export function homeFolder(env: Environment): string {
  return variable(env, "HOME") ?? homedir();
}

/** Holds the user's key and database address. */
export function configFolder(env: Environment): string {
  return join(
    variable(env, "XDG_CONFIG_HOME") ?? join(homeFolder(env), ".config"),
    "handoff-steward",
  );
}

/** Holds the spare copies of the user's stores. */
export function stateFolder(env: Environment): string {
  return join(
    variable(env, "XDG_STATE_HOME") ?? join(homeFolder(env), ".local", "state"),
    "handoff-steward",
  );
}

/** Who calls a tool, and from which project. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { Context } from "../operations/context.ts";
import { isStore, STORES_FOLDER } from "../store/layout.ts";
import { namedRoot } from "../store/locate.ts";
import { authorRef, hostAuthor } from "../system/author.ts";
import { type Environment, homeFolder, variable } from "../system/environment.ts";
import { badInput } from "../system/errors.ts";
import { isWithin, realPath } from "../system/paths.ts";
import { findWorktree, isWorktreeTop } from "../system/worktree.ts";

/**
 * A client that calls itself `codex-mcp-client` is `codex`, as in its shell, so that one address
 * reaches both.
 */
const KNOWN_HOST =
  /^(claude|codex|gemini|cursor|pi|opencode|kimi|antigravity|grok|copilot)(?![a-z])/i;

/**
 * The `author_ref` of a call that names none. It is never the OS user, whom all agents on a machine
 * share.
 */
export function clientAuthor(env: Environment, client: string, connection: string): string {
  const host =
    KNOWN_HOST.exec(client)?.[1]?.toLowerCase() ?? authorRef(client.slice(0, 60) || "mcp");
  const session = hostAuthor(env);
  return session?.startsWith(`${host}:`) ? session : authorRef(host, `mcp-${connection}`);
}

export function isProject(folder: string): boolean {
  return !isStore(folder) && (isWorktreeTop(folder) || existsSync(join(folder, STORES_FOLDER)));
}

/** A store in the home folder, or above it, would brief every project below. */
export function refuseHomeAsProject({ env, root }: Context): void {
  const folder = namedRoot(env, root) ?? realPath(findWorktree(env.cwd)?.main ?? env.cwd);
  if (!isWithin(folder, realPath(homeFolder(env)))) return;
  throw badInput(
    "bad_path",
    `A store in ${folder} would be taken for that of every project below it.`,
    "Call again with `root`: the absolute path of the project's folder.",
  );
}

/**
 * Some hosts start the server outside the project. A `root` that is a project then stands for the
 * working folder.
 */
export function contextOfCall(
  { caller }: Context,
  given: { root?: string; author_ref?: string },
  fallbackAuthor: string,
  resultBytes?: number,
): Context {
  const named = given.root ?? caller.root;
  const root = named && namedRoot(caller.env, named);
  const env = root && isProject(root) ? { ...caller.env, cwd: root } : caller.env;
  const as = given.author_ref ?? caller.as ?? variable(env, "HANDOFF_AUTHOR") ?? fallbackAuthor;
  const { stores, putForm, signal } = caller;
  return new Context({ env, door: "mcp", stores, root, as, resultBytes, putForm, signal });
}

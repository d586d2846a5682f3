/** Which files a tool call writes, and which stores they belong to. */

import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { FILES, isStore, STORES_FOLDER } from "../store/layout.ts";
import { type Environment, variable } from "../system/environment.ts";
import { readIfFile } from "../system/files.ts";
import { expandHome, from, realPath, typedPath } from "../system/paths.ts";
import { ancestors, projectFolders } from "../system/worktree.ts";
import type { HookCall } from "./payload.ts";
import { MAY_WRITE } from "./tool-use.ts";

/** The real paths that the call may write. */
export async function targetsOf({ env, files, shell }: HookCall): Promise<string[]> {
  // Pi drops the @ with which users mention a file.
  const paths = files
    .flatMap((file) => [file, file.replace(/^@/, "")])
    .map((file) => from(env.cwd, expandHome(env, file)));
  if (shell && MAY_WRITE.test(String(shell.command))) {
    const { shellTargets } = await import("./shell.ts");
    paths.push(...shellTargets(env, shell.command, from(env.cwd, shell.folder)));
  }
  // Some hosts take `link/..` as the kernel does, and some tidy it away first.
  const spellings = new Set(paths.flatMap((path) => [path, resolve(path)]));
  return [...new Set(Array.from(spellings, (path) => realPath(path)))];
}

/**
 * The store that this file is part of. A store made in a folder that had other files claims only
 * its own.
 */
export function storeHolding(path: string): string | undefined {
  return ancestors(dirname(path)).find((folder) => {
    if (!isStore(folder)) return false;
    const isDedicated =
      basename(dirname(folder)) === STORES_FOLDER ||
      readIfFile(join(folder, ".gitignore")) === "*\n";
    const [name = ""] = relative(folder, path).toLowerCase().split("/");
    return (
      isDedicated ||
      name.startsWith(FILES.database) ||
      [...Object.values(FILES), "handoffs"].includes(name)
    );
  });
}

/**
 * The stores whose handoffs may cover this file: those of its project, and the one that
 * HANDOFF_STORE names.
 */
export function storesAround(env: Environment, path: string): string[] {
  const named = variable(env, "HANDOFF_STORE");
  const projects = projectFolders(dirname(path));
  const roots = Array.from(projects, (project) => join(project, STORES_FOLDER))
    .filter((folder) => existsSync(`${folder}/.`))
    .flatMap((folder) => readdirSync(folder).map((goal) => join(folder, goal)));
  return (named ? [typedPath(env, named), ...roots] : roots).filter(isStore);
}

/**
 * A first look at a tool call, which clears the common case: an edit that is nowhere near a store
 * or an open handoff. It may only err toward the full check. It runs before every edit, and each
 * further import would slow them all.
 */
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { FILES, HOLDS_FILE, STORES_FOLDER } from "../store/layout.ts";
import { MAY_WRITE, type ToolUse } from "./tool-use.ts";

export function isPlainlyUnrelated(
  { cwd, files, shell }: ToolUse,
  namedStore: string | undefined,
): boolean {
  if (shell) return !MAY_WRITE.test(String(shell.command));
  if (namedStore && (!namedStore.startsWith("/") || existsSync(`${namedStore}/${HOLDS_FILE}`)))
    return false;
  return files.every(
    (file) =>
      !"~@".includes(file.charAt(0)) && isApart(file.startsWith("/") ? file : `${cwd}/${file}`),
  );
}

/** Most projects have no store. A linked worktree's may be anywhere, so it is never cleared. */
export function hasNoStoreNear(cwd: string): boolean {
  const signs = [STORES_FOLDER, FILES.database, FILES.turnstile];
  return upward(realpathSync(cwd)).every(
    (folder) =>
      !signs.some((name) => existsSync(`${folder}/${name}`)) &&
      !pointerIn(folder, ".git") &&
      !pointerIn(`${folder}/.jj`, "repo"),
  );
}

function isApart(path: string): boolean {
  if (!path.startsWith("/") || path.includes("/..")) return false;
  try {
    const present = upward(path).find((candidate) =>
      lstatSync(candidate, { throwIfNoEntry: false }),
    );
    return upward(realpathSync(present ?? "/")).every(isClear);
  } catch {
    // A dangling link, or a path through a file.
    return false;
  }
}

/** The path and the folders above it. The top one is "". */
function upward(path: string): string[] {
  return path ? [path].concat(upward(path.slice(0, path.lastIndexOf("/")))) : [""];
}

function isClear(folder: string): boolean {
  if (existsSync(`${folder}/${FILES.turnstile}`) || existsSync(`${folder}/${FILES.database}`))
    return false;
  if (hasHolds(folder)) return false;
  const git = pointerIn(folder, ".git");
  // The main worktree of a separate git folder may be anywhere.
  if (git && upward(git).some((above) => existsSync(`${above}/handoff-steward-main`))) return false;
  // The stores of a linked worktree or workspace are in the main one, which is above the target.
  return [git, pointerIn(`${folder}/.jj`, "repo")].every(
    (target) => !target || !upward(target).some(hasHolds),
  );
}

function pointerIn(folder: string, name: string): string | undefined {
  const file = `${folder}/${name}`;
  if (!existsSync(file) || existsSync(`${file}/`)) return undefined;
  const pointer = readFileSync(file, "utf8").replace("gitdir: ", "").trim();
  return pointer.startsWith("/") ? pointer : `${folder}/${pointer}`;
}

function hasHolds(folder: string): boolean {
  const stores = `${folder}/${STORES_FOLDER}/`;
  return (
    existsSync(stores) &&
    readdirSync(stores).some((goal) => existsSync(`${stores}${goal}/${HOLDS_FILE}`))
  );
}

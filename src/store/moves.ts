/** Where a path that the log names is now, after the store has moved with its project. */
import { existsSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isWithin } from "../system/paths.ts";
import { isStore, STORES_FOLDER } from "./layout.ts";

/** The folder at whose top the store lies, unless the store was put somewhere else. */
export function projectOf(root: string): string | undefined {
  return basename(dirname(root)) === STORES_FOLDER ? dirname(dirname(root)) : undefined;
}

/** The store's folder at the time, told by a package that was saved in its usual place. */
export function rootOfPackage(path: string): string | undefined {
  return basename(dirname(path)) === "handoffs" && projectOf(dirname(dirname(path)))
    ? dirname(dirname(path))
    : undefined;
}

/** While a store still stands at the former place, this one is a copy or a replica of it. */
export function hasMoved(former: string, root: string, witness = former): boolean {
  return former !== root && !(isStore(former) && existsSync(witness));
}

/**
 * The folder that was renamed, before and after. It may be above the project, and hold linked
 * worktrees too.
 */
function renamed(from: string, to: string): [string, string] {
  const isSameName = from !== to && basename(from) === basename(to);
  return isSameName ? renamed(dirname(from), dirname(to)) : [from, to];
}

/** The path as it would be had it made the same move as the store, from one root to the other. */
export function movedAlong(path: string, fromRoot: string, toRoot: string): string {
  const [from, to] = renamed(fromRoot, toRoot);
  return isWithin(from, path) ? join(to, relative(from, path)) : path;
}

/** The project went with its store. Anything else did only if it is gone, and has arrived. */
export function pathNow(path: string, former: string, root: string): string {
  const moved = movedAlong(path, former, root);
  const isInside = isWithin(projectOf(former) ?? former, path);
  return isInside || (!existsSync(path) && existsSync(moved)) ? moved : path;
}

/** The places that a store has left, of those that an open handoff remembers. */
export function formerRoots(hold: { roots?: string[]; package?: string }, root: string): string[] {
  const remembered = [hold.roots ?? [], rootOfPackage(hold.package ?? "") ?? []].flat();
  return [...new Set(remembered)].filter((former) => hasMoved(former, root, hold.package));
}

/** Paths as people type them, and where they lead. */
import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { type Environment, homeFolder } from "./environment.ts";

/** The kernel's own limit on a chain of links. */
const MAX_LINKS = 40;

/** Where a link points, or nothing if the path is no link. */
export function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()
      ? readlinkSync(path)
      : undefined;
  } catch {
    return undefined;
  }
}

/** A tilde that no shell has expanded, as in `--target=~/x` or a tool's argument. */
export function expandHome(env: Environment, path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homeFolder(env));
}

export function typedPath(env: Environment, path: string): string {
  return resolve(env.cwd, expandHome(env, path));
}

/** Joins without tidying: after a link, `..` leads to the parent of its target. */
export function from(folder: string, path: string): string {
  return isAbsolute(path) ? path : `${folder}/${path}`;
}

/**
 * The file that a write to this absolute path would reach, even if it does not exist yet or a link
 * dangles.
 */
export function destination(path: string, links = 0): string {
  const parent = dirname(path);
  if (parent === path) return path;
  if (!path.includes("/..") && existsSync(path)) return realpathSync(path);
  const here = join(destination(parent, links), basename(path));
  const target = links < MAX_LINKS ? linkTarget(here) : undefined;
  return target ? destination(from(dirname(here), target), links + 1) : here;
}

/**
 * The path with links resolved, as far as it exists, so that a thing has one name however it is
 * reached.
 */
export function realPath(path: string): string {
  if (!existsSync(path)) return join(realPath(dirname(path)), basename(path));
  if (statSync(path).isDirectory()) return realpathSync(path);
  // Bun opens what it resolves, and a file may be the store's log, so only folders are left to it.
  const folder = destination(dirname(path));
  const target = linkTarget(path);
  return target ? realPath(from(folder, target)) : join(folder, basename(path));
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

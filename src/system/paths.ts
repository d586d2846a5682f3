/** Paths as people type them, and where they lead. */
import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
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
 * dangles. So a file has one name however it is reached.
 */
export function realPath(path: string, links = 0): string {
  const parent = dirname(path);
  if (parent === path) return path;
  // Bun opens what it resolves, and only SQLite may open steward.db, so Bun gets only folders.
  if (!path.includes("/..") && existsSync(path) && statSync(path).isDirectory())
    return realpathSync(path);
  const here = join(realPath(parent, links), basename(path));
  const target = links < MAX_LINKS ? linkTarget(here) : undefined;
  return target ? realPath(from(dirname(here), target), links + 1) : spelledAsOnDisk(here);
}

/** On macOS, a name in any case or Unicode form reaches the same file. */
function spelledAsOnDisk(path: string): string {
  if (process.platform !== "darwin" || !existsSync(path)) return path;
  const folded = (name: string): string => name.normalize().toLowerCase();
  const [folder, typed] = [dirname(path), basename(path)];
  try {
    const alike = readdirSync(folder).filter((name) => folded(name) === folded(typed));
    return alike.includes(typed) ? path : join(folder, alike[0] ?? typed);
  } catch {
    return path;
  }
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** A folder's worktree, read from git's and jj's own files, because starting either is slow. */
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { systemCode } from "./errors.ts";
import { readIfFile, replaceFile } from "./files.ts";
import { realPath } from "./paths.ts";

export interface Worktree {
  /** The top of the git worktree or jj workspace that holds the folder. */
  top: string;
  /** The top of the main one, or a bare repository itself. */
  main: string;
  /** The git folder that all its worktrees share, if `.git` only points to it. */
  shared?: string;
}

/** In a git folder made by `--separate-git-dir`, where git keeps no way back to the worktree. */
const MAIN_NOTE = "handoff-steward-main";

/** The folder and those above it, nearest first. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

export function isWorktreeTop(folder: string): boolean {
  return existsSync(join(folder, ".git")) || existsSync(join(folder, ".jj", "repo"));
}

export function findWorktree(folder: string): Worktree | undefined {
  const top = ancestors(folder).find(isWorktreeTop);
  if (!top) return undefined;
  const first = pointedTo(join(top, ".jj", "repo"));
  return first ? { ...gitWorktree(dirname(dirname(first))), top } : gitWorktree(top);
}

/** The folder's worktree and those around it, such as a submodule's superproject. */
export function enclosingWorktrees(folder: string): Worktree[] {
  return ancestors(folder).flatMap((top) => (isWorktreeTop(top) && findWorktree(top)) || []);
}

/**
 * The folders that a folder belongs to, nearest first: those above it, and after the top of each
 * worktree its main one. What lies above a main worktree comes last, unless it is a superproject.
 */
export function projectFolders(folder: string): string[] {
  const found = new Set<string>();
  const climbed = new Set<string>();
  const starts = [folder];
  const climb = (start: string, end?: string): void => {
    for (const current of ancestors(start)) {
      if (climbed.has(current)) continue;
      climbed.add(current);
      found.add(current);
      const { main, shared } = (isWorktreeTop(current) && findWorktree(current)) || {};
      if (main) found.add(main);
      // A store that was started where the main worktree was unknown lies with the git folder.
      if (shared) found.add(besideGit(shared));
      if (main && main !== current) {
        starts.push(main);
        const superproject = shared?.includes("/modules/") && findWorktree(dirname(main));
        if (superproject) climb(main, superproject.top);
      }
      if (current === end) return;
    }
  };
  for (const start of starts) climb(start);
  return [...found];
}

/** Lets linked worktrees find this main one, in the one layout where git cannot tell them. */
export function noteMainWorktree(top: string): void {
  const shared = gitFolderOf(top);
  if (!shared || !existsSync(join(shared, "objects")) || mainOf(shared) === top) return;
  try {
    replaceFile(join(shared, MAIN_NOTE), relative(shared, top));
  } catch (error) {
    // A sandbox may forbid the git folder. A later write from outside it leaves the note.
    if (!systemCode(error)?.startsWith("E")) throw error;
  }
}

/** The folder that this worktree says it belongs to, if that has been moved or deleted. */
export function lostRepository(folder: string): string | undefined {
  const top = ancestors(folder).find(isWorktreeTop);
  const named = top && (pointedTo(join(top, ".jj", "repo")) ?? gitFolderOf(top));
  return named && !existsSync(named) ? named : undefined;
}

/** Where git keeps a worktree's own HEAD, and the refs that all worktrees share. */
export function gitFoldersOf(top: string): { own: string; shared: string } {
  const own = gitFolderOf(top) ?? join(top, ".git");
  return { own, shared: pointedTo(join(own, "commondir")) ?? own };
}

/** The tops of all the repository's worktrees that are still there, the main one first. */
export function worktreeTops(top: string): string[] {
  if (!isWorktreeTop(top)) return [top];
  const linked = join(gitFoldersOf(top).shared, "worktrees");
  const others = (existsSync(linked) ? readdirSync(linked) : []).flatMap((name) => {
    const marker = pointedTo(join(linked, name, "gitdir"));
    return marker ? dirname(marker) : [];
  });
  return [...new Set([findWorktree(top)?.main ?? top, top, ...others])].filter(isWorktreeTop);
}

function gitWorktree(top: string): Worktree {
  const own = gitFolderOf(top);
  if (!own) return { top, main: top };
  const shared = pointedTo(join(own, "commondir"));
  // Without a common folder it is a submodule, or has a separate git folder.
  return shared ? { top, main: mainOf(shared), shared } : { top, main: top, shared: own };
}

/** Where a file that holds one path leads. A relative path starts from the file's real folder. */
function pointedTo(file: string, prefix = ""): string | undefined {
  const text = readIfFile(file)?.trim();
  return text?.startsWith(prefix) && text.length > prefix.length
    ? realPath(resolve(realPath(dirname(file)), text.slice(prefix.length)))
    : undefined;
}

function gitFolderOf(top: string): string | undefined {
  return pointedTo(join(top, ".git"), "gitdir: ");
}

/** A worktree counts as the main one only if it points back. */
function mainOf(shared: string): string {
  const claimed = [pointedTo(join(shared, MAIN_NOTE))];
  if (basename(shared) !== ".git") claimed.push(configuredWorktree(shared));
  return claimed.find((top) => top && gitFolderOf(top) === shared) ?? besideGit(shared);
}

/** A submodule's `core.worktree`, which a sparse checkout moves to the second file. */
function configuredWorktree(shared: string): string | undefined {
  const config = ["config.worktree", "config"].map((name) => readIfFile(join(shared, name)));
  const value = /^[ \t]*worktree = (.+)$/m.exec(config.join("\n"))?.[1];
  return value && resolve(shared, value.replace(/\\(.)|"/g, "$1"));
}

function besideGit(shared: string): string {
  const parent = dirname(shared);
  return basename(shared) === ".git" || gitFolderOf(parent) === shared ? parent : shared;
}

/** The project whose files a store's entries speak of, as one caller sees it. */
import { hostname } from "node:os";
import { dirname } from "node:path";
import { runtime } from "#runtime";
import { projectOf } from "../../store/moves.ts";
import { isWithin, realPath } from "../../system/paths.ts";
import { findWorktree } from "../../system/worktree.ts";

export interface ProjectPlace {
  /** The caller's folder, the top of its worktree, and the top of the main one. */
  folder: string;
  top: string;
  main: string;
  /** The store lies in it. Otherwise it is only where the caller happens to stand. */
  holdsStore: boolean;
}

export function projectFor(root: string, cwd: string): ProjectPlace {
  const folder = realPath(cwd);
  const home = projectOf(root) ?? findWorktree(dirname(root))?.top;
  const { top = folder, main = top } = findWorktree(folder) ?? {};
  if (!home) return { folder, top, main, holdsStore: false };
  if (main === home) return { folder, top, main, holdsStore: true };
  return {
    folder: isWithin(home, folder) ? folder : home,
    top: home,
    main: home,
    holdsStore: true,
  };
}

/** Tells this copy of the project from those elsewhere, without putting its path into the log. */
export function cloneMark({ main }: ProjectPlace): string {
  return runtime.sha256(`${hostname()}\n${main}`).slice(0, 8);
}

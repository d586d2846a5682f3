/** The files of a project that one session changed. In doubt, a file is not that session's. */
import { existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Environment } from "../system/environment.ts";
import { Git } from "../system/git.ts";
import { isWithin, realPath } from "../system/paths.ts";
import { ancestors, findWorktree, projectFolders } from "../system/worktree.ts";
import { covers, type TrailSpan } from "./trail.ts";

/** The kernel stamps files by a clock that lags by up to one tick. */
const TICK_MS = 4;

/** When the file last changed. For one that is gone, when its folder did. */
function changedAt(path: string): number {
  for (const place of ancestors(path)) {
    try {
      return Math.floor(lstatSync(place).ctimeMs);
    } catch {
      // It is gone, or what was a folder is now a file.
    }
  }
  return 0;
}

function isDuring(span: TrailSpan, time: number): boolean {
  return covers({ ...span, from: span.from - TICK_MS }, time);
}

/** What is uncommitted, or was committed since then. Nothing where git cannot tell. */
function differing(git: Git, since: number): string[] | undefined {
  if (!git.value("rev-parse", "--git-dir")) return undefined;
  const after = `--since=@${Math.floor(since / 1000)}`;
  const committed = git.head() ? git.items("log", after, "--format=", "--name-only", "-z") : [];
  return [...git.dirty(), ...committed].map((path) => join(git.folder, path));
}

function namedIn(spans: readonly TrailSpan[]): string[] {
  return [...new Set(spans.flatMap(({ files }) => files ?? []))].map((path) => realPath(path));
}

function commandsIn(spans: readonly TrailSpan[], top: string): TrailSpan[] {
  const folders = [...new Set(spans.flatMap(({ ranIn }) => ranIn ?? []))];
  const inside = folders.filter((folder) => findWorktree(realPath(folder))?.top === top);
  return spans.filter(({ ranIn }) => ranIn && inside.includes(ranIn));
}

export function changedFiles(
  env: Environment,
  project: string,
  own: readonly TrailSpan[],
  others: readonly TrailSpan[],
): string[] {
  const start = own[0]?.at ?? 0;
  const belongs = (folder: string): boolean =>
    projectFolders(folder).some((above) => isWithin(project, above));
  // A tool that failed leaves its file as old as it was.
  const began = own[0]?.files ? 0 : start - TICK_MS;
  const named = new Set(namedIn(own).filter((path) => changedAt(path) >= began));
  const folders = [...[...named].map(dirname), ...own.flatMap(({ ranIn }) => ranIn ?? [])];
  const tops = new Set([...new Set(folders)].map((folder) => findWorktree(realPath(folder))?.top));
  const theirs = new Set(namedIn(others));

  const changed = [...tops].flatMap((top) => {
    const candidates = top && belongs(top) && differing(new Git(env, top), start);
    if (!top || !candidates) {
      const isHere = (path: string): boolean => findWorktree(dirname(path))?.top === top;
      return [...named].filter((path) => isHere(path) && belongs(dirname(path)));
    }
    const [ours, rivals] = [commandsIn(own, top), commandsIn(others, top)];
    return candidates.filter((path) => {
      if (named.has(path)) return true;
      if (theirs.has(path) || ours.length === 0) return false;
      // A folder's time says too little of when one of its files went.
      if (!existsSync(path)) return false;
      const time = changedAt(path);
      const ranThen = (span: TrailSpan): boolean => isDuring(span, time);
      return ours.some(ranThen) && !rivals.some(ranThen);
    });
  });
  return [...new Set(changed)].sort();
}

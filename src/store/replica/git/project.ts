/** The repository whose remote a store is shared through, and the names of the remote and ref. */
import { mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { runtime } from "#runtime";
import { type Environment, stateFolder } from "../../../system/environment.ts";
import { badInput, failure } from "../../../system/errors.ts";
import { readIfFile, replaceFile } from "../../../system/files.ts";
import { Git } from "../../../system/git.ts";
import { findWorktree, gitFoldersOf } from "../../../system/worktree.ts";
import { oneLine } from "../../../text/text.ts";
import type { GitPlace } from "../../place.ts";

/** A place may come with a stranger's store, so neither name can be an option, a URL or a path. */
const REMOTE_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_./+@-]*$/u;
const REF_NAME = /^refs(\/(?!\.)[^\p{Cc} ~^:?*[\\/]+(?<!\.lock)){2,}(?<!\.)$/u;

export interface GitProject {
  top: string;
  /** The git folder that its worktrees share. */
  gitFolder: string;
}

/** A store holds no path, so the project of one that lies outside it is noted for the user. */
function notePath(env: Environment, root: string): string {
  return join(stateFolder(env), "git-projects", runtime.sha256(root));
}

export function projectOf(env: Environment, root: string): GitProject {
  const top = findWorktree(readIfFile(notePath(env, root)) ?? root)?.top;
  const gitFolder = top && gitFoldersOf(top).shared;
  const stats = gitFolder ? statSync(gitFolder, { throwIfNoEntry: false }) : undefined;
  if (!top || !gitFolder || !stats) {
    throw failure(
      "remote_not_set",
      `${root} is shared through git, but belongs to no git repository.`,
      "In a clone of the project, run: handoff-steward join --git --root FOLDER",
    );
  }
  // Its settings can name commands, so git decides whether another user's may be used.
  if (stats.uid !== process.getuid?.()) new Git(env, top).bytes(["rev-parse", "--git-dir"]);
  return { top, gitFolder };
}

/** For `share` and `join`: the store's own repository, or else the one that the user stands in. */
export function chooseProject(env: Environment, root: string): Git {
  const own = findWorktree(root)?.top;
  const noted = readIfFile(notePath(env, root));
  const top = own ?? findWorktree(env.cwd)?.top ?? noted;
  if (!top) {
    const hint = "Run this in a clone of the project.";
    throw badInput("remote_not_set", "This folder is not in a git repository.", hint);
  }
  if (top !== (noted ?? own)) {
    mkdirSync(dirname(notePath(env, root)), { recursive: true, mode: 0o700 });
    replaceFile(notePath(env, root), top);
  }
  return new Git(env, top);
}

export function remotesOf(git: Git): string[] {
  return git.bytes(["remote"]).toString().split("\n").filter(Boolean);
}

/** Unless one is named it is `origin`, or the only one. */
export function chooseRemote(remotes: readonly string[], named?: string): string {
  const remote = named ?? (remotes.length === 1 ? remotes[0] : undefined) ?? "origin";
  if (remotes.includes(remote) && REMOTE_NAME.test(remote)) return remote;
  // What was typed may be a URL with a password in it.
  const called = REMOTE_NAME.test(remote) ? `called ${oneLine(remote, 80)}` : "of that name";
  throw badInput(
    "remote_not_set",
    `This repository has no remote ${called}.`,
    remotes.length > 0
      ? `Name one after --git: ${oneLine(remotes.join(", "))}`
      : "Add one with: git remote add origin URL",
  );
}

/** A name that does not start with refs/ is a branch's. */
export function fullRef(name: string): string {
  const ref = name.startsWith("refs/") ? name : `refs/heads/${name}`;
  if (isRefName(ref)) return ref;
  throw badInput(
    "bad_ref",
    `Git allows no ref called ${oneLine(ref, 120)}.`,
    "Name another, such as: --ref handoff-notes",
  );
}

export function shortRef(ref: string): string {
  return ref.replace(/^refs\/heads\//, "");
}

export function checkPlace({ remote, ref }: GitPlace): void {
  if (REMOTE_NAME.test(remote) && isRefName(ref)) return;
  throw failure(
    "remote_not_set",
    "The store's file .steward.replica names no valid remote and ref.",
    "Name them again with: handoff-steward join --git REMOTE",
  );
}

export function isRefName(ref: string): boolean {
  return ref.length <= 250 && REF_NAME.test(ref) && !/\.\.|@\{/.test(ref);
}

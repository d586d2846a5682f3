/** Delivering a package through git: a copy in a folder, committed alone, and pushed if asked. */

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { badInput, messageOf } from "../system/errors.ts";
import { replaceFile } from "../system/files.ts";
import { Git, type GitResult } from "../system/git.ts";
import { ancestors } from "../system/worktree.ts";
import { maskSecrets } from "../text/secrets.ts";
import { oneLine, tidy, truncate } from "../text/text.ts";
import { reserve, usableFolder } from "./destination.ts";
import { MARK } from "./envelope.ts";
import type { Handoff, PackageRoute } from "./record.ts";
import type { HandoffCaller } from "./workspace/workspace.ts";
import { absolute, type Workspace } from "./workspace/workspace.ts";

const LOCK_RETRIES = 40;

export interface Routing {
  folder: string;
  git: Git;
  push: boolean;
}

export function routingTo(
  caller: HandoffCaller,
  workspace: Workspace,
  typed: string,
  push: boolean,
): Routing {
  const folder = usableFolder(absolute(caller.env, workspace.base, typed));
  const top = ancestors(folder).find((above) => existsSync(join(above, ".git")));
  if (top) return { folder, git: new Git(caller.env, top), push };
  throw badInput(
    "bad_route",
    `${oneLine(folder)} is in no git repository.`,
    "To save it without a commit, use --out.",
  );
}

/** The package exists by now, so a step that fails is recorded, never thrown. */
export async function route(
  caller: HandoffCaller,
  routing: Routing,
  handoff: Handoff,
  text: string,
): Promise<PackageRoute> {
  const { folder, git, push } = routing;
  const exact = (error: string): string => truncate(tidy(maskSecrets(error, caller.ownKeys)), 8000);
  let path = handoff.path;
  try {
    if (dirname(path) !== folder) path = reserve(caller, join(folder, basename(path)));
    replaceFile(path, text, { sync: true });
  } catch (error) {
    return { path: folder, pushed: false, failed: "commit", result: exact(messageOf(error)) };
  }
  const committed = await commitAlone(git, path, handoff);
  if (!committed.ok)
    return { path, pushed: false, failed: "commit", result: exact(committed.error) };
  const commit = git.value("log", "-1", "--format=%H", "--", path) ?? undefined;
  if (!push) return { path, commit, pushed: false };
  const { ok, error } = git.attempt(["push", "--", ...pushTarget(git)]);
  return ok
    ? { path, commit, pushed: true }
    : { path, commit, pushed: false, failed: "push", result: exact(error) };
}

async function commitAlone(
  git: Git,
  path: string,
  { sender, goal, next_action }: Handoff,
): Promise<GitResult> {
  const subject =
    `${sender}: handoff ` + `${oneLine(goal?.text ?? next_action?.text ?? basename(path), 60)}`;
  // A scheduled job often runs where git knows nobody.
  const identity = git.value("var", "GIT_COMMITTER_IDENT")
    ? []
    : ["-c", `user.name=${sender}`, "-c", "user.email="];
  for (let attempt = 0; ; attempt++) {
    const added = git.attempt(["add", "--", path]);
    const result = added.ok
      ? git.attempt([...identity, "commit", "--quiet", "--only", "-m", subject, "--", path])
      : added;
    if (result.ok) return result;
    if (attempt < LOCK_RETRIES && /\.lock\b|cannot lock ref/.test(result.error)) {
      await sleep(50 + 100 * Math.random());
      continue;
    }
    // Left staged, it would slip into somebody's next commit.
    git.attempt(["reset", "--quiet", "--", path]);
    return result;
  }
}

/** Pushes the branch under its own name, to the remote that it follows. Never forced. */
function pushTarget(git: Git): string[] {
  const branch = git.branch();
  const remote = branch && git.value("config", `branch.${branch}.remote`);
  return [remote && remote !== "." ? remote : "origin", "HEAD"];
}

/** Whether the commits since `head` only add packages, and so change nobody's work. */
export function onlyRoutedSince(git: Git, head: string | null): boolean {
  if (head !== null && !/^[0-9a-f]{40,64}$/.test(head)) return false;
  if (head && !git.attempt(["merge-base", "--is-ancestor", head, "HEAD"]).ok) return false;
  const commits =
    git.value("rev-list", "--max-count=65", head ? `${head}..HEAD` : "HEAD")?.split("\n") ?? [];
  const isRouted = (commit: string): boolean => {
    const [file, ...others] = git.items(
      "diff-tree",
      "-r",
      "-z",
      "--root",
      "--no-commit-id",
      "--name-only",
      commit,
    );
    if (!file || others.length > 0 || !/\.md$/i.test(file)) return false;
    return (
      git
        .attempt(["cat-file", "blob", `${commit}:${file}`])
        .output.subarray(0, MARK.length)
        .toString() === MARK
    );
  };
  return commits.length > 0 && commits.length < 65 && commits.every(isRouted);
}

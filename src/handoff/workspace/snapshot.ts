/** Who may write what: the three buckets, and the state of each file in them. */
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { FOLDER } from "../../evidence/digest.ts";
import { isDatabaseFile } from "../../evidence/files.ts";
import { STORES_FOLDER } from "../../store/layout.ts";
import { badInput } from "../../system/errors.ts";
import { isWithin } from "../../system/paths.ts";
import { matchName } from "../../text/ids.ts";
import { oneLine } from "../../text/text.ts";
import { isPackageFile } from "../envelope.ts";
import { type Avoided, OWNERSHIPS, type Snapshot } from "../record.ts";
import type { HandoffRequest } from "../request.ts";
import type { HandoffCaller } from "./workspace.ts";
import { machineId, type Workspace } from "./workspace.ts";

export const MOST_FILES = 10_000;

type Bucket = "writable" | "read_only" | "avoid";
type Assignment = { bucket: Bucket } & Partial<Pick<Avoided, "ownership" | "owner">>;

/** By the name in the package. */
export type Assignments = Map<string, Assignment>;

const OWNERSHIP_IN_CHINESE = ["本会话外修改", "用户声明", "台账登记", "归属未知"];

function ownershipOf(basis = "unknown"): Pick<Avoided, "ownership" | "owner"> {
  const [, first = "", owner] = /^([^\s:：]*)[\s:：]*(.*)$/.exec(basis) ?? [];
  const whole = matchName(basis, OWNERSHIPS);
  const kind = matchName(first, OWNERSHIPS) ?? OWNERSHIPS[OWNERSHIP_IN_CHINESE.indexOf(first)];
  if (whole) return { ownership: whole };
  return kind
    ? { ownership: kind, owner: owner || undefined }
    : { ownership: "user-declared", owner: basis };
}

/** The paths that the sender named, each in one list. A link brings its target along. */
export function assign(
  request: HandoffRequest,
  workspace: Workspace,
  warnings: string[],
): Assignments {
  const typed: [string, Assignment][] = [
    ...(request.writable ?? []).map((path): [string, Assignment] => [path, { bucket: "writable" }]),
    ...(request.read_only ?? []).map((path): [string, Assignment] => [
      path,
      { bucket: "read_only" },
    ]),
    ...(request.avoid ?? []).map(({ path, basis }): [string, Assignment] => [
      path,
      { bucket: "avoid", ...ownershipOf(basis) },
    ]),
  ];
  const assignments: Assignments = new Map();
  for (const [path, assignment] of typed) {
    const target = workspace.name(path);
    const exists = existsSync(resolve(workspace.worktree, target));
    if (!exists && assignment.bucket !== "writable" && !workspace.isLeftOut(target))
      warnings.push(`${oneLine(path)} does not exist.`);
    const isFolder = exists
      ? existsSync(`${resolve(workspace.worktree, target)}/.`)
      : path.endsWith("/");
    for (const name of isFolder
      ? [`${target.replace(/\/$/, "")}/`]
      : [workspace.linkName(path), target]) {
      const earlier = assignments.get(name)?.bucket ?? assignment.bucket;
      if (earlier !== assignment.bucket) {
        const message = `${oneLine(name)} is listed as both ${earlier} and ${assignment.bucket}.`;
        throw badInput("bad_path", message, "Put each file in one list.");
      }
      assignments.set(name, assignment);
    }
  }
  return assignments;
}

/** The most exact name decides: the file's own, else that of the nearest folder. */
function assignmentOf(assignments: Assignments, name: string): Assignment | undefined {
  let found = assignments.get(name);
  for (let folder = name; !found && folder !== dirname(folder); ) {
    folder = dirname(folder);
    found = assignments.get(`${folder}/`);
  }
  return found;
}

/** Stores and packages change as a handoff goes on, and are nobody's work. */
export function isBookkeeping(caller: HandoffCaller, workspace: Workspace, name: string): boolean {
  const path = resolve(workspace.worktree, name);
  const inStore =
    name.split("/").includes(STORES_FOLDER) || (caller.store && isWithin(caller.store.root, path));
  return inStore || isDatabaseFile(path) || isPackageFile(path);
}

export interface SnapshotOptions {
  /** Which of the changed files that nobody named pass to the receiver. */
  takeDirty: "all" | "unheld" | "none";
  /** The open handoff by which a file is somebody else's, by absolute path. */
  heldBy: ReadonlyMap<string, string>;
}

/** Returns the changed files too, for a patch. */
export function takeSnapshot(
  caller: HandoffCaller,
  workspace: Workspace,
  named: Assignments,
  { takeDirty, heldBy }: SnapshotOptions,
): { snapshot: Snapshot; dirty: string[] } {
  const dirty = workspace.dirty();
  const folders = [...named].filter(
    ([name, { bucket }]) => name.endsWith("/") && bucket !== "avoid",
  );
  const all: Assignments = new Map(named);
  for (const name of [...folders.flatMap(([folder]) => filesIn(workspace, folder)), ...dirty]) {
    const inherited = assignmentOf(named, name);
    // An avoided folder stands for all that is in it, however much that is.
    if (
      all.has(name) ||
      all.has(`${name}/`) ||
      inherited?.bucket === "avoid" ||
      isBookkeeping(caller, workspace, name)
    )
      continue;
    const owner = heldBy.get(resolve(workspace.worktree, name));
    const unnamed: Assignment =
      takeDirty === "all" || (takeDirty === "unheld" && !owner)
        ? { bucket: "writable" }
        : { bucket: "avoid", ownership: owner ? "ledger" : "unknown", owner };
    if (all.set(name, inherited ?? unnamed).size > MOST_FILES) throw tooMany();
  }
  const submodules = workspace.submodules.map(({ path, head }) => ({ path, head }));
  const leftOut = workspace.leftOutDigests([...named.keys()]);
  const snapshot: Snapshot = {
    worktree: workspace.worktree,
    machine: machineId(),
    folder: relative(workspace.worktree, workspace.base) || ".",
    git: workspace.git !== undefined,
    branch: workspace.git?.branch() ?? null,
    head: workspace.git?.head() ?? null,
    ...(submodules.length > 0 && { submodules }),
    writable: [],
    read_only: [],
    avoid: [],
  };
  for (const [name, { bucket, ownership = "unknown", owner }] of [...all].sort(([a], [b]) =>
    a < b ? -1 : 1,
  )) {
    const sha256 = name.endsWith("/") ? FOLDER : (leftOut.get(name) ?? workspace.digest(name));
    const path = sha256 === FOLDER && !name.endsWith("/") ? `${name}/` : name;
    if (bucket === "avoid") snapshot.avoid.push({ path, sha256, ownership, owner });
    else snapshot[bucket].push({ path, sha256 });
  }
  warnOfUnseen(caller, workspace, snapshot);
  return { snapshot, dirty };
}

/** Says what a package cannot hold of the repositories inside this one. */
function warnOfUnseen({ warnings }: HandoffCaller, workspace: Workspace, snapshot: Snapshot): void {
  const seen = new Set(workspace.submodules.flatMap(({ path, git }) => (git ? `${path}/` : [])));
  for (const { path } of [...snapshot.writable, ...snapshot.read_only]) {
    if (!workspace.git || !path.endsWith("/") || path === "./" || seen.has(path)) continue;
    if (isAbsolute(path) || !existsSync(resolve(workspace.worktree, path, ".git"))) continue;
    warnings.push(
      `${oneLine(path)} is a repository of its own, and no working submodule, so the handoff ` +
        "cannot see into it. Its changes are neither carried nor verified.",
    );
  }
  for (const { path, head, isAhead } of workspace.submodules) {
    if (!isAhead) continue;
    warnings.push(
      `The submodule ${oneLine(path)} is at ${head.slice(0, 12)}, which HEAD does not record. ` +
        "No patch carries commits, so a receiver elsewhere must check that one out.",
    );
  }
}

/** The files in a folder, less those that git ignores or leaves out. */
function filesIn(workspace: Workspace, folder: string): string[] {
  if (workspace.git && !isAbsolute(folder)) {
    return workspace.git
      .items("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", folder)
      .filter((name) => !workspace.isLeftOut(name));
  }
  const files: string[] = [];
  const pending = existsSync(resolve(workspace.worktree, folder)) ? [folder] : [];
  for (const current of pending) {
    if ([".git", STORES_FOLDER].includes(basename(current))) continue;
    for (const entry of readdirSync(resolve(workspace.worktree, current), {
      withFileTypes: true,
    })) {
      (entry.isDirectory() ? pending : files).push(join(current, entry.name));
    }
    if (files.length > MOST_FILES) throw tooMany();
  }
  return files;
}

function tooMany(): Error {
  const hint = "Name smaller folders, and put generated ones in .gitignore or under --avoid.";
  return badInput("too_large", `The snapshot would list more than ${MOST_FILES} files.`, hint);
}

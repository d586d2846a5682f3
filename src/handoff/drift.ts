/** What has changed between the snapshot and the worktree that the receiver stands in. */
import { existsSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import { FOLDER, isHash } from "../evidence/digest.ts";
import { isWithin } from "../system/paths.ts";
import { findWorktree } from "../system/worktree.ts";
import { oneLine } from "../text/text.ts";
import type { FoundHandoff } from "./find.ts";
import type { FileState, Handoff, Snapshot } from "./record.ts";
import { onlyRoutedSince } from "./route.ts";
import { isBookkeeping } from "./workspace/snapshot.ts";
import type { HandoffCaller } from "./workspace/workspace.ts";
import { machineId, Workspace } from "./workspace/workspace.ts";

type FileKind = "writable" | "read_only" | "avoid" | "governance" | "evidence";

export interface Drift {
  kind: FileKind | "branch" | "head" | "package" | "check" | "command" | "url";
  /** The file or submodule; "." for the branch and HEAD; or the command or URL itself. */
  path: string;
  expected: string | null;
  actual: string | null;
}

export interface Inspection {
  workspace: Workspace;
  drift: Drift[];
  /** The files here that differ from HEAD. */
  dirty: ReadonlySet<string>;
}

export function isAboutFile({ kind }: Drift): boolean {
  return ["writable", "read_only", "avoid", "governance", "evidence"].includes(kind);
}

/** Only looks: nothing that the package says is run or requested. */
export function inspect(
  caller: HandoffCaller,
  { handoff, path, tampered }: FoundHandoff,
): Inspection {
  const { snapshot } = handoff;
  const workspace = Workspace.receiving(caller, snapshot);
  const elsewhere = workspace.worktree !== snapshot.worktree || snapshot.machine !== machineId();
  const dirty = new Set(snapshot.submodules ? workspace.dirty() : workspace.git?.dirty());
  const files = filesOf(handoff);
  const leftOut = workspace.leftOutDigests(files.map(([, file]) => file.path));
  const drift: Drift[] = tampered
    ? [{ kind: "package", path, expected: null, actual: tampered }]
    : [];
  drift.push(
    ...gitDrift(caller, workspace, snapshot),
    ...submoduleDrift(caller, workspace, snapshot),
  );
  const seen = new Set<string>();
  for (const [kind, { path, sha256 }] of files) {
    // Other people's uncommitted changes do not travel, so elsewhere only a change made there
    // counts.
    const stayedBehind = kind === "avoid" && elsewhere && !dirty.has(path);
    if (path.endsWith("/") || stayedBehind || (seen.has(path) && kind === "evidence")) continue;
    seen.add(path);
    const actual = workspace.digest(path);
    if (actual !== sha256 && leftOut.get(path) !== sha256)
      drift.push({ kind, path, expected: sha256, actual });
  }
  const unlisted = [...dirty].filter(
    (name) => !seen.has(name) && !isBookkeeping(caller, workspace, name),
  );
  const strangers: string[] = [];
  for (const name of unlisted) {
    const kind = folderKind(snapshot, name);
    const actual = workspace.digest(name);
    if (!kind) strangers.push(name);
    else if (kind !== "avoid" && actual !== FOLDER)
      drift.push({ kind, path: name, expected: null, actual });
  }
  if (strangers.length > 0) {
    caller.warnings.push(
      `Changed, and not in the package, so leave them alone: ${oneLine(strangers.join(", "), 400)}`,
    );
  }
  return { workspace, drift, dirty };
}

/** The bucket of the nearest listed folder around a file. */
function folderKind(snapshot: Snapshot, name: string): FileKind | undefined {
  const around = (["writable", "read_only", "avoid"] as const).flatMap((kind) =>
    snapshot[kind]
      .filter(({ path }) => path === "./" || (path.endsWith("/") && `${name}/`.startsWith(path)))
      .map(({ path }) => ({ kind, depth: path === "./" ? 0 : path.length })),
  );
  return around.sort((one, other) => other.depth - one.depth)[0]?.kind;
}

function filesOf({ snapshot, governance, completed }: Handoff): [FileKind, FileState][] {
  const { worktree } = snapshot;
  const artifacts = completed
    .flatMap(({ proofs }) => proofs)
    .flatMap(({ value, sha256 }) => (sha256 && isAbsolute(value) ? [{ path: value, sha256 }] : []))
    .map(({ path, sha256 }) => ({
      path: isWithin(worktree, path) ? relative(worktree, path) : path,
      sha256,
    }));
  const tagged = (kind: FileKind, files: FileState[]): [FileKind, FileState][] =>
    files.map((file) => [kind, file]);
  return [
    ...tagged("writable", snapshot.writable),
    ...tagged("read_only", snapshot.read_only),
    ...tagged("avoid", snapshot.avoid),
    ...tagged("governance", governance?.contract ? [governance.contract] : []),
    ...tagged("evidence", artifacts),
  ];
}

function gitDrift(
  { warnings }: HandoffCaller,
  { git, worktree }: Workspace,
  snapshot: Snapshot,
): Drift[] {
  if (!snapshot.git) return [];
  const [branch, head] = [git?.branch() ?? null, git?.head() ?? null];
  const drift: Drift[] = [];
  const sibling =
    worktree !== snapshot.worktree &&
    findWorktree(worktree)?.main === findWorktree(snapshot.worktree)?.main;
  if (sibling && !git && existsSync(join(worktree, ".jj"))) {
    warnings.push("This jj workspace has no git, so only the listed files are compared.");
    return [];
  }
  if (branch !== snapshot.branch) {
    // Git lets one worktree at a time have a branch.
    if (git && sibling)
      warnings.push(`This is another worktree than the sender's, so its branch may differ.`);
    else drift.push({ kind: "branch", path: ".", expected: snapshot.branch, actual: branch });
  }
  if (head !== snapshot.head && !(git && head && onlyRoutedSince(git, snapshot.head))) {
    drift.push({ kind: "head", path: ".", expected: snapshot.head, actual: head });
  }
  return drift;
}

function submoduleDrift(
  { warnings }: HandoffCaller,
  { submodules }: Workspace,
  snapshot: Snapshot,
): Drift[] {
  if (snapshot.git && !snapshot.submodules && submodules.length > 0)
    warnings.push("The package records no submodules, so changes inside them cannot be seen.");
  return submodules.flatMap(({ path, head, git }): Drift[] => {
    const expected = snapshot.submodules?.find((sent) => sent.path === path)?.head;
    const listed = [...snapshot.writable, ...snapshot.read_only];
    if (!git && listed.some((file) => file.path.startsWith(`${path}/`))) {
      warnings.push(
        `${oneLine(path)} is not checked out here: git submodule update --init --recursive`,
      );
    }
    return expected && expected !== head ? [{ kind: "head", path, expected, actual: head }] : [];
  });
}

export function describeDrift({ kind, path, expected, actual }: Drift): string {
  const short = (state: string | null): string =>
    state && (isHash(state) || kind === "head") ? state.slice(0, 12) : (state ?? "none");
  if (kind === "package") return `package ${path}: ${actual}`;
  const subject = (kind === "branch" || kind === "head") && path === "." ? kind : `${kind} ${path}`;
  return expected === "success"
    ? `${subject}: ${actual}`
    : `${subject}: was ${short(expected)}, is ${short(actual)}`;
}

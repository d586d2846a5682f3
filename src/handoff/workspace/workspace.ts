/** The worktree that a handoff is about, and the names of files in it. */

import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { runtime } from "#runtime";
import { digestOf } from "../../evidence/digest.ts";
import { type FileScope, isDatabaseFile } from "../../evidence/files.ts";
import { STORES_FOLDER } from "../../store/layout.ts";
import type { Store } from "../../store/store.ts";
import type { Environment } from "../../system/environment.ts";
import { badInput } from "../../system/errors.ts";
import { Git } from "../../system/git.ts";
import { expandHome, isWithin, realPath } from "../../system/paths.ts";
import { findWorktree } from "../../system/worktree.ts";
import { oneLine } from "../../text/text.ts";
import type { Snapshot } from "../record.ts";
import { blobDigests, leftOutOf } from "./sparse.ts";
import { dirtyThroughout, type Submodule, submodulesOf } from "./submodules.ts";

/** MCP clients and JSON files pass a tilde that no shell has expanded. */
export function absolute(env: Environment, base: string, typed: string): string {
  if (typed.includes("\0"))
    throw badInput("bad_path", `${oneLine(typed, 80)} is not a path.`, "Remove the NUL.");
  return resolve(base, expandHome(env, typed));
}

export function machineId(): string {
  return runtime.sha256(hostname()).slice(0, 12);
}

export class Workspace {
  private found: { git?: Git } | undefined;
  private inner: Submodule[] | undefined;
  private sparse: Map<string, string> | undefined;
  /** What the caller's relative paths start from. */
  readonly base: string;

  constructor(
    private readonly caller: HandoffCaller,
    readonly worktree: string,
  ) {
    const cwd = realPath(caller.env.cwd);
    this.base = isWithin(worktree, cwd) ? cwd : worktree;
  }

  /** Nothing where there is no repository, or git is not installed or will not work in it. */
  get git(): Git | undefined {
    this.found ??= { git: this.findGit() };
    return this.found.git;
  }

  get submodules(): Submodule[] {
    this.inner ??= this.git ? submodulesOf(this.git) : [];
    return this.inner;
  }

  /** The files that differ from HEAD, those in submodules too. */
  dirty(): string[] {
    return this.git ? dirtyThroughout(this.git, this.submodules) : [];
  }

  /** Whether the file is absent only because this checkout is sparse. */
  isLeftOut(name: string): boolean {
    if (!this.git || existsSync(resolve(this.worktree, name))) return false;
    this.sparse ??= leftOutOf(this.git);
    return this.sparse.has(name);
  }

  /** The digests of those among these files that are left out, as git has them. */
  leftOutDigests(names: readonly string[]): Map<string, string | undefined> {
    const absent = names.filter((name) => this.isLeftOut(name));
    const ids = absent.map((name) => this.sparse?.get(name) ?? "");
    const digests = this.git && blobDigests(this.git, ids);
    return new Map(absent.map((name, index) => [name, digests?.get(ids[index] ?? "")]));
  }

  /**
   * The working folder's worktree. Outside any it is the store's project, as for a server started
   * elsewhere.
   */
  static here(caller: HandoffCaller): Workspace {
    const { env, store } = caller;
    const project =
      store && basename(dirname(store.root)) === STORES_FOLDER
        ? dirname(dirname(store.root))
        : undefined;
    return new Workspace(caller, realPath(findWorktree(env.cwd)?.top ?? project ?? env.cwd));
  }

  /**
   * Where a receiver stands: here, unless here is no copy of the project and the sender's own is at
   * hand.
   */
  static receiving(caller: HandoffCaller, snapshot: Snapshot): Workspace {
    const here = Workspace.here(caller);
    const files = [...snapshot.writable, ...snapshot.read_only];
    const holdsFiles = files.some(
      ({ path }) => !/^\.?\//.test(path) && existsSync(join(here.worktree, path)),
    );
    const isCopy = (snapshot.git && here.git) || holdsFiles;
    return isCopy || !existsSync(snapshot.worktree)
      ? here
      : new Workspace(caller, snapshot.worktree);
  }

  /** How a package names a path that the caller typed, with links resolved. */
  name(typed: string): string {
    return this.named(typed, realPath(absolute(this.caller.env, this.base, typed)));
  }

  /** The same, but a link keeps its own name. */
  linkName(typed: string): string {
    const path = absolute(this.caller.env, this.base, typed);
    return this.named(typed, join(realPath(dirname(path)), basename(path)));
  }

  /** Where a file counts as evidence. */
  get scope(): FileScope {
    return { root: this.worktree, from: this.base, store: this.caller.store?.root };
  }

  /** The present state of a file, by its name in a package. */
  digest(name: string): string {
    return digestOf(resolve(this.worktree, name), this.caller.store?.root);
  }

  private findGit(): Git | undefined {
    if (!existsSync(join(this.worktree, ".git"))) return undefined;
    const git = new Git(this.caller.env, this.worktree);
    const { ok, error } = git.attempt([
      "rev-parse",
      "--resolve-git-dir",
      ".git",
      "--is-inside-work-tree",
    ]);
    if (ok) return git;
    this.caller.warnings.push(
      `Git does not work in ${this.worktree}, so only named files are known: ${error}`,
    );
    return undefined;
  }

  private named(typed: string, path: string): string {
    if (isDatabaseFile(path)) {
      throw badInput(
        "bad_path",
        `${oneLine(typed)} is the store's log, which is never hashed.`,
        "Leave it out.",
      );
    }
    return isWithin(this.worktree, path) ? relative(this.worktree, path) || "." : path;
  }
}

/** Who is handing over or taking over, and what may be done for them. */
export interface HandoffCaller {
  env: Environment;
  author: string;
  /** Handoffs work without one. */
  store: Store | undefined;
  /** The user's own credentials, which must never enter a package. */
  ownKeys: readonly string[];
  /** Whether commands may be run, and URLs requested, for this caller. */
  mayRun: boolean;
  /** What the caller should know although nothing failed. It goes into the result. */
  warnings: string[];
}

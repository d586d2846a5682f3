/** The project's worktrees and branches, as far as they can be read without starting git. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Sighting } from "../document/proposal.ts";
import { cloneMark, type ProjectPlace, projectFor } from "../gate/project/project.ts";
import type { LocalStore } from "../store/features.ts";
import { defaultBranch, hasBranch, readCheckout } from "../system/refs.ts";
import { findWorktree, gitFoldersOf, worktreeTops } from "../system/worktree.ts";

export class Survey {
  readonly project: ProjectPlace;
  /** A project in a subfolder of a repository counts as having none: git's paths are not its. */
  readonly hasGit: boolean;
  /** The main worktree comes first. */
  readonly tops: string[];
  readonly defaultBranch: string | undefined;
  readonly isSparse: boolean;
  private readonly homes: Map<string | undefined, string>;
  private readonly clone: string;

  constructor(
    private readonly store: LocalStore,
    cwd: string,
  ) {
    this.project = projectFor(store.root, cwd);
    const { top } = this.project;
    this.hasGit = findWorktree(top)?.top === top && existsSync(join(top, ".git"));
    this.tops = worktreeTops(top);
    this.defaultBranch = this.hasGit ? defaultBranch(top) : undefined;
    this.homes = new Map(
      this.hasGit ? this.tops.map((one) => [readCheckout(one).branch, one]) : [],
    );
    this.isSparse =
      this.hasGit &&
      this.tops.some((one) => existsSync(join(gitFoldersOf(one).own, "info", "sparse-checkout")));
    this.clone = cloneMark(this.project);
  }

  /** The worktree that has this branch checked out. */
  homeOf(branch: string | undefined): string | undefined {
    return branch ? this.homes.get(branch) : undefined;
  }

  isGone(branch: string): boolean {
    return this.hasGit && !this.homeOf(branch) && !hasBranch(this.project.top, branch);
  }

  /** Whether it was cited in this copy of the project. Another may have files that this lacks. */
  isLocal(seen: Sighting | undefined): boolean {
    const isOurs = this.project.holdsStore && !this.store.isReplica;
    return seen ? seen.clone === this.clone || (isOurs && !this.hasGit) : isOurs;
  }
}

/**
 * A bare repository of our own inside the project's git folder. It borrows the project's settings,
 * so the user's remotes and credentials work, but none of its objects, refs or hooks. So a shallow
 * or partial clone is like any other, and nothing of the user's is touched.
 *
 * It takes no lock that a killed process could leave behind, and can be deleted at any time.
 */

import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { runtime } from "#runtime";
import { failure, messageOf } from "../../../system/errors.ts";
import { readIfFile, replaceFile } from "../../../system/files.ts";
import { Git } from "../../../system/git.ts";
import type { LocalStore } from "../../features.ts";
import { LOG_REFS } from "../../layout.ts";
import type { GitPlace } from "../../place.ts";
import { PATIENCE_MS } from "../home.ts";
import {
  type Addresses,
  addressesIn,
  type PushRoute,
  pushesElsewhere,
  pushRoute,
} from "./addresses.ts";
import { cacheFault, remoteFault } from "./faults.ts";
import { checkPlace, type GitProject, projectOf } from "./project.ts";
import { type GitOutcome, runGit } from "./run.ts";

/** They override the user's, for our own repository alone. */
const SETTINGS = [
  "core.bare=true",
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.logAllRefUpdates=false",
  "core.fsync=none",
  "fetch.writeCommitGraph=false",
  "fetch.prune=false",
  "maintenance.auto=false",
  "gc.packRefs=false",
  "gc.writeCommitGraph=false",
  "push.gpgSign=false",
  "push.followTags=false",
  "push.recurseSubmodules=no",
];

/** As after a power cut, or a purge by another process. */
const BROKEN = /bad object|bad ref|corrupt|is empty|necessary objects|not a git repository: /;

/** A person may be typing a password. */
const TYPING_MS = 120_000;

export class Cache {
  readonly folder: string;
  private readonly project: GitProject;
  private known: { addresses: Addresses; until: number } | undefined;

  constructor(
    private readonly store: LocalStore,
    readonly place: GitPlace,
    readonly deadline: number,
  ) {
    checkPlace(place);
    this.project = projectOf(store.env, store.root);
    const name = runtime.sha256(`${place.remote} ${place.ref}`).slice(0, 16);
    this.folder = join(this.project.gitFolder, "handoff-steward", name);
  }

  /** Returns the commit that the branch is at, if the remote has the branch. */
  async fetch(patienceMs: number, mayRebuild = true): Promise<string | undefined> {
    const { remote, ref } = this.place;
    await this.addresses();
    // A ref of this fetch's own, so that two never wait for one lock.
    const incoming = `refs/incoming/${crypto.randomUUID()}`;
    const flags = [
      "--progress",
      "--no-tags",
      "--no-filter",
      "--no-recurse-submodules",
      "--refmap=",
    ];
    const outcome = await this.git(["fetch", ...flags, remote, `+${ref}:${incoming}`], patienceMs);
    const path = join(this.folder, incoming);
    if (outcome.ok && existsSync(path)) {
      const tip = readFileSync(path, "utf8").trim();
      const kept = join(this.folder, "refs/tip");
      // Renaming over a file makes the file system flush, and mostly nothing has changed.
      if (readIfFile(kept)?.trim() === tip) rmSync(path, { force: true });
      else renameSync(path, kept);
      return tip;
    }
    if (outcome.said.includes("couldn't find remote ref")) return undefined;
    if (!mayRebuild || !(outcome.ok || BROKEN.test(outcome.said)))
      throw remoteFault(this.place, outcome);
    this.discard();
    return this.fetch(patienceMs, false);
  }

  /** Moves the branch to `commit`, only if it is still at `expected`. */
  async push(commit: string, expected: string | undefined): Promise<GitOutcome> {
    const { remote, ref } = this.place;
    const lease = `--force-with-lease=${ref}:${expected ?? ""}`;
    const { target, isUnproven } = await this.route();
    const words = ["push", "--porcelain", "--progress", lease, "--", target, `${commit}:${ref}`];
    const outcome = await this.git(words, PATIENCE_MS.contact);
    // The push found the branch moved, or moved it. A fetch that fails says nothing against that.
    const hasMoved = outcome.ok || `${outcome.output}`.includes("stale info");
    if (
      isUnproven &&
      hasMoved &&
      (await this.fetch(PATIENCE_MS.contact).catch(() => commit)) === expected
    )
      throw pushesElsewhere(remote);
    if (outcome.ok) replaceFile(join(this.folder, "refs/tip"), `${commit}\n`);
    return outcome;
  }

  /** It throws if a push would go to another repository. */
  async route(): Promise<PushRoute> {
    return pushRoute(await this.addresses(), this.place.remote);
  }

  /** The goals that have a branch of the usual name. */
  async goals(): Promise<string[]> {
    const words = ["ls-remote", "--heads", this.place.remote, `${LOG_REFS}*`];
    const outcome = await this.git(words, PATIENCE_MS.contact);
    if (!outcome.ok) throw remoteFault(this.place, outcome);
    return `${outcome.output}`.split("\n").flatMap((line) => line.split(`\t${LOG_REFS}`)[1] ?? []);
  }

  /** Packs what has piled up, in the background. */
  async tidy(): Promise<void> {
    await this.git(["-c", "gc.auto=1500", "gc", "--auto", "--quiet"], PATIENCE_MS.contact);
  }

  /** Erases all that `tip` does not lead to, such as the history before a redaction. */
  async purge(tip: string): Promise<void> {
    for (const name of ["refs/remotes", "refs/incoming"])
      rmSync(join(this.folder, name), { recursive: true, force: true });
    replaceFile(join(this.folder, "refs/tip"), `${tip}\n`);
    await this.local(["gc", "--quiet", "--force", "--prune=now"]).catch(() => this.discard());
  }

  discard(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  create(): void {
    if (existsSync(join(this.folder, "config"))) return;
    const format = new Git(this.store.env, this.project.top).value(
      "rev-parse",
      "--show-object-format",
    );
    const extension = format === "sha256" ? "[extensions]\nobjectFormat = sha256\n" : "";
    const core = `[core]\nrepositoryFormatVersion = ${extension ? 1 : 0}\nbare = true\n`;
    const config = `${core}${extension}[include]\npath = ../../config\n`;
    try {
      for (const name of ["objects", "refs"])
        mkdirSync(join(this.folder, name), { recursive: true });
      replaceFile(join(this.folder, "HEAD"), "ref: refs/heads/none\n");
      replaceFile(join(this.folder, "config"), config);
    } catch (error) {
      throw failure(
        "remote_unreachable",
        `The remote cannot be reached, because git has no folder to work in: ${messageOf(error)}.`,
        `Allow writing to ${this.project.gitFolder}.`,
      );
    }
  }

  /** Asked once for a command, and now and then by a server. */
  private async addresses(): Promise<Addresses> {
    if (this.known && performance.now() < this.known.until) return this.known.addresses;
    const list = (): Promise<Buffer> => this.local(["remote", "-v"]);
    const listing = await list().catch(() => {
      this.discard();
      return list();
    });
    const addresses = addressesIn(`${listing}`, this.place.remote);
    this.known = { addresses, until: performance.now() + PATIENCE_MS.read };
    return addresses;
  }

  /** Runs a git command that needs no network. */
  async local(words: string[], input?: Iterable<string>): Promise<Buffer> {
    const outcome = await this.git(words, PATIENCE_MS.work, input);
    if (!outcome.ok) throw cacheFault(this.folder, outcome);
    return outcome.output;
  }

  /** A reader's patience is for the whole call. Any other lasts while git reports progress. */
  private git(words: string[], patienceMs: number, input?: Iterable<string>): Promise<GitOutcome> {
    this.create();
    const { env, mayAsk } = this.store;
    const settings = [...SETTINGS, `remote.${this.place.remote}.mirror=false`];
    const limit = patienceMs <= PATIENCE_MS.read ? Date.now() + patienceMs : this.deadline;
    return runGit(
      env,
      ["--git-dir", this.folder, ...settings.flatMap((setting) => ["-c", setting]), ...words],
      {
        // A remote's path may be relative to it.
        cwd: this.project.top,
        mayAsk,
        silenceMs: mayAsk === "terminal" ? TYPING_MS : patienceMs,
        deadline: Math.min(limit, this.deadline),
        input,
      },
    );
  }
}

/** What git knows of branches and files. Each question is put once, and none fetches. */
import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { statOf } from "../gate/project/citation.ts";
import { LOG_BRANCHES } from "../store/layout.ts";
import type { Environment } from "../system/environment.ts";
import { Git } from "../system/git.ts";
import type { Survey } from "./survey.ts";

const COMMITS_READ = 2000;
const BRANCHES_READ = 50;
const FOLDERS_READ = 5000;

/** A partial clone would fetch what it lacks. */
const OFFLINE = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };
/** The repository's settings must neither start a program nor reshape what we parse. */
export const PLAIN_DIFF = ["--no-ext-diff", "--no-textconv", "--no-color", "--no-relative"];

export interface FileHistory {
  /** Every content that a file has had. */
  blobs: Set<string>;
  /** The paths that were deleted or renamed, with their latest new name. */
  left: Map<string, string | undefined>;
}

export class Repository {
  private readonly git: Git;
  private readonly answers = new Map<string, unknown>();

  /** `commits` and `paths` are all that it may be asked about, so that one call answers for all. */
  constructor(
    env: Environment,
    private readonly survey: Survey,
    private readonly commits: readonly string[],
    private readonly paths: readonly string[],
  ) {
    this.git = new Git(env, survey.project.top);
  }

  /** Nothing if git fails. */
  ask(args: readonly string[], input?: string, folder = this.git.folder): string | undefined {
    return this.once(JSON.stringify([args, input, folder]), () => {
      const words = ["-c", "log.showSignature=false", "-c", "log.follow=false", ...args];
      const { ok, output } = this.git.at(folder).attempt(words, { input, variables: OFFLINE });
      return ok ? output.toString() : undefined;
    });
  }

  get works(): boolean {
    return this.refs().length > 0;
  }

  has(commit: string): boolean {
    return this.once("commits", () => {
      const ids = [...new Set(this.commits)].filter((id) => /^[0-9a-f]{40,64}$/.test(id));
      const found = this.ask(["cat-file", "--batch-check"], ids.join("\n")) ?? "";
      return new Set(found.match(/^\w+(?= commit )/gm));
    }).has(commit);
  }

  isLive(branch: string): boolean {
    return this.refOf(branch) !== undefined;
  }

  isMerged(branch: string): boolean {
    const into = this.refOf(this.survey.defaultBranch ?? "");
    const merged = into && this.ask(["for-each-ref", "--format=%(refname)", "--merged", into]);
    return merged?.split("\n").includes(this.refOf(branch) ?? "") ?? false;
  }

  /** The files and folders at a branch's tip, with their ids. */
  filesOn(branch: string): Map<string, string> {
    return this.tree(this.refOf(branch));
  }

  isOnAnyBranch(path: string): boolean {
    const refs = this.refs();
    return refs.length > BRANCHES_READ || refs.some((ref) => this.tree(ref).has(path));
  }

  historyOf(branch: string | undefined): FileHistory {
    const ref = this.refOf(branch ?? "") ?? "HEAD";
    return this.once(`history ${ref}`, () => {
      const shape = ["--format=", "--diff-merges=first-parent", "--first-parent"];
      return changesIn(this.ask(["log", `-${COMMITS_READ}`, ...shape, ...RAW, ref, "--"]));
    });
  }

  /** Where the file is now, if git knows of its renames, even of one that is only staged. */
  renamed(path: string, branch: string | undefined): string | undefined {
    if (!this.survey.hasGit) return undefined;
    const home = this.survey.homeOf(branch);
    const line = home ? branch : this.survey.defaultBranch;
    const top = home ?? this.survey.homeOf(line) ?? this.git.folder;
    const staged = this.once(`staged ${top}`, () =>
      changesIn(this.ask(["diff", "--cached", ...RAW], undefined, top)),
    );
    const passed = new Set<string>();
    for (let at: string | undefined = path; at && !passed.has(at); ) {
      if (statOf(join(top, at))) return at === path ? undefined : at;
      passed.add(at);
      at = staged.left.get(at) ?? this.historyOf(line).left.get(at);
    }
    return undefined;
  }

  /** The project's files whose paths end in this one. */
  endingIn(path: string): string[] {
    const byName = this.once("names", () => {
      const listed = this.ask(["ls-files", "-z", "-co", "--exclude-standard"])?.split("\0");
      const files = listed ?? walk(this.git.folder);
      const folders = new Set(files.map(dirname));
      return Map.groupBy([...files, ...folders], (file) => basename(file));
    });
    return (byName.get(basename(path)) ?? []).filter((file) => file.endsWith(`/${path}`));
  }

  /** A build's output comes and goes, and is on one machine only. */
  ignores(path: string): boolean {
    return this.once("ignored", () => {
      const args = ["--no-literal-pathspecs", "check-ignore", "-z", "--stdin"];
      return new Set(this.ask(args, this.paths.join("\0"))?.split("\0"));
    }).has(path);
  }

  private refs(): string[] {
    const list = ["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"];
    const isWork = (ref: string): boolean => ref !== "" && !nameOf(ref).startsWith(LOG_BRANCHES);
    return this.once("refs", () => this.ask(list)?.split("\n").filter(isWork) ?? []);
  }

  /** The local branch, or else a remote's. Only names that git has listed are passed back to it. */
  private refOf(branch: string): string | undefined {
    return this.once("branches", () => {
      return new Map(
        this.refs()
          .toReversed()
          .map((ref) => [nameOf(ref), ref]),
      );
    }).get(branch);
  }

  private tree(ref: string | undefined): Map<string, string> {
    return this.once(`tree ${ref}`, () => {
      const rows = (ref && this.ask(["ls-tree", "-rtz", ref])) || "";
      return new Map(
        [...rows.matchAll(/(\w+)\t([^\0]+)\0/g)].map(([, id = "", path = ""]) => [path, id]),
      );
    });
  }

  private once<Answer>(question: string, answer: () => Answer): Answer {
    if (!this.answers.has(question)) this.answers.set(question, answer());
    return this.answers.get(question) as Answer;
  }
}

function nameOf(ref: string): string {
  return ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "");
}

const RAW = ["--raw", "-z", "-M", "--no-abbrev", ...PLAIN_DIFF];

/** Reads `--raw -z`, newest first. */
function changesIn(raw = ""): FileHistory {
  const history: FileHistory = { blobs: new Set(), left: new Map() };
  const fields = raw.split("\0");
  for (let at = 0; at + 1 < fields.length; ) {
    const [, , before = "", after = "", status = ""] = (fields[at++] ?? "").split(" ");
    const path = fields[at++] ?? "";
    const renamed = status.startsWith("R") ? fields[at++] : undefined;
    history.blobs.add(before).add(after);
    if ((renamed || status === "D") && !history.left.has(path)) history.left.set(path, renamed);
  }
  return history;
}

/** The files of a folder with no git, nearest the top first. */
function walk(top: string): string[] {
  const [files, folders]: [string[], string[]] = [[], [""]];
  for (const [read, folder] of folders.entries()) {
    if (read === FOLDERS_READ) break;
    try {
      for (const entry of readdirSync(join(top, folder), { withFileTypes: true })) {
        const isOwn = entry.isDirectory() && !/^(?:\.|node_modules$)/.test(entry.name);
        (isOwn ? folders : files).push(join(folder, entry.name));
      }
    } catch {
      // A folder that cannot be read has no files for us.
    }
  }
  return files;
}

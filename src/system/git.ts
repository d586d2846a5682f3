/** What git says of a worktree. */
import type { Environment } from "./environment.ts";
import { failure, messageOf } from "./errors.ts";

const TIMEOUT_MS = 120_000;

/** Git sets these for its hooks. They would point us at another repository than the folder's. */
const REDIRECTIONS = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;

export function withoutRedirections({ variables }: Environment): Environment["variables"] {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !REDIRECTIONS.test(name)));
}

/** Turns off each way in which git, ssh or a credential manager would ask a person. */
export const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
} as const;

interface Options {
  input?: string | Uint8Array;
  variables?: Record<string, string>;
}

export interface GitResult {
  ok: boolean;
  output: Buffer;
  /** Git's own words, when it failed. */
  error: string;
}

export class Git {
  constructor(
    private readonly env: Environment,
    readonly folder: string,
  ) {}

  /** The same git, in another repository. */
  at(folder: string): Git {
    return new Git(this.env, folder);
  }

  attempt(args: readonly string[], { input, variables }: Options = {}): GitResult {
    // Looking must not take the index's lock from another session, nor start a monitor that the
    // repository names.
    const words = [
      "--no-optional-locks",
      "--literal-pathspecs",
      "-c",
      "core.fsmonitor=false",
      ...args,
    ];
    // Slow to load, and a shared write seldom needs it.
    const { spawnSync } = process.getBuiltinModule("node:child_process");
    const { status, stdout, stderr, error } = spawnSync("git", words, {
      cwd: this.folder,
      env: { ...withoutRedirections(this.env), GIT_TERMINAL_PROMPT: "0", ...variables },
      input,
      timeout: TIMEOUT_MS,
      maxBuffer: 64 << 20,
    });
    const said = `${stderr ?? ""}`.trim() || (status === 0 ? "" : `${stdout ?? ""}`.trim());
    return {
      ok: status === 0 && !error,
      output: stdout ?? Buffer.alloc(0),
      error: error ? messageOf(error) : said,
    };
  }

  bytes(args: readonly string[], options?: Options): Buffer {
    const { ok, output, error } = this.attempt(args, options);
    if (ok) return output;
    throw failure(
      "git_failed",
      `git ${args[0]} failed in ${this.folder}: ${error}`,
      "Make `git status` work there.",
    );
  }

  /** A one-line answer, or null where git has none. */
  value(...args: string[]): string | null {
    const { ok, output } = this.attempt(args);
    return (ok && output.toString().trim()) || null;
  }

  /** The items of a command that was given `-z`. */
  items(...args: string[]): string[] {
    return this.bytes(args).toString().split("\0").filter(Boolean);
  }

  branch(): string | null {
    return this.value("symbolic-ref", "-q", "HEAD")?.replace(/^refs\/heads\//, "") ?? null;
  }

  head(): string | null {
    return this.value("rev-parse", "-q", "--verify", "HEAD^{commit}");
  }

  /** Every path that differs from HEAD. A rename is both of its names. */
  dirty(): string[] {
    const lines = this.items(
      "status",
      "--porcelain=v1",
      "-z",
      "--untracked-files=all",
      "--no-renames",
    );
    return [...new Set(lines.map((line) => line.slice(3)))];
  }
}

import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export const REPOSITORY = join(import.meta.dirname, "..", "..");
export const BINARY = process.env.STEWARD_BINARY ?? join(REPOSITORY, "dist", "handoff-steward");

export const DENO = [
  join(REPOSITORY, "node_modules", "deno", "deno"),
  "run",
  "-A",
  join(REPOSITORY, "src", "main.ts"),
];

/** Deno keeps what it has compiled in one folder for all sandboxes, and looks for no update. */
export const DENO_ENV = {
  DENO_DIR: join(REPOSITORY, "dist", "deno-cache"),
  DENO_NO_UPDATE_CHECK: "1",
};

const ON_DENO = process.env.STEWARD_RUNTIME === "deno";

/** The words that start the product. */
export const COMMAND = ON_DENO ? DENO : [BINARY];

const folders: string[] = [];
const running = new Set<ReturnType<typeof spawn>>();

/** Ends what the tests started and removes their folders. tests/support/setup.ts calls it. */
export function cleanUp() {
  for (const child of running) child.kill("SIGKILL");
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
}

interface RunOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string | Uint8Array;
  /** Leaves standard input open. */
  interactive?: boolean;
  /** Words to put before the product's, such as a wrapper that limits it. */
  prefix?: string[];
  /** The words that start the product, in place of the usual ones. */
  command?: string[];
}

/** A throwaway HOME and project folder, in which the product runs with an emptied environment. */
export class Sandbox {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "steward-")));
  readonly home = join(this.folder, "home");
  readonly project = join(this.folder, "project");
  /** Where `init()` puts the store. */
  readonly root = join(this.project, ".handoff", "demo");
  readonly env: Record<string, string | undefined>;

  constructor(env: Record<string, string | undefined> = {}) {
    folders.push(this.folder);
    mkdirSync(this.home);
    mkdirSync(this.project);
    this.env = {
      HOME: this.home,
      PATH: "/usr/bin:/bin",
      HANDOFF_AUTHOR: "tester",
      ...(ON_DENO && DENO_ENV),
      ...env,
    };
  }

  /** A sandbox with a store. */
  static async withStore(env: Record<string, string | undefined> = {}) {
    const sandbox = new Sandbox(env);
    await sandbox.init();
    return sandbox;
  }

  init(...more: string[]) {
    return this.ok(["init", "--goal-id", "demo", "--goal", "Ship the video pipeline", ...more]);
  }

  /** The same surroundings, for code that is called in this process. */
  get environment() {
    return { cwd: this.project, variables: this.env, now: () => new Date() };
  }

  start(args: string[], options: RunOptions = {}) {
    const [program, ...rest] = [
      ...(options.prefix ?? []),
      ...(options.command ?? COMMAND),
      ...args,
    ];
    const child = spawn(program, rest, {
      cwd: options.cwd ?? this.project,
      env: { ...this.env, ...options.env },
    });
    running.add(child);
    const output = { stdout: "", stderr: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
    child.stdin.on("error", () => {});
    if (!options.interactive) child.stdin.end(options.input);
    const finished = new Promise<Outcome>((resolve, reject) => {
      child.on("error", reject).on("close", (code) => {
        running.delete(child);
        resolve(new Outcome(code, output.stdout, output.stderr));
      });
    });
    return { child, output, finished };
  }

  run(args: string[], options: RunOptions = {}) {
    return this.start(args, options).finished;
  }

  /** Runs a command that must succeed, and returns its JSON. */
  async ok(args: string[], options: RunOptions = {}) {
    const outcome = await this.run(["--json", ...args], options);
    if (outcome.code !== 0)
      throw new Error(
        `${args.join(" ")}: exit ${outcome.code}\n${outcome.stdout}${outcome.stderr}`,
      );
    return outcome.json;
  }

  submit(proposal: unknown, options: RunOptions = {}) {
    return this.run(["submit", "--proposal", "-"], { ...options, input: JSON.stringify(proposal) });
  }

  write(path: string, content: string | Uint8Array) {
    const file = join(this.project, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  read(path: string) {
    return readFileSync(join(this.project, path), "utf8");
  }

  git(args: string[], cwd = this.project) {
    const identity = [
      "-c",
      "user.name=Tester",
      "-c",
      "user.email=tester@example.com",
      "-c",
      "init.defaultBranch=main",
    ];
    return execFileSync("git", [...identity, ...args], {
      cwd,
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  }
}

export class Outcome {
  constructor(
    readonly code: number | null,
    readonly stdout: string,
    readonly stderr: string,
  ) {}

  get json() {
    return JSON.parse(this.stdout);
  }

  get lines() {
    return this.stdout
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  get error() {
    return JSON.parse(this.stderr).error;
  }
}

/** Waits for a condition. The limit only keeps a broken test from hanging. */
export async function until(condition: () => unknown, what = "a condition") {
  const limit = Date.now() + 60_000;
  while (!(await condition())) {
    if (Date.now() > limit) throw new Error(`Gave up waiting for ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

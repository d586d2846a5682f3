/** One person's machine in the demo: a HOME and a clone of its own, and no other environment. */
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";

export class Machine {
  readonly home: string;
  readonly project: string;
  private readonly path: string;

  constructor(
    private readonly binary: string,
    scratch: string,
    private readonly person: string,
  ) {
    this.home = join(scratch, person);
    this.project = join(this.home, "video");
    this.path = [binary, Bun.which("git") ?? "/usr/bin/git"].map(dirname).join(":");
    mkdirSync(this.project, { recursive: true });
  }

  /** Runs a program in the project, and returns all that it printed. */
  async run(words: readonly string[], { exit = 0, input = "" } = {}): Promise<string> {
    const child = Bun.spawn([...words], {
      cwd: this.project,
      env: { HOME: this.home, PATH: `${this.path}:/usr/bin:/bin`, GIT_CONFIG_NOSYSTEM: "1" },
      stdin: new Blob([input]),
      stderr: "pipe",
    });
    const [stdout, stderr, code] = await Promise.all([
      new Response(child.stdout).text(),
      new Response(child.stderr).text(),
      child.exited,
    ]);
    const output = stdout + stderr;
    if (code !== exit)
      throw new Error(`${words.join(" ")} exited ${code}, not ${exit}:\n${output}`);
    return output;
  }

  git(...args: string[]): Promise<string> {
    const identity = [`user.name=${this.person}`, `user.email=${this.person}@example.com`];
    return this.run(["git", ...identity.flatMap((setting) => ["-c", setting]), ...args]);
  }

  /** Runs a command of the product, and prints it with its output once it has ended. */
  async type(args: readonly string[], exit = 0): Promise<void> {
    const output = await this.run([this.binary, ...args, "--output", "text"], { exit });
    const typed = args.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ");
    console.log(`${this.person}$ handoff-steward ${typed}`);
    console.log(output.replaceAll(this.home, "~"));
  }
}

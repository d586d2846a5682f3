/** A team's bare repository, reached by its path or by smart HTTP on loopback. */
import { once } from "node:events";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "./ports.ts";
import { Sandbox } from "./sandbox.ts";

export const GIT_USER = "member";
export const GIT_PASSWORD = "pass-word-4-git";

/** Where `share --git` puts the store that `Sandbox.init` makes. */
export const BRANCH = "refs/heads/handoff-steward/demo";

/**
 * A remote reached by path is only `up` or `down`. `drop-ack` lets the next push land, answers it
 * with an error, and is then up. `drop-ack-and-vanish` then cuts every connection until `up`.
 */
type Mode = "up" | "down" | "hanging" | "read-only" | "drop-ack" | "drop-ack-and-vanish";

export class GitRemote {
  /** The host's own HOME and folders. Its server ends with the other processes of the tests. */
  private readonly host = new Sandbox();
  readonly path = join(this.host.folder, "team.git");
  private server?: ReturnType<Sandbox["start"]>;

  private constructor(private readonly port?: number) {}

  /** The remote has one commit, on `main`. */
  static async create(over: "path" | "http" = "path") {
    const remote = new GitRemote(over === "http" ? freePort() : undefined);
    const { host, path } = remote;
    host.git(["init", "--bare", "--template=", path]);
    host.write("README.md", "The video pipeline\n");
    const inProject = ["--git-dir", path, "--work-tree", host.project];
    host.git([...inProject, "add", "README.md"]);
    host.git([...inProject, "commit", "--message", "Start"]);
    await remote.set("up");
    return remote;
  }

  get url() {
    return this.port ? `http://127.0.0.1:${this.port}/team.git` : this.path;
  }

  /** Runs git in the bare repository. */
  git(args: string[]) {
    return this.host.git(["--git-dir", this.path, ...args]);
  }

  /** The lines of the log, as the branch has them now. */
  events(): string[] {
    return this.git(["grep", "-h", "--text", "", BRANCH, "--", "log"]).split("\n");
  }

  /** A machine whose project is a clone. `flags` are those of `git clone`. */
  clone(env: Record<string, string | undefined> = {}, flags: string[] = []) {
    const one = new Sandbox(env);
    if (this.port) this.signIn(one);
    one.git(["clone", "--quiet", ...flags, this.url, one.project]);
    return one;
  }

  /** Stores the password with a credential helper, in the machine's own git config. */
  signIn(one: Sandbox, password = GIT_PASSWORD) {
    const line = `http://${GIT_USER}:${password}@127.0.0.1%3a${this.port}\n`;
    writeFileSync(join(one.home, ".git-credentials"), line);
    one.git(["config", "--global", "credential.helper", "store"]);
  }

  signOut(one: Sandbox) {
    one.git(["config", "--global", "--unset", "credential.helper"]);
  }

  /** Each HTTP request so far, as `METHOD /path`. */
  requests(): string[] {
    const file = join(this.host.folder, "requests");
    return existsSync(file) ? readFileSync(file, "utf8").trimEnd().split("\n") : [];
  }

  async set(mode: Mode) {
    if (!this.port) return this.move(mode);
    writeFileSync(join(this.host.folder, "mode"), mode);
    if (mode === "down") await this.stop();
    else if (!this.server) await this.serve();
  }

  /** Ends the HTTP server, if there is one. */
  async stop() {
    this.server?.child.kill("SIGKILL");
    await this.server?.finished;
    this.server = undefined;
  }

  private async serve() {
    const args = [this.host.folder, String(this.port), `${GIT_USER}:${GIT_PASSWORD}`];
    const command = [process.execPath, join(import.meta.dirname, "git-http.ts")];
    const server = this.host.start(args, { command, interactive: true });
    this.server = server;
    const ended = await Promise.race([server.finished, once(server.child.stdout, "data")]);
    if ("stderr" in ended) throw new Error(`The git server ended: ${ended.stderr}`);
  }

  private move(mode: Mode) {
    const away = `${this.path}-away`;
    if (mode === "down") renameSync(this.path, away);
    else if (mode !== "up") throw new Error(`Only a remote over HTTP can be ${mode}`);
    else if (existsSync(away)) renameSync(away, this.path);
  }
}

import { type Sandbox, until } from "./sandbox.ts";

type Started = ReturnType<Sandbox["start"]>;

/** A running `serve`, and a client of it. */
export class Served {
  private constructor(
    readonly process: Started,
    readonly url: string,
    readonly token: string,
  ) {}

  static async start(
    sandbox: Sandbox,
    args = ["--port", "0"],
    options: Parameters<Sandbox["start"]>[1] = {},
  ) {
    const started = sandbox.start(["serve", ...args], options);
    await until(
      () => started.output.stdout.includes("\n") || started.child.exitCode !== null,
      "the server",
    );
    if (!started.output.stdout)
      throw new Error(`serve did not start: ${(await started.finished).stderr}`);
    const { url, token } = JSON.parse(started.output.stdout);
    return new Served(started, url, token);
  }

  get link() {
    return `${this.url}/#token=${this.token}`;
  }

  fetch(path: string, { headers, ...init }: RequestInit = {}) {
    return fetch(this.url + path, {
      ...init,
      headers: { authorization: `Bearer ${this.token}`, ...headers },
    });
  }

  async send(path: string, init?: RequestInit) {
    const response = await this.fetch(path, init);
    const text = await response.text();
    const lines = text
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    return { status: response.status, headers: response.headers, text, lines, json: lines[0] };
  }

  get(path: string, headers?: Record<string, string>) {
    return this.send(path, { headers });
  }

  post(path: string, body: unknown, headers?: Record<string, string>) {
    return this.send(path, { method: "POST", body: JSON.stringify(body), headers });
  }

  stop() {
    this.process.child.kill("SIGTERM");
    return this.process.finished;
  }

  async [Symbol.asyncDispose]() {
    await this.stop();
  }
}

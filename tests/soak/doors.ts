/**
 * The three ways in. `send` gives the answer, or nothing if a kill took it. `process` is what a
 * kill would hit now.
 */
import { createInterface } from "node:readline";
import type { Sandbox } from "../support/sandbox.ts";

/** Only a kill may end a process that owes an answer. */
async function requireKilled({ child, finished }) {
  const { code, stderr } = await finished;
  if (child.signalCode !== "SIGKILL")
    throw new Error(
      `${child.spawnargs.join(" ")} ended with ${child.signalCode ?? code}: ${stderr}`,
    );
}

export class CommandLine {
  readonly name = "cli";
  process;

  constructor(private readonly box: Sandbox) {}

  async send(author: string, command: string, { section, content, title, id, ...flags }) {
    const words =
      command === "submit" ? ["add", section, content.text] : [...command.split(" "), title ?? id];
    const options = Object.entries({ ...flags, replaces: content?.replaces, as: author }).flatMap(
      ([name, value]) =>
        value === undefined ? [] : [`--${name.replace("_", "-")}`, String(value)],
    );
    const started = this.box.start([...words, ...options, "--json"]);
    this.process = started;
    const { stdout, stderr } = await started.finished;
    // What a process printed before it was killed has been acknowledged all the same.
    const printed = stdout || stderr;
    return /^\{.*\}\n$/s.test(printed) ? JSON.parse(printed) : requireKilled(started);
  }

  async close() {}
}

/** Speaks the protocol itself, so that a kill can also come while the server starts. */
export class McpServer {
  readonly name = "mcp";
  process;
  private replies;
  private lastId = 0;

  constructor(private readonly box: Sandbox) {}

  async send(author_ref: string, command: string, fields) {
    if (!this.process && !(await this.start())) return undefined;
    const [name, action] = command === "submit" ? ["submit_proposal"] : command.split(" ");
    const given = { ...fields, action, author_ref };
    return (await this.request("tools/call", { name, arguments: given }))?.structuredContent;
  }

  async close() {
    this.process?.child.stdin.end();
    await this.process?.finished;
  }

  private async start() {
    this.process = this.box.start(["mcp"], { interactive: true });
    this.replies = createInterface(this.process.child.stdout)[Symbol.asyncIterator]();
    const clientInfo = { name: "soak", version: "1.0.0" };
    const opening = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
    if (!(await this.request("initialize", opening))) return false;
    this.write({ method: "notifications/initialized" });
    return true;
  }

  private write(message: object) {
    this.process.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  private async request(method: string, params: object) {
    const id = ++this.lastId;
    this.write({ id, method, params });
    for (let line = await this.replies.next(); !line.done; line = await this.replies.next()) {
      const reply = JSON.parse(line.value);
      if (reply.error) throw new Error(`${method} failed: ${line.value}`);
      if (reply.id === id) return reply.result;
    }
    await requireKilled(this.process);
    this.process = undefined;
  }
}

/** One server for all its writers, started again by the first that misses it. */
export class HttpServer {
  readonly name = "http";
  process;
  private address;

  constructor(private readonly box: Sandbox) {}

  async send(author: string, command: string, fields) {
    if (!this.process) this.start();
    const started = this.process;
    const address = await this.address;
    try {
      const response = await fetch(`${address.url}/v1/${command.replace(" ", "/")}`, {
        method: "POST",
        headers: { authorization: `Bearer ${address.token}` },
        body: JSON.stringify({ ...fields, as: author }),
      });
      return await response.json();
    } catch (error) {
      if (address && !started.child.killed) throw error;
      await requireKilled(started);
      if (this.process === started) this.process = undefined;
    }
  }

  async close() {
    this.process?.child.kill("SIGTERM");
    await this.process?.finished;
  }

  private start() {
    this.process = this.box.start(["serve", "--port", "0"]);
    const lines = createInterface(this.process.child.stdout)[Symbol.asyncIterator]();
    this.address = lines.next().then(({ value }) => value && JSON.parse(value));
  }
}

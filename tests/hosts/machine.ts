/**
 * A user's machine with one real client, a project with a store, and our own installer run on it.
 */
import { execFileSync, spawn } from "node:child_process";
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { CLIENTS, NODE } from "./clients.ts";
import { ScriptedModel, type Step } from "./scripted-model.ts";

if (Object.keys(networkInterfaces()).some((name) => name !== "lo") || !process.env.HOST_CLIENTS) {
  throw new Error(
    "These tests start real clients, and run only without a network: npm run test:hosts",
  );
}

export const DECISION = "Frames are stored as AVIF";

interface Options {
  judge?: "jev" | "local";
  /** Further words for `install`. */
  install?: string[];
  /** Variables that move the client's config folder. They are given the home folder. */
  moved?: { from: string; to: string; variables: (home: string) => Record<string, string> };
}

export async function machine(id: string, { judge = "local", install = [], moved }: Options = {}) {
  const client = CLIENTS[id];
  const model = new ScriptedModel();
  const jev = new JevStandIn();
  const sandbox = new Sandbox({
    HANDOFF_AUTHOR: undefined,
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    TERM: "dumb",
  });

  // Every host has to get the link's path right, in its settings and in its shell.
  const binary = join(sandbox.folder, "1.0", "handoff-steward");
  const onPath = join(sandbox.folder, `my "own" $HOME 工具's`, "handoff-steward");
  for (const path of [binary, onPath]) mkdirSync(dirname(path));
  copyFileSync(BINARY, binary);
  symlinkSync(binary, onPath);
  Object.assign(
    sandbox.env,
    client.env(model.url),
    judge === "jev" && jev.env,
    moved?.variables(sandbox.home),
  );
  sandbox.env.PATH = `${dirname(onPath)}:/usr/bin:/bin`;

  for (const [path, content] of Object.entries(client.settings(model.url))) {
    const file = join(sandbox.home, moved ? path.replace(moved.from, moved.to) : path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }
  sandbox.git(["init"]);
  sandbox.git(["commit", "--allow-empty", "-m", "Start"]);
  await sandbox.init();
  await sandbox.ok(["add", "decisions", DECISION]);
  const installed = JSON.parse(
    execFileSync(onPath, ["install", ...install], {
      cwd: sandbox.project,
      env: sandbox.env,
      encoding: "utf8",
    }),
  );
  jev.requests.length = 0;

  function start(command: string[], cwd = sandbox.project) {
    const env = { ...sandbox.env, PWD: cwd, PATH: `${sandbox.env.PATH}:${dirname(NODE)}` };
    const child = spawn(command[0], command.slice(1), { cwd, env, timeout: 280_000 });
    const log = { text: "" };
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => (log.text += text));
    return { child, log, finished: new Promise((resolve) => child.on("exit", resolve)) };
  }

  /** Runs one session. `seen[n]` is what the model was shown after n steps. */
  async function session(steps: Step[], { command = client.command, cwd = sandbox.project } = {}) {
    model.play(steps);
    const { child, log, finished } = start(command, cwd);
    child.stdin.end();
    const code = await finished;
    if (code !== 0) throw new Error(`${id} exited with ${code}:\n${log.text}`);
    return { seen: model.requests, log: log.text };
  }

  const stop = () => [model, jev].forEach((server) => void server[Symbol.dispose]());
  return { sandbox, client, model, jev, binary, installed, start, session, [Symbol.dispose]: stop };
}

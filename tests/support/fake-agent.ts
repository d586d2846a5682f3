/**
 * Small `claude`, `codex` and `gemini` programs that print what the real ones were seen to print.
 */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "./sandbox.ts";

export interface Script {
  /** Printed as JSON lines. */
  events?: object[];
  stderr?: string;
  code?: number;
  /** It starts a child, and both stay. */
  hangs?: boolean;
}

const claudeResult = (fields: object) => ({
  type: "result",
  subtype: "success",
  is_error: false,
  api_error_status: null,
  usage: { input_tokens: 30, cache_read_input_tokens: 70, output_tokens: 7 },
  modelUsage: { "claude-haiku-5-5": {} },
  ...fields,
});

const geminiStats = {
  input_tokens: 100,
  output_tokens: 7,
  models: { "gemini-3.5-flash-lite": {} },
};

/** What each client prints when its model says this. */
export const SAYS: Record<string, (text: string) => Script> = {
  claude: (result) => ({
    events: [
      { type: "system", subtype: "init" },
      claudeResult({
        result,
        structured_output: result[0] === "{" ? JSON.parse(result) : undefined,
      }),
    ],
  }),
  codex: (text) => ({
    events: [
      { type: "turn.started" },
      { type: "item.completed", item: { id: "item_0", type: "agent_message", text } },
      { type: "turn.completed", usage: { input_tokens: 100, output_tokens: 7 } },
    ],
  }),
  gemini: (text) => ({
    stderr: "Warning: 256-color support not detected.\n",
    events: [
      { type: "message", role: "user", content: "The notes" },
      { type: "message", role: "assistant", content: text.slice(0, 5), delta: true },
      { type: "message", role: "assistant", content: text.slice(5), delta: true },
      { type: "result", status: "success", stats: geminiStats },
    ],
  }),
};

/** What each client prints when its provider refuses with this status, or cannot be reached. */
export const FAILS: Record<string, (status: number | null, words: string) => Script> = {
  claude: (api_error_status, result) => ({
    code: 1,
    events: [claudeResult({ is_error: true, api_error_status, result })],
  }),
  codex(status, words) {
    const message = status ? `unexpected status ${status}: ${words}` : words;
    const failed = { type: "turn.failed", error: { message } };
    return { code: 1, events: [{ type: "error", message }, failed] };
  },
  gemini(status, words) {
    const error = { type: "Error", message: `[API Error: ${words}]` };
    return {
      code: 1,
      stderr: `_ApiError: ${words}\n    at f (googleQuotaErrors.js:429:1) {\n  status: ${status}\n}\n`,
      events: [{ type: "result", status: "error", error, stats: geminiStats }],
    };
  },
};

const CATALOGUE = { models: [{ slug: "gpt-6-luna", tool_mode: "code_mode_only" }] };

const program = (script: Script, log: string) => `#!${process.execPath}
const fs = require("node:fs");
const script = ${JSON.stringify(script)};
const args = process.argv.slice(2);
if (args[0] === "debug") {
  console.log(${JSON.stringify(JSON.stringify(CATALOGUE))});
  process.exit(0);
}
const stay = [process.execPath, "-e", "setInterval(() => {}, 1000)"];
const pids = script.hangs ? [process.pid, Bun.spawn(stay).pid] : [process.pid];
const input = await Bun.stdin.text();
const call = { args, input, pids, env: process.env, cwd: process.cwd(), files: fs.readdirSync(".") };
fs.writeSync(2, script.stderr ?? "");
fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify(call) + "\\n");
for (const event of script.events ?? []) console.log(JSON.stringify(event));
if (!script.hangs) process.exit(script.code ?? 0);
`;

/** Makes the sandbox's PATH hold only its fake agents, and adds or replaces this one. */
export function fakeAgent(sandbox: Sandbox, name: string, script: Script) {
  const folder = join(sandbox.folder, "agents");
  const log = join(sandbox.folder, `${name}.jsonl`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), program(script, log), { mode: 0o755 });
  sandbox.env.PATH = folder;
  return {
    get calls() {
      const lines = existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : [];
      return lines.map((line) => JSON.parse(line));
    },
  };
}

/** A process that has died but has not been reaped is not running. */
export function isRunning(pid: number) {
  const { stdout } = Bun.spawnSync(["ps", "-o", "stat=", "-p", String(pid)]);
  return /^[^Z]/.test(stdout.toString().trim());
}

/**
 * Installs the real agent clients, and runs tests/hosts in a network namespace that has only
 * loopback. Linux only. HOST_CLIENTS names their folder (about 2 GB). `node` on PATH must be
 * 22.19 or newer. Arguments go to `bun test`.
 */
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { REPOSITORY, run, runOnLoopback } from "./run.ts";

const CLIENTS: string[] = [
  "@anthropic-ai/claude-code@2.1.358",
  "@openai/codex@0.177.3",
  "@google/gemini-cli@0.72.0",
  "@earendil-works/pi-coding-agent@1.10.0",
  "opencode-ai@1.19.5",
  "@moonshot-ai/kimi-code@2.1.0",
  "@xai-official/grok@1.0.41",
  "@github/copilot@1.0.102",
];

const folder = resolve(process.env.HOST_CLIENTS ?? join(REPOSITORY, "dist", "host-clients"));

const node = spawnSync("node", ["-p", "process.versions.node + ' ' + process.execPath"], {
  encoding: "utf8",
});
const [, version = "0.0.0", nodePath] = /^(\S+) (.+)/.exec(node.stdout ?? "") ?? [];
if (!Bun.semver.satisfies(version, ">=22.19")) {
  console.error(`Pi needs Node 22.19 or newer on PATH, not ${version}.`);
  process.exit(1);
}

mkdirSync(folder, { recursive: true });
run("npm", [
  "install",
  "--prefix",
  folder,
  "--ignore-scripts",
  "--no-audit",
  "--no-fund",
  "--save-exact",
  ...CLIENTS,
]);

// Grok ships packed, and its launcher would unpack it into every test's home folder.
const grok = join(folder, `node_modules/@xai-official/grok-linux-${process.arch}/bin/grok`);
if (!existsSync(grok)) {
  writeFileSync(grok, brotliDecompressSync(readFileSync(`${grok}.br`)), { mode: 0o755 });
}

const test = [
  process.execPath,
  "test",
  "--timeout",
  "600000",
  "./tests/hosts/clients.hosts.ts",
  "./tests/hosts/judge.hosts.ts",
  "./tests/hosts/news.hosts.ts",
  "./tests/hosts/rulings.hosts.ts",
  "./tests/hosts/reminder.hosts.ts",
  ...process.argv.slice(2),
];
runOnLoopback(test, { HOST_CLIENTS: folder, HOST_NODE: nodePath });

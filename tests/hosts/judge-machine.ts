/**
 * A user's machine whose judge is one real client. Its gateway and its key are only in its own
 * settings.
 */
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { CLIENTS, NODE } from "./clients.ts";
import { JudgeModel } from "./judge-model.ts";
// It refuses to load where there is a network.
import "./machine.ts";

export const KEY = "sk-dummy-from-settings";

const SETTINGS = {
  claude: (url) => ({
    ".claude/settings.json": JSON.stringify({
      env: { ...CLIENTS.claude.env(url), ANTHROPIC_API_KEY: undefined },
      apiKeyHelper: `echo ${KEY}`,
    }),
  }),
  codex: (url) => ({
    ".codex/config.toml": String(CLIENTS.codex.settings(url)[".codex/config.toml"]).replace(
      'env_key = "MOCK_KEY"',
      `experimental_bearer_token = "${KEY}"\nhttp_headers = { X-Team = "video" }`,
    ),
  }),
  gemini: (url) => ({
    ...CLIENTS.gemini.settings(url),
    ".gemini/.env": `GEMINI_API_KEY=${KEY}\nGOOGLE_GEMINI_BASE_URL=${url}\n`,
  }),
};

export const JUDGES = Object.keys(SETTINGS);

export async function judgeMachine(id: string) {
  const model = new JudgeModel();
  const client = CLIENTS[id];
  const sandbox = new Sandbox({ HANDOFF_AUTHOR: undefined, SHELL: "/bin/bash", LANG: "C.UTF-8" });
  const [bin, temporary] = ["bin", "tmp"].map((name) => join(sandbox.folder, name));
  for (const folder of [bin, temporary]) mkdirSync(folder);
  Object.assign(sandbox.env, { PATH: bin, TMPDIR: temporary, GEMINI_CLI_TRUST_WORKSPACE: "true" });
  symlinkSync(client.command[client.command[0] === NODE ? 1 : 0], join(bin, id));
  symlinkSync(NODE, join(bin, "node"));
  for (const tool of ["git", "sh", "bash", "sleep"]) symlinkSync(Bun.which(tool), join(bin, tool));
  for (const [path, content] of Object.entries(SETTINGS[id](model.url))) {
    mkdirSync(dirname(join(sandbox.home, path)), { recursive: true });
    writeFileSync(join(sandbox.home, path), String(content));
  }
  sandbox.git(["init"]);
  await sandbox.init("--judge", "agent");

  // What `install` wrote into the client's settings then leads to a script that notes each start.
  const installed = join(bin, "handoff-steward");
  const log = join(sandbox.project, "starts.log");
  copyFileSync(BINARY, installed);
  await sandbox.ok(["install"], { command: [installed] });
  const script = `#!/bin/sh\necho "$1 $PWD" >> '${log}'\nexec '${BINARY}' "$@"\n`;
  writeFileSync(`${installed}.new`, script, { mode: 0o755 });
  renameSync(`${installed}.new`, installed);

  return {
    sandbox,
    client,
    model,
    /** The command and the folder of each start of ours by a client. */
    starts: () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []),
    /** The processes that run in a judge's folder. */
    children: () => readdirSync("/proc").filter((pid) => folderOf(pid).startsWith(temporary)),
    folders: () => readdirSync(temporary).filter((name) => name.startsWith("handoff-judge-")),
    [Symbol.dispose]: () => model[Symbol.dispose](),
  };
}

function folderOf(pid: string) {
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return "";
  }
}

/** How each real client is pointed at the scripted model, and what its tools are called. */
import { join } from "node:path";
import type { ToolCall } from "./scripted-model.ts";

const modules = join(process.env.HOST_CLIENTS ?? "", "node_modules");
export const NODE = process.env.HOST_NODE ?? "node";

export interface Client {
  /** The user's settings before our installer runs, by their path in the home folder. */
  settings(url: string): Record<string, string | object>;
  env(url: string): Record<string, string>;
  command: string[];
  /** Words that make `command` go on with the last session. */
  resume: string[];
  read(path: string): ToolCall;
  write(path: string, content: string): ToolCall;
  shell(command: string): ToolCall;
  mcp(tool: string, args: object): ToolCall;
}

export const claudeWith = (...args: string[]) => [
  join(modules, `@anthropic-ai/claude-code-linux-${process.arch}/claude`),
  ...args,
  ...[
    "--permission-mode",
    "acceptEdits",
    "--allowedTools",
    "Bash",
    "Agent",
    "mcp__handoff-steward",
  ],
];

export const codexWith = (...args: string[]) => [
  NODE,
  join(modules, "@openai/codex/bin/codex.js"),
  ...args,
];

export const piWith = (...args: string[]) => [
  NODE,
  join(modules, "@earendil-works/pi-coding-agent/dist/bundle/cli.js"),
  ...["--provider", "mock", "--model", "scripted", ...args],
];

export const CLIENTS: Record<string, Client> = {
  claude: {
    settings: () => ({ ".claude/settings.json": { cleanupPeriodDays: 10 } }),
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
      ENABLE_TOOL_SEARCH: "false",
    }),
    command: claudeWith("-p", "go"),
    resume: ["--continue"],
    read: (file_path) => ({ name: "Read", args: { file_path } }),
    write: (file_path, content) => ({ name: "Write", args: { file_path, content } }),
    shell: (command) => ({ name: "Bash", args: { command } }),
    mcp: (tool, args) => ({ name: `mcp__handoff-steward__${tool}`, args }),
  },

  codex: {
    // The sandbox's usual leave to write in /tmp would cover the whole test.
    settings: (url) => ({
      ".codex/config.toml": `model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"

[sandbox_workspace_write]
exclude_slash_tmp = true
exclude_tmpdir_env_var = true
`,
    }),
    env: () => ({ MOCK_KEY: "dummy" }),
    // The bypass stands in for the user's approval in /hooks, which needs a terminal.
    command: codexWith(
      "exec",
      "-m",
      "gpt-5.5",
      "-s",
      "workspace-write",
      "--dangerously-bypass-hook-trust",
      "go",
    ),
    resume: ["resume", "--last", "go on"],
    read: (path) => ({ name: "view_image", args: { path } }),
    write: (path, content) => ({
      name: "apply_patch",
      args: `*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch\n`,
    }),
    shell: (cmd) => ({ name: "exec_command", args: { cmd, login: false, yield_time_ms: 30_000 } }),
    mcp: (name, args) => ({ namespace: "mcp__handoff_steward", name, args }),
  },

  gemini: {
    settings: () => ({
      ".gemini/settings.json": `{\n  // A key, not a login\n  "security": { "auth": { "selectedType": "gemini-api-key" } }\n}\n`,
    }),
    env: (url) => ({
      GEMINI_API_KEY: "dummy",
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    }),
    command: [
      NODE,
      join(modules, "@google/gemini-cli/bundle/gemini.js"),
      ...["-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", "go"],
    ],
    resume: ["--resume", "latest"],
    read: (file_path) => ({ name: "read_file", args: { file_path } }),
    write: (file_path, content) => ({ name: "write_file", args: { file_path, content } }),
    shell: (command) => ({ name: "run_shell_command", args: { command } }),
    mcp: (tool, args) => ({ name: `mcp_handoff-steward_${tool}`, args }),
  },

  pi: {
    settings: (url) => ({
      ".pi/agent/models.json": {
        providers: {
          mock: {
            baseUrl: `${url}/v1`,
            api: "openai-completions",
            apiKey: "dummy",
            models: [{ id: "scripted" }],
          },
        },
      },
    }),
    env: () => ({ PI_OFFLINE: "1" }),
    command: piWith("-p", "go"),
    resume: ["--continue"],
    read: (path) => ({ name: "read", args: { path } }),
    write: (path, content) => ({ name: "write", args: { path, content } }),
    shell: (command) => ({ name: "bash", args: { command } }),
    mcp: (tool, args) => ({ name: `mcp__handoff_steward__${tool}`, args }),
  },

  opencode: {
    settings: (url) => ({
      ".config/opencode/opencode.jsonc": {
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "dummy" },
            models: { scripted: {} },
          },
        },
      },
    }),
    env: () => ({
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      npm_config_offline: "true",
    }),
    command: [
      join(modules, `opencode-linux-${process.arch}/bin/opencode`),
      "run",
      "-m",
      "mock/scripted",
      "go",
    ],
    resume: ["--continue"],
    read: (filePath) => ({ name: "read", args: { filePath } }),
    write: (filePath, content) => ({ name: "write", args: { filePath, content } }),
    shell: (command) => ({ name: "bash", args: { command, description: "A step" } }),
    mcp: (tool, args) => ({ name: `handoff-steward_${tool}`, args }),
  },

  kimi: {
    settings: (url) => ({
      ".kimi-code/config.toml": `default_model = "scripted"

[providers.mock]
type = "openai"
base_url = "${url}/v1"
api_key = "dummy"

[models.scripted]
provider = "mock"
model = "scripted"
max_context_size = 200000
`,
    }),
    env: () => ({}),
    command: [NODE, join(modules, "@moonshot-ai/kimi-code/dist/main.mjs"), "-p", "go"],
    resume: ["--continue"],
    read: (path) => ({ name: "Read", args: { path } }),
    write: (path, content) => ({ name: "Write", args: { path, content } }),
    shell: (command) => ({ name: "Bash", args: { command } }),
    mcp: (tool, args) => ({ name: `mcp__handoff-steward__${tool}`, args }),
  },

  grok: {
    settings: (url) => ({
      ".grok/config.toml": `[models]
default = "scripted"

[model.scripted]
model = "scripted"
base_url = "${url}/v1"
api_key = "dummy"
`,
    }),
    env: () => ({}),
    command: [
      join(modules, `@xai-official/grok-linux-${process.arch}/bin/grok`),
      ...["-p", "go", "-m", "scripted", "--always-approve"],
    ],
    resume: ["--continue"],
    read: (target_file) => ({ name: "read_file", args: { target_file } }),
    write: (file_path, content) => ({ name: "write", args: { file_path, content } }),
    shell: (command) => ({
      name: "run_terminal_command",
      args: { command, description: "A step" },
    }),
    mcp: (tool, tool_input) => ({
      name: "use_tool",
      args: { tool_name: `handoff-steward__${tool}`, tool_input },
    }),
  },

  copilot: {
    settings: () => ({ ".copilot/config.json": {} }),
    env: (url) => ({
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: "scripted",
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
    }),
    command: [
      join(modules, `@github/copilot-linux-${process.arch}/copilot`),
      ...["-p", "go", "--allow-all-tools"],
    ],
    resume: ["--continue"],
    read: (path) => ({ name: "view", args: { path } }),
    write: (path, file_text) => ({ name: "create", args: { path, file_text } }),
    shell: (command) => ({ name: "bash", args: { command, description: "A step" } }),
    mcp: (tool, args) => ({ name: `handoff-steward-${tool}`, args }),
  },
};

/**
 * What each host expects, written apart from src/agents/hosts so that the contract suite checks one
 * against the other.
 */

const claudeStyle = (event, tool_name, tool_input, cwd) => ({
  session_id: "s1",
  cwd,
  hook_event_name: event,
  tool_name,
  tool_input,
});
const nestedBrief = (output) => JSON.parse(output).hookSpecificOutput.additionalContext;
const SHARED = ".agents/skills";
const standard = (key) => (file) => {
  const { command, args } = file[key]["handoff-steward"];
  return [command, ...args];
};
/** Each takes the parsed file and an event, and gives [matcher, command] pairs. */
const nested = (top) => (file, event) =>
  (file[top][event] ?? []).flatMap((group) =>
    (group.hooks ?? [group]).map(({ command }) => [group.matcher, command]),
  );
const flat = (file, event) =>
  (file.hooks[event] ?? []).map((item) => [item.matcher, item.command ?? item.bash]);
const CLAUDE_EVENTS = { guard: "PreToolUse", after: "PostToolUse", start: "SessionStart" };

export const EXPECTED = {
  claude: {
    mark: ".claude",
    readsSkills: [".claude/skills"],
    mcp: [".claude.json", ".mcp.json"],
    server: standard("mcpServers"),
    hooks: [".claude/settings.json", ".claude/settings.local.json"],
    handlers: nested("hooks"),
    events: { ...CLAUDE_EVENTS, failed: "PostToolUseFailure" },
    writers: { Write: "file_path", Edit: "file_path", NotebookEdit: "notebook_path" },
    shell: ["Bash", "command"],
    payload: claudeStyle,
    brief: nestedBrief,
    notice: nestedBrief,
  },
  codex: {
    mark: ".codex",
    readsSkills: [SHARED, ".codex/skills"],
    mcp: [".codex/config.toml", ".codex/config.toml"],
    server: standard("mcp_servers"),
    forwardsKey: (file) =>
      file.mcp_servers["handoff-steward"].env_vars.includes("TYPESAFE_API_KEY"),
    hooks: [".codex/hooks.json", ".codex/hooks.json"],
    handlers: nested("hooks"),
    events: CLAUDE_EVENTS,
    writers: {
      apply_patch: (path) => ({
        command: `*** Begin Patch\n*** Update File: ${path}\n@@\n+x\n*** End Patch\n`,
      }),
    },
    shell: ["Bash", "command"],
    payload: claudeStyle,
    brief: nestedBrief,
    notice: nestedBrief,
  },
  gemini: {
    mark: ".gemini/settings.json",
    readsSkills: [SHARED, ".gemini/skills"],
    mcp: [".gemini/settings.json", ".gemini/settings.json"],
    server: standard("mcpServers"),
    forwardsKey: (file) =>
      file.mcpServers["handoff-steward"].env.TYPESAFE_API_KEY === "$TYPESAFE_API_KEY",
    hooks: [".gemini/settings.json", ".gemini/settings.json"],
    handlers: nested("hooks"),
    events: { guard: "BeforeTool", after: "AfterTool", start: "SessionStart" },
    writers: { write_file: "file_path", replace: "file_path" },
    shell: ["run_shell_command", "command"],
    payload: claudeStyle,
    brief: nestedBrief,
    notice: nestedBrief,
    blocksOnFailure: true,
  },
  cursor: {
    mark: ".cursor",
    readsSkills: [SHARED, ".cursor/skills", ".claude/skills", ".codex/skills"],
    mcp: [".cursor/mcp.json", ".cursor/mcp.json"],
    server: standard("mcpServers"),
    forwardsKey: (file) =>
      /^\$\{env:TYPESAFE_API_KEY\}$/.test(file.mcpServers["handoff-steward"].env.TYPESAFE_API_KEY),
    hooks: [".cursor/hooks.json", ".cursor/hooks.json"],
    handlers: (file, event) => (file.version === 1 ? flat(file, event) : []),
    events: {
      guard: "preToolUse",
      after: "postToolUse",
      failed: "postToolUseFailure",
      start: "sessionStart",
    },
    writers: { Write: "file_path", Delete: "file_path" },
    shell: ["Shell", "command"],
    payload: (hook_event_name, tool_name, tool_input, cwd) => ({
      ...{ hook_event_name, tool_name, tool_input },
      ...{ conversation_id: "s1", cursor_version: "3.0", cwd: "", workspace_roots: [cwd] },
    }),
    allow: {},
    brief: (output) => JSON.parse(output).additional_context,
    notice: (output) => JSON.parse(output).additional_context,
  },
  pi: {
    mark: ".pi/agent",
    readsSkills: [SHARED, ".pi/agent/skills"],
    mcp: [".pi/agent/mcp.json", ".pi/mcp.json"],
    server: standard("mcpServers"),
    hooks: [".pi/agent/extensions/handoff-steward.ts", ".pi/extensions/handoff-steward.ts"],
  },
  opencode: {
    mark: ".config/opencode",
    readsSkills: [SHARED, ".config/opencode/skills", ".claude/skills"],
    mcp: [".config/opencode/opencode.json", "opencode.json"],
    server: (file) => file.mcp["handoff-steward"].command,
    hooks: [".config/opencode/plugins/handoff-steward.js", ".opencode/plugins/handoff-steward.js"],
  },
  kimi: {
    mark: ".kimi-code",
    readsSkills: [SHARED, ".kimi-code/skills"],
    mcp: [".kimi-code/mcp.json", ".kimi-code/mcp.json"],
    server: standard("mcpServers"),
    hooks: [".kimi-code/config.toml"],
    handlers: (file, wanted) =>
      file.hooks
        .filter(
          ({ event, matcher, command, timeout, ...other }) =>
            event === wanted && Object.keys(other).length === 0,
        )
        .map(({ matcher, command }) => [matcher, command]),
    events: { ...CLAUDE_EVENTS, failed: "PostToolUseFailure", start: "UserPromptSubmit" },
    writers: { Write: "path", Edit: "path", WriteFile: "path", StrReplaceFile: "path" },
    shell: ["Bash", "command"],
    payload: (...parts) => ({ ...claudeStyle(...parts), client_type: "cli" }),
    brief: (output) => output,
  },
  antigravity: {
    mark: ".gemini/antigravity-cli",
    readsSkills: [".gemini/config/skills", ".gemini/skills"],
    mcp: [".gemini/config/mcp_config.json", ".agents/mcp_config.json"],
    server: standard("mcpServers"),
    hooks: [".gemini/config/hooks.json", ".agents/hooks.json"],
    handlers: nested("handoff-steward"),
    events: CLAUDE_EVENTS,
    writers: {
      write_to_file: "TargetFile",
      replace_file_content: "TargetFile",
      multi_replace_file_content: "TargetFile",
    },
    shell: ["run_command", "CommandLine"],
    payload: (_, name, args, cwd) => ({
      toolCall: name && { name, args },
      conversationId: "s1",
      workspacePaths: [cwd],
    }),
    allow: { decision: "ask" },
    denial: (reason) => ({ decision: "deny", reason }),
    brief: (output) => JSON.parse(output).injectSteps[0].ephemeralMessage,
    blocksOnFailure: true,
  },
  grok: {
    mark: ".grok",
    readsSkills: [SHARED, ".grok/skills", ".claude/skills", ".cursor/skills"],
    mcp: [".grok/config.toml", ".grok/config.toml"],
    server: standard("mcp_servers"),
    hooks: [".grok/hooks/handoff-steward.json", ".grok/hooks/handoff-steward.json"],
    handlers: nested("hooks"),
    events: { guard: "PreToolUse", after: "PostToolUse" },
    notice: nestedBrief,
    showsOfDenial: 256,
    writers: { search_replace: "file_path" },
    shell: ["run_terminal_command", "command"],
    payload: (_, toolName, toolInput, cwd) => ({
      hookEventName: "pre_tool_use",
      toolName,
      toolInput,
      cwd,
      workspaceRoot: cwd,
    }),
  },
  copilot: {
    mark: ".copilot",
    readsSkills: [SHARED, ".copilot/skills"],
    mcp: [".copilot/mcp-config.json", ".github/mcp.json"],
    server: standard("mcpServers"),
    forwardsKey: (file) =>
      /^\$\{?TYPESAFE_API_KEY/.test(file.mcpServers["handoff-steward"].env.TYPESAFE_API_KEY),
    hooks: [".copilot/hooks/handoff-steward.json", ".github/hooks/handoff-steward.json"],
    handlers: (file, event) => (file.version === 1 ? flat(file, event) : []),
    events: { guard: "preToolUse", after: "postToolUse", start: "sessionStart" },
    writers: { create: "path", edit: "path" },
    shell: ["bash", "command"],
    payload: (_, toolName, args, cwd) => ({
      sessionId: "s1",
      cwd,
      toolName,
      toolArgs: JSON.stringify(args),
    }),
    brief: (output) => JSON.parse(output).additionalContext,
    notice: (output) => JSON.parse(output).additionalContext,
    denial: (reason) => ({ permissionDecision: "deny", permissionDecisionReason: reason }),
    blocksOnFailure: true,
  },
};

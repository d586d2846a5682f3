import { type Host, NAME } from "./host.ts";
import {
  atStart,
  atStop,
  blockStop,
  byEvent,
  references,
  TIMEOUT_SECONDS,
  withPrompt,
} from "./shapes.ts";

export const copilot: Host = {
  id: "copilot",
  name: "Copilot CLI",
  evidence: "run",
  executables: ["copilot"],
  folder: { path: ".copilot", movedBy: ["COPILOT_HOME", "."] },
  skills: { own: { user: "skills", project: ".github/skills" }, readsShared: ["user", "project"] },
  mcp: {
    file: { user: "mcp-config.json", project: ".github/mcp.json" },
    key: "mcpServers",
    entry: (command, args) => ({
      type: "local",
      command,
      args,
      tools: ["*"],
      env: references((name) => `\${${name}}`),
    }),
  },
  hooks: {
    file: { user: `hooks/${NAME}.json`, project: `.github/hooks/${NAME}.json` },
    ownFile: true,
    wires: [
      { hook: "guard", event: "preToolUse" },
      { hook: "file-changed", event: "postToolUse" },
      { hook: "file-changed", event: "postToolUseFailure" },
      ...atStart("sessionStart"),
      withPrompt("userPromptSubmitted"),
      atStop("agentStop"),
    ],
    list: byEvent,
    item: ({ hook }, bash) => ({ type: "command", bash, timeoutSec: TIMEOUT_SECONDS[hook] }),
    requires: { version: 1 },
    failureBlocks: "always",
  },
  dialect: {
    sign: "toolArgs",
    hookVariable: "COPILOT_PROJECT_DIR",
    // After exit 2 its model reads only that the hook failed.
    deny: (reason) => ({ permissionDecision: "deny", permissionDecisionReason: reason }),
    context: (text) => ({ additionalContext: text }),
    notice: (text) => ({ additionalContext: text }),
    goOn: blockStop,
  },
};

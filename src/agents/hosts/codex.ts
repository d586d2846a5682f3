import { NETWORK_VARIABLES } from "../../system/network.ts";
import type { Host } from "./host.ts";
import {
  additionalContext,
  aroundTools,
  atStart,
  atStop,
  blockStop,
  FORWARDED,
  nested,
  withPrompt,
} from "./shapes.ts";

export const codex: Host = {
  id: "codex",
  name: "Codex",
  evidence: "run",
  executables: ["codex"],
  folder: { path: ".codex", movedBy: ["CODEX_HOME", "."] },
  skills: {
    own: { user: "skills", project: ".codex/skills" },
    readsShared: ["user", "moved", "project"],
  },
  mcp: {
    file: { user: "config.toml", project: ".codex/config.toml" },
    key: "mcp_servers",
    // Not `required`: with it, a binary that has gone would keep Codex from starting.
    entry: (command, args) => ({
      command,
      args,
      env_vars: [...FORWARDED, ...NETWORK_VARIABLES, "CODEX_HOME"],
    }),
  },
  hooks: {
    file: { user: "hooks.json", project: ".codex/hooks.json" },
    wires: [
      ...aroundTools("PreToolUse", "PostToolUse", "apply_patch|Write|Edit|Bash"),
      ...atStart("SessionStart", "SubagentStart"),
      withPrompt("UserPromptSubmit"),
      atStop("Stop"),
    ],
    ...nested(),
    approval:
      "Codex skips a new or changed hook until you approve it: start codex and open /hooks.",
  },
  dialect: {
    context: additionalContext("SessionStart"),
    notice: additionalContext("PostToolUse"),
    goOn: blockStop,
  },
};

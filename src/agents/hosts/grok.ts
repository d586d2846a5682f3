import { type Host, NAME } from "./host.ts";
import { additionalContext, aroundTools, atStop, blockStop, nested } from "./shapes.ts";

export const grok: Host = {
  id: "grok",
  name: "Grok",
  evidence: "run",
  executables: ["grok"],
  folder: { path: ".grok", movedBy: ["GROK_HOME", "."] },
  skills: {
    own: { user: "skills", project: ".grok/skills" },
    readsShared: ["user", "moved", "project"],
  },
  mcp: {
    file: { user: "config.toml", project: ".grok/config.toml" },
    key: "mcp_servers",
    entry: (command, args) => ({ command, args }),
  },
  hooks: {
    file: { user: `hooks/${NAME}.json`, project: `.grok/hooks/${NAME}.json` },
    ownFile: true,
    // Grok ignores what a hook prints at the start of a session, so none runs there.
    wires: [
      ...aroundTools(
        "PreToolUse",
        ["PostToolUse", "PostToolUseFailure"],
        "Write|Edit|Bash|search_replace|run_terminal_command",
      ),
      atStop("Stop"),
    ],
    ...nested(),
  },
  dialect: {
    sign: "workspaceRoot",
    longestReason: 250,
    notice: additionalContext("PostToolUse"),
    goOn: blockStop,
  },
};

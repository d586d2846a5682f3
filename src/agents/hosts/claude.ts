import type { Host } from "./host.ts";
import {
  additionalContext,
  aroundTools,
  atStart,
  atStop,
  blockStop,
  nested,
  withPrompt,
} from "./shapes.ts";

export const claude: Host = {
  id: "claude",
  name: "Claude Code",
  evidence: "run",
  executables: ["claude"],
  folder: { path: ".claude", movedBy: ["CLAUDE_CONFIG_DIR", "."], marks: [".", "../.claude.json"] },
  skills: { own: { user: "skills", project: ".claude/skills" }, readsShared: [] },
  mcp: {
    file: { user: "../.claude.json", moved: ".claude.json", project: ".mcp.json" },
    key: "mcpServers",
    entry: (command, args) => ({ type: "stdio", command, args }),
  },
  hooks: {
    // The command holds a path of this machine, so in a project it goes into the file that is not
    // committed.
    file: { user: "settings.json", project: ".claude/settings.local.json" },
    // SessionStart fires again after a compaction.
    wires: [
      ...aroundTools(
        "PreToolUse",
        ["PostToolUse", "PostToolUseFailure"],
        "Write|Edit|MultiEdit|NotebookEdit|Bash",
      ),
      ...atStart("SessionStart", "SubagentStart"),
      withPrompt("UserPromptSubmit"),
      atStop("Stop"),
    ],
    ...nested(),
    // Copilot runs a project's Claude hooks too.
    failureBlocks: "in a project",
  },
  dialect: {
    context: additionalContext("SessionStart"),
    notice: additionalContext("PostToolUse"),
    goOn: blockStop,
  },
};

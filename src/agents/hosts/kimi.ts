import type { Host } from "./host.ts";
import { aroundTools, atStart, atStop, matching, TIMEOUT_SECONDS } from "./shapes.ts";

const WRITERS = "Write|Edit|Bash|WriteFile|StrReplaceFile|Shell";

/** The reminder knows a claim for this session's by the call that made it. */
const WATCHED = `${WRITERS}|mcp__handoff-steward__.*`;

export const kimi: Host = {
  id: "kimi",
  name: "Kimi",
  evidence: "run",
  executables: ["kimi"],
  folder: { path: ".kimi-code", movedBy: ["KIMI_CODE_HOME", "."] },
  legacyFolder: { path: ".kimi", movedBy: ["KIMI_SHARE_DIR", "."] },
  skills: {
    own: { user: "skills", project: ".kimi-code/skills" },
    readsShared: ["user", "moved", "project"],
  },
  mcp: {
    file: { user: "mcp.json", project: ".kimi-code/mcp.json" },
    key: "mcpServers",
    entry: (command, args) => ({ command, args }),
  },
  hooks: {
    file: { user: "config.toml" },
    wires: [
      ...aroundTools("PreToolUse", ["PostToolUse", "PostToolUseFailure"], WRITERS, WATCHED),
      ...atStart("UserPromptSubmit", "SessionStart", "PostCompact"),
      atStop("Stop"),
    ],
    list: () => ["hooks"],
    // Any further key makes Kimi refuse its whole config.
    item: (wire, command) => ({
      event: wire.event,
      ...matching(wire),
      command,
      timeout: TIMEOUT_SECONDS[wire.hook],
    }),
  },
  dialect: { context: (text) => text, briefsOn: "UserPromptSubmit", goOn: "exit 2" },
};

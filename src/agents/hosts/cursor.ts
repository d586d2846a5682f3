import type { Host } from "./host.ts";
import {
  aroundTools,
  atStart,
  atStop,
  byEvent,
  matching,
  references,
  TIMEOUT_SECONDS,
  withPrompt,
} from "./shapes.ts";

export const cursor: Host = {
  id: "cursor",
  name: "Cursor",
  evidence: "documented",
  executables: ["cursor-agent", "cursor"],
  folder: { path: ".cursor" },
  skills: { own: { user: "skills", project: ".cursor/skills" }, readsShared: ["user", "project"] },
  mcp: {
    file: { user: "mcp.json", project: ".cursor/mcp.json" },
    key: "mcpServers",
    entry: (command, args) => ({ command, args, env: references((name) => `\${env:${name}}`) }),
  },
  hooks: {
    file: { user: "hooks.json", project: ".cursor/hooks.json" },
    wires: [
      // Not afterFileEdit: it would take an edit in first, and its output reaches nobody.
      ...aroundTools("preToolUse", ["postToolUse", "postToolUseFailure"], "Write|Delete|Shell"),
      ...atStart("sessionStart"),
      withPrompt("beforeSubmitPrompt"),
      atStop("stop"),
    ],
    list: byEvent,
    item: (wire, command) => ({ command, ...matching(wire), timeout: TIMEOUT_SECONDS[wire.hook] }),
    requires: { version: 1 },
  },
  dialect: {
    sign: "cursor_version",
    // It wants JSON, and this grants nothing.
    noObjection: {},
    context: (text) => ({ additional_context: text }),
    notice: (text, event) => (event === "afterFileEdit" ? undefined : { additional_context: text }),
    goOn: (reason) => ({ followup_message: reason }),
  },
};

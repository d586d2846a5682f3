import { type Host, NAME } from "./host.ts";
import { aroundTools, atStart, atStop, handler } from "./shapes.ts";

export const antigravity: Host = {
  id: "antigravity",
  name: "Antigravity",
  evidence: "documented",
  executables: ["agy"],
  folder: { path: ".gemini/config", marks: ["../antigravity-cli"] },
  skills: { own: { user: "skills", project: ".agents/skills" }, readsShared: ["project"] },
  mcp: {
    file: { user: "mcp_config.json", project: ".agents/mcp_config.json" },
    key: "mcpServers",
    entry: (command, args) => ({ command, args }),
  },
  hooks: {
    file: { user: "hooks.json", project: ".agents/hooks.json" },
    // Its tools change names between releases, so every call is looked at.
    wires: [
      ...aroundTools("PreToolUse", "PostToolUse", "*", "*"),
      ...atStart("SessionStart"),
      atStop("Stop"),
    ],
    list: ({ event }) => [NAME, event],
    item: (wire, command) =>
      wire.matcher
        ? { matcher: wire.matcher, hooks: [handler(wire, command)] }
        : handler(wire, command),
    failureBlocks: "always",
  },
  dialect: {
    sign: "workspacePaths",
    deny: (reason) => ({ decision: "deny", reason }),
    // It has no word for "no opinion": `{}` denies, and "allow" approves in the user's place.
    noObjection: { decision: "ask" },
    context: (text) => ({ injectSteps: [{ ephemeralMessage: text }] }),
    goOn: (reason) => ({ decision: "continue", reason }),
  },
};

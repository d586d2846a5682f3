import type { Fields, Host, Location } from "./host.ts";
import {
  additionalContext,
  aroundTools,
  atStart,
  atStop,
  blockStop,
  nested,
  references,
  withPrompt,
} from "./shapes.ts";

const settings: Location = { user: "settings.json", project: ".gemini/settings.json" };

export const gemini: Host = {
  id: "gemini",
  name: "Gemini CLI",
  evidence: "run",
  executables: ["gemini"],
  // Antigravity keeps its files in the same folder.
  folder: { path: ".gemini", movedBy: ["GEMINI_CLI_HOME", ".gemini"], marks: ["settings.json"] },
  skills: { own: { user: "skills", project: ".gemini/skills" }, readsShared: ["user", "project"] },
  mcp: {
    file: settings,
    key: "mcpServers",
    entry: (command, args) => ({ command, args, env: references((name) => `$${name}`) }),
  },
  hooks: {
    file: settings,
    wires: [
      ...aroundTools("BeforeTool", "AfterTool", "write_file|replace|run_shell_command"),
      ...atStart("SessionStart"),
      withPrompt("BeforeAgent"),
      atStop("AfterAgent"),
    ],
    ...nested(1000),
    failureBlocks: "always",
  },
  dialect: {
    context: additionalContext("SessionStart"),
    notice: additionalContext("AfterTool"),
    // When a tool fails, the model reads its error and nothing else.
    dropsNotice: ({ tool_response }) => Boolean((tool_response as Fields | undefined)?.error),
    goOn: blockStop,
  },
};

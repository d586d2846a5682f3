import { type Host, NAME } from "./host.ts";

export const pi: Host = {
  id: "pi",
  name: "Pi",
  evidence: "run",
  executables: ["pi"],
  folder: { path: ".pi/agent", movedBy: ["PI_CODING_AGENT_DIR", "."] },
  skills: {
    own: { user: "skills", project: ".pi/skills" },
    readsShared: ["user", "moved", "project"],
  },
  mcp: {
    file: { user: "mcp.json", project: ".pi/mcp.json" },
    key: "mcpServers",
    // Otherwise the tools hide behind Pi's `codemode`.
    entry: (command, args) => ({ command, args, exposure: "direct" }),
  },
  hooks: {
    file: { user: `extensions/${NAME}.ts`, project: `.pi/extensions/${NAME}.ts` },
    ownFile: true,
    module: "pi",
  },
  dialect: { context: (text) => text, notice: (text) => text, goOn: (reason) => reason },
};

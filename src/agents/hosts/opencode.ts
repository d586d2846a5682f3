import { type Host, NAME } from "./host.ts";

const CONFIG: string[] = ["opencode.jsonc", "opencode.json"];

export const opencode: Host = {
  id: "opencode",
  name: "OpenCode",
  evidence: "run",
  executables: ["opencode"],
  folder: { path: ".config/opencode", movedBy: ["XDG_CONFIG_HOME", "opencode"] },
  skills: {
    own: { user: "skills", project: ".opencode/skills" },
    readsShared: ["user", "moved", "project"],
  },
  mcp: {
    file: { user: CONFIG, project: CONFIG },
    key: "mcp",
    entry: (command, args) => ({ type: "local", command: [command, ...args] }),
  },
  hooks: {
    file: { user: `plugins/${NAME}.js`, project: `.opencode/plugins/${NAME}.js` },
    ownFile: true,
    module: "opencode",
  },
  dialect: { context: (text) => text, notice: (text) => text },
};

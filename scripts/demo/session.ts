/** Plays Claude Code's part: it runs the hooks that `install` wrote, with that host's payloads. */
import { join } from "node:path";
import type { Machine } from "./machine.ts";

interface Settings {
  hooks: Record<string, { hooks: { command: string }[] }[]>;
}

interface HookAnswer {
  hookSpecificOutput: { additionalContext: string };
}

export class Session {
  constructor(
    private readonly machine: Machine,
    private readonly id: string,
  ) {}

  start(): Promise<void> {
    return this.fire("SessionStart", "starts", { source: "startup" });
  }

  read(file: string): Promise<void> {
    const tool_input = { file_path: join(this.machine.project, file) };
    return this.fire("PostToolUse", `reads ${file}`, { tool_name: "Read", tool_input });
  }

  /** Prints what the event's hooks add to the model's context. */
  private async fire(event: string, doing: string, fields: object): Promise<void> {
    const { home, project } = this.machine;
    const settings: Settings = await Bun.file(join(home, ".claude", "settings.json")).json();
    const payload = { hook_event_name: event, session_id: this.id, cwd: project, ...fields };
    const told: string[] = [];
    for (const { command } of settings.hooks[event]?.flatMap(({ hooks }) => hooks) ?? []) {
      const input = JSON.stringify(payload);
      const output = await this.machine.run(["/bin/sh", "-c", command], { input });
      if (output)
        told.push((JSON.parse(output) as HookAnswer).hookSpecificOutput.additionalContext);
    }
    const context = told.join("\n").replace(/^/gm, "  | ").replace(/ +$/gm, "");
    const said = told.length > 0 ? `tells it:\n${context}` : "has nothing to say.";
    console.log(`claude:${this.id} ${doing}. The ${event} hook ${said}\n`);
  }
}

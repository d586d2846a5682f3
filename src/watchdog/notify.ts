import { spawn } from "node:child_process";
import { once } from "node:events";
import type { EscalationBrief } from "../gate/rulings/escalation-brief.ts";
import type { Store } from "../store/store.ts";

const TIME_LIMIT_MS = 30_000;

/**
 * Runs the user's command with the brief on its standard input, so that no agent's words reach a
 * shell.
 */
export async function notify(
  command: string,
  store: Store,
  brief: EscalationBrief,
  signal: AbortSignal,
): Promise<void> {
  const child = spawn("/bin/sh", ["-c", command], {
    cwd: store.env.cwd,
    env: { ...store.env.variables, HANDOFF_STORE: store.root, HANDOFF_ESCALATION: brief.id },
    // Standard output is the watchdog's own report.
    stdio: ["pipe", 2, 2],
    timeout: TIME_LIMIT_MS,
    killSignal: "SIGKILL",
    signal,
  });
  // A command need not read the brief.
  child.stdin?.on("error", () => {}).end(`${JSON.stringify(brief)}\n`);
  const [code] = await once(child, "exit");
  if (code !== 0)
    throw new Error(
      `The --notify command ${code === null ? "was cut off" : `exited ${code}`} for ${brief.id}.`,
    );
}

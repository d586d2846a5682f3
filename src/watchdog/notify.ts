import type { EscalationBrief } from "../gate/rulings/escalation-brief.ts";
import type { Store } from "../store/store.ts";
import { inShell } from "../system/program.ts";
import { runProgram } from "../system/run.ts";

const TIME_LIMIT_SECONDS = 30;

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
  // What it prints goes to standard error, because standard output is the watchdog's own report.
  const { code } = await runProgram(inShell(command), {
    cwd: store.env.cwd,
    variables: { ...store.env.variables, HANDOFF_STORE: store.root, HANDOFF_ESCALATION: brief.id },
    input: `${JSON.stringify(brief)}\n`,
    ungrouped: true,
    seconds: TIME_LIMIT_SECONDS,
    signal,
  });
  if (code === null) signal.throwIfAborted();
  if (code !== 0)
    throw new Error(
      `The --notify command ${code === null ? "was cut off" : `exited ${code}`} for ${brief.id}.`,
    );
}

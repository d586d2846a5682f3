/** Running one shell command within a time limit, and leaving nothing of it behind. */

import type { Environment } from "./environment.ts";
import { inShell } from "./program.ts";
import { type Exit, runProgram } from "./run.ts";

const KEPT_CHARACTERS = 64_000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface Ended extends Exit {
  /** The end of what it printed, on either stream. */
  output: string;
  /** Why we ended it, if we did: its time was up, or this process was sent a signal. */
  stoppedBy?: "time" | NodeJS.Signals;
}

/** Rejects if the command cannot be started. */
export async function runShell(
  command: string,
  cwd: string,
  env: Environment,
  seconds: number,
): Promise<Ended> {
  const stopper = new AbortController();
  let output = "";
  let stoppedBy: Ended["stoppedBy"];
  const stop = (cause: Ended["stoppedBy"]): void => {
    stoppedBy = cause;
    stopper.abort();
  };
  const listeners = SIGNALS.map((signal) => [signal, () => stop(signal)] as const);
  for (const [signal, listener] of listeners) process.on(signal, listener);
  const timer = setTimeout(stop, seconds * 1000, "time");
  try {
    const exit = await runProgram(inShell(command), {
      cwd,
      variables: env.variables,
      signal: stopper.signal,
      onOutput(text) {
        output = (output + text).slice(-KEPT_CHARACTERS);
      },
    });
    // The time may run out while the pipes linger, after the command has ended by itself.
    const inTime = stoppedBy === "time" && exit.code !== null;
    return { ...exit, output, stoppedBy: inTime ? undefined : stoppedBy };
  } finally {
    clearTimeout(timer);
    for (const [signal, listener] of listeners) process.off(signal, listener);
  }
}

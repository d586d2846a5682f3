/** Running one shell command within a time limit, and leaving nothing of it behind. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Environment } from "./environment.ts";

const KEPT_CHARACTERS = 64_000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** A daemon that has left the group may hold the pipes open for ever. */
const LINGER_MS = 1000;

export interface Ended {
  /** Null if a signal ended it. */
  code: number | null;
  signal: NodeJS.Signals | null;
  /** The end of what it printed, on either stream. */
  output: string;
  /** Why we ended it, if we did: its time was up, or this process was sent a signal. */
  stoppedBy?: "time" | NodeJS.Signals;
}

/** Rejects if the command cannot be started. */
export async function runShell(command: string, cwd: string, env: Environment, seconds: number): Promise<Ended> {
  // In a process group of its own, so that whatever it starts can be ended with it.
  const child = spawn("/bin/sh", ["-c", command], {
    cwd,
    env: env.variables,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const streams = [child.stdout, child.stderr];
  let output = "";
  let stoppedBy: Ended["stoppedBy"];
  const stop = (cause?: Ended["stoppedBy"]): void => {
    stoppedBy = cause ?? stoppedBy;
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // Nothing of it is left.
    }
  };
  for (const stream of streams) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-KEPT_CHARACTERS);
    });
  }
  const listeners = SIGNALS.map((signal) => [signal, () => stop(signal)] as const);
  for (const [signal, listener] of listeners) process.on(signal, listener);
  let timer = setTimeout(stop, seconds * 1000, "time");
  const closed = Promise.withResolvers<unknown>();
  child.on("close", closed.resolve);
  try {
    const [code, signal] = await once(child, "exit");
    clearTimeout(timer);
    stop();
    timer = setTimeout(closed.resolve, LINGER_MS);
    await closed.promise;
    return { code, signal, output, stoppedBy };
  } finally {
    clearTimeout(timer);
    for (const [signal, listener] of listeners) process.off(signal, listener);
    for (const stream of streams) stream.destroy();
  }
}

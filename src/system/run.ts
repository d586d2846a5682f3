/**
 * Running a program. It gets a process group of its own, so that nothing of it is left behind, even
 * if this process is killed.
 */

import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Environment } from "./environment.ts";
import { inShell } from "./program.ts";

/** A daemon that has left the group may hold the pipes open for ever. */
const LINGER_MS = 1000;

/**
 * Only this process holds the other end of descriptor 3, so the read returns when it dies.
 * The watcher is forked twice, or a program that waits for all its children would wait for it.
 */
const WATCHED = `
( { read -r _ <&3; [ -z "$1" ] || command -p rm -rf -- "$1"; kill -9 0; } >/dev/null 2>&1 & )
shift
exec "$@" 3<&-`;

export interface Launch {
  cwd: string;
  variables: Environment["variables"];
  input?: string;
  /** A folder to remove if this process dies first. */
  scratch?: string;
  /** Start it in our own group instead, and let whatever it starts live on. */
  ungrouped?: boolean;
  /** The time limit. */
  seconds?: number;
  /** Ends the program early. */
  signal?: AbortSignal;
  /** Without this, both its streams go to our standard error. */
  onOutput?(text: string, stream: "stdout" | "stderr"): void;
}

export interface Exit {
  /** Null if a signal ended it. */
  code: number | null;
  signal: NodeJS.Signals | null;
  timedOut: boolean;
}

/** Rejects if nothing can be started in the folder. */
export async function runProgram(command: readonly string[], launch: Launch): Promise<Exit> {
  const grouped = !launch.ungrouped;
  const [program = "", ...args] = grouped
    ? [...inShell(WATCHED), "sh", launch.scratch ?? "", ...command]
    : command;
  const input = launch.input === undefined ? "ignore" : "pipe";
  const output = launch.onOutput ? "pipe" : 2;
  const child = spawn(program, args, {
    cwd: launch.cwd,
    env: launch.variables,
    detached: grouped,
    stdio: grouped ? [input, output, output, "pipe"] : [input, output, output],
  });
  const stop = (): void => {
    try {
      if (grouped && child.pid) process.kill(-child.pid, "SIGKILL");
      else child.kill("SIGKILL");
    } catch {
      // Nothing of it is left.
    }
  };
  const drained = (["stdout", "stderr"] as const).map((name) => {
    child[name]?.setEncoding("utf8").on("data", (text: string) => launch.onOutput?.(text, name));
    return child[name] && new Promise((resolve) => child[name]?.on("close", resolve));
  });
  // A program that fails early does not read its input.
  for (const stream of child.stdio) stream?.on("error", () => {});
  child.stdin?.end(launch.input);
  launch.signal?.addEventListener("abort", stop);
  if (launch.signal?.aborted) stop();
  let late = false;
  const expire = (): void => {
    late = true;
    stop();
  };
  let timer = launch.seconds === undefined ? undefined : setTimeout(expire, launch.seconds * 1000);
  try {
    const [code, signal] = await once(child, "exit");
    clearTimeout(timer);
    stop();
    const lingered = new Promise((resolve) => {
      timer = setTimeout(resolve, LINGER_MS);
    });
    await Promise.race([Promise.all(drained), lingered]);
    return { code, signal, timedOut: late && code === null };
  } finally {
    clearTimeout(timer);
    launch.signal?.removeEventListener("abort", stop);
    for (const stream of child.stdio) stream?.destroy();
  }
}

/** Background work for a process that must not wait. */
import { runtime } from "#runtime";
import type { Environment } from "../system/environment.ts";

/** The author of what the product does by itself. */
export const WATCHDOG = "watchdog";

/** Runs one of our commands on the store as the watchdog, and lets it outlive this process. */
export async function startDetached(
  env: Environment,
  root: string,
  words: readonly string[],
): Promise<{ ended: Promise<unknown> }> {
  const { spawn } = await import("node:child_process");
  const [program = "", ...args] = [...runtime.selfCommand(), ...words, "--root", root];
  const options = { cwd: root, env: env.variables, detached: true, stdio: "ignore" } as const;
  const child = spawn(program, [...args, "--as", WATCHDOG], options);
  child.unref();
  return { ended: new Promise((resolve) => child.on("error", resolve).on("exit", resolve)) };
}

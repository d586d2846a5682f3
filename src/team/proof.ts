/** What stands behind a "done": files that are there, and commands that pass. Both are tried before the lock is taken. */
import { spawn } from "node:child_process";
import { oneLine } from "../document/text.ts";
import type { Environment } from "../environment.ts";
import { refusal } from "../errors.ts";
import type { Delivery } from "../store/views/team-tasks.ts";
import { describeFault, type Place, sight } from "./files.ts";

const CHECK_SECONDS = 600;
const OUTPUT_KEPT = 2000;

export function proveFiles(paths: readonly string[], place: Place): NonNullable<Delivery["files"]> {
  const found = [...new Set(paths)].map((path) => sight(path, place));
  const problems = found.flatMap(({ path, reason }) =>
    reason ? [{ code: reason, path, message: describeFault(path, reason) }] : [],
  );
  if (problems.length === 0) return found.map(({ path, sha256 = "" }) => ({ path, sha256 }));
  const message = `Nothing was recorded. ${problems.map((problem) => problem.message).join(" ")}`;
  throw refusal("unproven", message, `Write the files under ${place.root}, and try again.`, { problems });
}

/** The commands are the caller's own, from this very call. None is ever taken from the log. */
export async function runChecks(commands: readonly string[], folder: string, env: Environment): Promise<void> {
  for (const command of commands) {
    const { exit, output } = await run(command, folder, env);
    if (exit === 0) continue;
    const fate = exit === null ? `was stopped (the limit is ${CHECK_SECONDS} seconds)` : `exited with ${exit}`;
    const message = `The check \`${oneLine(command, 200)}\` ${fate}.`;
    const said = output.trim() && ` It ended with: ${oneLine(output.slice(-300))}`;
    throw refusal("unproven", `Nothing was recorded. ${message}${said}`, "Make it pass, and try again.", {
      problems: [{ code: "check_failed", command, exit, output, message }],
    });
  }
}

function run(command: string, cwd: string, env: Environment): Promise<{ exit: number | null; output: string }> {
  // In a process group of its own, so that whatever it leaves running can be ended with it.
  const child = spawn(command, {
    shell: true,
    cwd,
    env: env.variables,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const stop = (): void => {
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // The whole group has ended by itself.
    }
  };
  // A daemon that has left the group may keep the pipes open for good.
  const ended = (): void => {
    stop();
    setTimeout(() => [child.stdout, child.stderr].map((stream) => stream.destroy()), 1000).unref();
  };
  const signals = ["SIGINT", "SIGTERM"] as const;
  const timer = setTimeout(stop, CHECK_SECONDS * 1000);
  let output = "";
  for (const signal of signals) process.on(signal, stop);
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-OUTPUT_KEPT);
    });
  }
  return new Promise<{ exit: number | null; output: string }>((resolve, reject) => {
    child
      .on("error", reject)
      .on("exit", ended)
      .on("close", (exit) => resolve({ exit, output }));
  }).finally(() => {
    clearTimeout(timer);
    for (const signal of signals) process.off(signal, stop);
  });
}

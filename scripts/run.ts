/** Runs a step of an opt-in suite from the repository's top, and ends the script if it fails. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";

export const REPOSITORY: string = join(import.meta.dirname, "..");

export function run(program: string, args: string[], env: NodeJS.ProcessEnv = process.env): void {
  const { status, error } = spawnSync(program, args, { cwd: REPOSITORY, env, stdio: "inherit" });
  if (error) console.error(`${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/** In a network namespace that has only loopback, and with none of the user's keys. */
export function runOnLoopback(command: string[], variables: NodeJS.ProcessEnv): void {
  const namespace = process.getuid?.() === 0 ? ["--net"] : ["--net", "--map-root-user"];
  run("unshare", [...namespace, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...command], {
    PATH: `${process.env.PATH}:/usr/sbin:/sbin`,
    STEWARD_BINARY: process.env.STEWARD_BINARY,
    ...variables,
  });
}

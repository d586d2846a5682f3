import { execFile } from "node:child_process";
import type { Environment } from "../system/environment.ts";
import { oneLine } from "../text/text.ts";

const TIME_LIMIT_MS = 15_000;

export interface Ran {
  /** The exit code, or what kept it from having one. */
  exit: number | string;
  stdout: string;
  stderr: string;
}

export function runChild(
  [program = "", ...args]: readonly string[],
  env: Environment,
  input = "",
): Promise<Ran> {
  const options = {
    cwd: env.cwd,
    env: env.variables,
    timeout: TIME_LIMIT_MS,
    killSignal: "SIGKILL",
  } as const;
  return new Promise((resolve) => {
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      resolve({
        exit: error?.killed ? "no answer in time" : (error?.code ?? error?.signal ?? 0),
        stdout,
        stderr,
      });
    });
    // A program that does not read its input is judged by its exit.
    child.stdin?.on("error", () => {}).end(input);
  });
}

export function ending({ exit, stderr }: Ran): string {
  return [typeof exit === "number" ? `exit ${exit}` : exit, oneLine(stderr, 200)]
    .filter(Boolean)
    .join(": ");
}

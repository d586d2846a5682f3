import type { Environment } from "../system/environment.ts";
import { messageOf, systemCode } from "../system/errors.ts";
import { runProgram } from "../system/run.ts";
import { oneLine } from "../text/text.ts";

const TIME_LIMIT_SECONDS = 15;
const KEPT_CHARACTERS = 1 << 20;

export interface Ran {
  /** The exit code, or what kept it from having one. */
  exit: number | string;
  stdout: string;
  stderr: string;
}

export async function runChild(
  command: readonly string[],
  env: Environment,
  input = "",
): Promise<Ran> {
  const printed = { stdout: "", stderr: "" };
  try {
    const { code, signal, timedOut } = await runProgram(command, {
      cwd: env.cwd,
      variables: env.variables,
      input,
      ungrouped: true,
      seconds: TIME_LIMIT_SECONDS,
      onOutput(text, stream) {
        printed[stream] = (printed[stream] + text).slice(0, KEPT_CHARACTERS);
      },
    });
    return { exit: timedOut ? "no answer in time" : (code ?? signal ?? 0), ...printed };
  } catch (error) {
    return { exit: systemCode(error) ?? messageOf(error), ...printed };
  }
}

export function ending({ exit, stderr }: Ran): string {
  return [typeof exit === "number" ? `exit ${exit}` : exit, oneLine(stderr, 200)]
    .filter(Boolean)
    .join(": ");
}

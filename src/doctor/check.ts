/** What every check shares: the form of its result, and running another program. */

import type { Environment } from "../system/environment.ts";
import { explain, messageOf, systemCode } from "../system/errors.ts";
import { runProgram } from "../system/run.ts";
import { oneLine } from "../text/text.ts";

export interface Check {
  name: string;
  ok: boolean;
  /** What was found. A failure ends with its fix. */
  detail: string;
  /** Whether its failure makes `doctor` exit 1. The others are warnings. */
  required: boolean;
}

export type CheckResult = Omit<Check, "name">;

export function passed(detail: string, required = true): CheckResult {
  return { ok: true, detail, required };
}

export function failed(problem: string, fix: string, required = true): CheckResult {
  return { ok: false, detail: `${problem} Fix: ${fix}`, required };
}

export function warning(problem: string, fix: string): CheckResult {
  return failed(problem, fix, false);
}

/** A check that throws has failed, and does not stop the others. */
export async function runCheck(
  name: string,
  check: () => CheckResult | Promise<CheckResult>,
): Promise<Check> {
  try {
    return { name, ...(await check()) };
  } catch (thrown) {
    const { message, hint } = explain(thrown);
    return { name, ...failed(message, hint) };
  }
}

const TIME_LIMIT_SECONDS = 15;
const KEPT_CHARACTERS = 1 << 20;

export interface ChildResult {
  /** The exit code, or what kept it from having one. */
  exit: number | string;
  stdout: string;
  stderr: string;
}

export async function runChild(
  command: readonly string[],
  env: Environment,
  input = "",
): Promise<ChildResult> {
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

export function describeExit({ exit, stderr }: ChildResult): string {
  return [typeof exit === "number" ? `exit ${exit}` : exit, oneLine(stderr, 200)]
    .filter(Boolean)
    .join(": ");
}

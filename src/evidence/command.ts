/** Shell commands as evidence. */
import { stripVTControlCharacters } from "node:util";
import type { Environment } from "../system/environment.ts";
import { refusal } from "../system/errors.ts";
import { inShell } from "../system/program.ts";
import { type Exit, runProgram } from "../system/run.ts";
import { maskSecrets } from "../text/secrets.ts";
import { oneLine } from "../text/text.ts";
import { refuseMasked } from "./masking.ts";

/** Far more than is ever shown, so that secrets are masked before one can be cut in two. */
const KEPT_CHARACTERS = 64_000;
const SHOWN_CHARACTERS = 2000;
const REQUIRED_CHECK_SECONDS = 600;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface CheckRunner {
  env: Environment;
  /** The user's own credentials, which are masked in the output along with any other secret. */
  ownKeys: readonly string[];
}

/** `output` is the end of what it printed on either stream. Rejects if it cannot be started. */
export async function runCheck(
  { env, ownKeys }: CheckRunner,
  command: string,
  cwd: string,
  seconds: number,
): Promise<Exit & { output: string }> {
  const interrupt = new AbortController();
  const listeners = SIGNALS.map((name) => [name, () => interrupt.abort(name)] as const);
  for (const [name, listener] of listeners) process.on(name, listener);
  let printed = "";
  try {
    const exit = await runProgram(inShell(command), {
      cwd,
      variables: env.variables,
      seconds,
      signal: interrupt.signal,
      onOutput(text) {
        printed = (printed + text).slice(-KEPT_CHARACTERS);
      },
    });
    return { ...exit, output: maskSecrets(stripVTControlCharacters(printed), ownKeys) };
  } finally {
    for (const [name, listener] of listeners) process.off(name, listener);
    // An interrupted check is no result: the signal goes on to end this process.
    const { aborted, reason } = interrupt.signal;
    if (aborted && process.listenerCount(reason) === 0) process.kill(process.pid, reason);
  }
}

/** Refuses unless every command passes. They are the caller's own, never taken from the log. */
export async function requireChecks(
  runner: CheckRunner,
  commands: readonly string[],
  cwd: string,
): Promise<void> {
  for (const command of commands) refuseMasked(command);
  for (const command of commands) {
    const ran = await runCheck(runner, command, cwd, REQUIRED_CHECK_SECONDS);
    if (ran.code === 0) continue;
    const [exit, output] = [ran.code, ran.output.slice(-SHOWN_CHARACTERS)];
    const stopped = `was stopped (the limit is ${REQUIRED_CHECK_SECONDS} seconds)`;
    const fate = exit === null ? stopped : `exited with ${exit}`;
    const message = `The check \`${oneLine(command, 200)}\` ${fate}.`;
    const said = output.trim() && ` It ended with: ${oneLine(output.slice(-300))}`;
    const problems = [{ code: "check_failed", command, exit, output, message }];
    const hint = "Make it pass, and try again.";
    throw refusal("unproven", `Nothing was recorded. ${message}${said}`, hint, { problems });
  }
}

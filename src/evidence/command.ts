/** A shell command as evidence. */

import { constants } from "node:os";
import { stripVTControlCharacters } from "node:util";
import type { Proof } from "../handoff/record.ts";
import type { Session } from "../handoff/session.ts";
import { messageOf } from "../system/errors.ts";
import { type Ended, runShell } from "../system/shell.ts";
import { maskSecrets } from "../text/secrets.ts";
import { tidy } from "../text/text.ts";

/**
 * The end of the output is where the error is. It is cut after secrets are masked, so that none is
 * cut in two.
 */
const KEPT_CHARACTERS = 4000;
const NOT_STARTED = 127;

export async function runCommand(
  session: Session,
  command: string,
  cwd: string,
  seconds: number,
): Promise<Proof> {
  const proof = (exit_code: number, result: string): Proof => ({
    kind: "command",
    value: command,
    status: exit_code === 0 ? "passed" : "failed",
    exit_code,
    result: tidy(result) || undefined,
  });
  let ended: Ended;
  try {
    ended = await runShell(command, cwd, session.env, seconds);
  } catch (error) {
    return proof(NOT_STARTED, `It could not be started in ${cwd}: ${messageOf(error)}`);
  }
  const { code, signal, output, stoppedBy } = ended;
  // An interrupted command makes no package: the signal goes on to end this process.
  if (stoppedBy && stoppedBy !== "time" && process.listenerCount(stoppedBy) === 0)
    process.kill(process.pid, stoppedBy);
  const said = maskSecrets(stripVTControlCharacters(output), session.ownKeys).slice(
    -KEPT_CHARACTERS,
  );
  const cause = stoppedBy === "time" ? `Stopped at the time limit of ${seconds} s.` : "";
  return proof(code ?? 128 + constants.signals[signal ?? "SIGKILL"], `${said.trimEnd()}\n${cause}`);
}

/** Running one shell command within a time limit, and leaving nothing of it behind. */
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { stripVTControlCharacters } from "node:util";
import { maskSecrets } from "../../document/secrets.ts";
import { tidy } from "../../document/text.ts";
import { messageOf } from "../../errors.ts";
import type { Proof } from "../record.ts";
import type { Session } from "../session.ts";

/** The end of the output is where the error is. More is kept until secrets are masked, so that none is cut in two. */
const KEPT_CHARACTERS = 4000;
const SEEN_CHARACTERS = 64_000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export async function runCommand(session: Session, command: string, cwd: string, seconds: number): Promise<Proof> {
  // In a process group of its own, so that whatever it starts can be ended with it.
  const child = spawn("/bin/sh", ["-c", command], {
    cwd,
    env: session.env.variables,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const endGroup = (): void => {
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // Nothing of it is left.
    }
  };
  const interrupt = (signal: NodeJS.Signals): void => {
    endGroup();
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  };
  let output = "";
  let cause = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-SEEN_CHARACTERS);
    });
  }
  for (const signal of SIGNALS) process.once(signal, interrupt);
  let timer = setTimeout(() => {
    cause = `Stopped at the time limit of ${seconds} s.`;
    endGroup();
  }, seconds * 1000);
  const exit_code = await new Promise<number>((resolve) => {
    child.on("error", (error) => {
      cause = `It could not be started in ${cwd}: ${messageOf(error)}`;
      resolve(127);
    });
    child.on("exit", (code, signal) => {
      const finish = (): void => resolve(code ?? 128 + constants.signals[signal ?? "SIGKILL"]);
      clearTimeout(timer);
      endGroup();
      // A daemon that left the group may hold the pipes open for ever.
      timer = setTimeout(finish, 1000);
      child.on("close", finish);
    });
  });
  clearTimeout(timer);
  for (const signal of SIGNALS) process.off(signal, interrupt);
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
  const said = maskSecrets(stripVTControlCharacters(output), session.ownKeys).slice(-KEPT_CHARACTERS);
  const result = tidy(`${said.trimEnd()}\n${cause}`) || undefined;
  return { kind: "command", value: command, status: exit_code === 0 ? "passed" : "failed", exit_code, result };
}

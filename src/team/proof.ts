/**
 * What stands behind a "done": files that are there, and commands that pass. Both are tried before
 * the lock is taken.
 */

import type { Environment } from "../system/environment.ts";
import { refusal } from "../system/errors.ts";
import { runShell } from "../system/shell.ts";
import { oneLine } from "../text/text.ts";
import { describeFault, type Place, sight } from "./files.ts";
import type { Delivery } from "./fold/tasks.ts";

const CHECK_SECONDS = 600;
const OUTPUT_KEPT = 2000;

export function proveFiles(paths: readonly string[], place: Place): NonNullable<Delivery["files"]> {
  const found = [...new Set(paths)].map((path) => sight(path, place));
  const problems = found.flatMap(({ path, reason }) =>
    reason ? [{ code: reason, path, message: describeFault(path, reason) }] : [],
  );
  if (problems.length === 0) return found.map(({ path, sha256 = "" }) => ({ path, sha256 }));
  const message = `Nothing was recorded. ${problems.map((problem) => problem.message).join(" ")}`;
  throw refusal("unproven", message, `Write the files under ${place.root}, and try again.`, {
    problems,
  });
}

/** The commands are the caller's own, from this very call. None is ever taken from the log. */
export async function runChecks(
  commands: readonly string[],
  folder: string,
  env: Environment,
): Promise<void> {
  for (const command of commands) {
    const { code: exit, output: printed } = await runShell(command, folder, env, CHECK_SECONDS);
    if (exit === 0) continue;
    const output = printed.slice(-OUTPUT_KEPT);
    const fate =
      exit === null ? `was stopped (the limit is ${CHECK_SECONDS} seconds)` : `exited with ${exit}`;
    const message = `The check \`${oneLine(command, 200)}\` ${fate}.`;
    const said = output.trim() && ` It ended with: ${oneLine(output.slice(-300))}`;
    throw refusal(
      "unproven",
      `Nothing was recorded. ${message}${said}`,
      "Make it pass, and try again.",
      {
        problems: [{ code: "check_failed", command, exit, output, message }],
      },
    );
  }
}

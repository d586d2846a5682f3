import { runtime } from "#runtime";
import { NAME } from "../agents/hosts/host.ts";
import type { Environment } from "../system/environment.ts";
import { realPath } from "../system/paths.ts";
import { findOnPath, shellLine } from "../system/program.ts";
import { VERSION } from "../system/version.ts";
import { type Finding, sound, warning } from "./check.ts";

/**
 * The skill and the brief name the program without a path, so an agent's shell has to find this
 * very one.
 */
export function checkBinary(env: Environment): Finding {
  const self = runtime.selfCommand();
  const running = `Version ${VERSION}, at ${shellLine(self)}.`;
  const found = findOnPath(env, NAME);
  if (!found)
    return warning(
      `${running} No ${NAME} is on PATH, where the skill looks.`,
      "add its folder to PATH.",
    );
  if (self.length === 1 && realPath(found) !== realPath(self[0] as string)) {
    return warning(
      `${running} PATH leads to another copy, ${found}.`,
      "remove the one that you do not use.",
    );
  }
  return sound(running, false);
}

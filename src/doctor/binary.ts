import { realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import { runtime } from "#runtime";
import { NAME } from "../agents/hosts/host.ts";
import { type Environment, variable } from "../system/environment.ts";
import { isFile } from "../system/files.ts";
import { shellLine } from "../system/program.ts";
import { VERSION } from "../system/version.ts";
import { type Finding, sound, warning } from "./check.ts";

/**
 * The skill and the brief name the program without a path, so an agent's shell has to find this
 * very one.
 */
export function checkBinary(env: Environment): Finding {
  const self = runtime.selfCommand();
  const running = `Version ${VERSION}, at ${shellLine(self)}.`;
  const found = (variable(env, "PATH")?.split(delimiter) ?? [])
    .map((folder) => join(folder, NAME))
    .find(isFile);
  if (!found)
    return warning(
      `${running} No ${NAME} is on PATH, where the skill looks.`,
      "add its folder to PATH.",
    );
  if (self.length === 1 && realpathSync(found) !== realpathSync(self[0] as string)) {
    return warning(
      `${running} PATH leads to another copy, ${found}.`,
      "remove the one that you do not use.",
    );
  }
  return sound(running, false);
}

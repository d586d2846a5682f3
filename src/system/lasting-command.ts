/** How to start this program from a file that outlives an upgrade. */
import { basename, delimiter, isAbsolute, join, resolve } from "node:path";
import { runtime } from "#runtime";
import { type Environment, variable } from "./environment.ts";
import { isFile } from "./files.ts";
import { realPath } from "./paths.ts";

/**
 * A package manager keeps each version in a folder of its own, and points a link at the newest. So
 * a link that leads here is preferred to our real path: one on PATH, which `doctor` will find too
 * however it is started, or else the one that we were started by.
 */
export function lastingCommand(env: Environment): string[] {
  const [program = "", ...rest] = runtime.selfCommand();
  const real = realPath(program);
  const typed = process.argv0;
  const names = ["handoff-steward", basename(real), basename(typed)];
  const link = (variable(env, "PATH")?.split(delimiter) ?? [])
    .filter((folder) => isAbsolute(folder))
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .concat(typed.includes("/") ? resolve(typed) : [])
    .find((path) => path !== real && isFile(path) && realPath(path) === real);
  return [link ?? program, ...rest];
}

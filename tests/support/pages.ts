/** Running the commands that a page of the manual or the skill shows. */
import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, type Sandbox } from "./sandbox.ts";

/**
 * The commands of a page's `sh` blocks, each with its continued lines and here-document, and the
 * exit code that it notes.
 */
export function commandsIn(page: string) {
  const script = [...page.matchAll(/^```sh\n(.*?)^```$/gms)].map(([, block]) => block).join("");
  const commands = script.split(/^(?=handoff-steward )/m);
  return commands.map((command) => ({
    command,
    exit: Number(/# exit (\d)/.exec(command)?.[1] ?? 0),
  }));
}

export function shellIn(sandbox: Sandbox) {
  const bin = join(sandbox.folder, "bin");
  mkdirSync(bin);
  symlinkSync(BINARY, join(bin, "handoff-steward"));
  // The examples' project has tests that pass.
  writeFileSync(join(bin, "npm"), "#!/bin/sh\n", { mode: 0o755 });
  const env = { ...sandbox.env, PATH: `${bin}:${sandbox.env.PATH}` };
  return (command: string) =>
    spawnSync("/bin/sh", ["-ec", command], { cwd: sandbox.project, env, encoding: "utf8" });
}

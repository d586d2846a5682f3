/** Whether PATH leads to this program, and whether SQLite's lock can be trusted in a folder. */

import { accessSync, constants, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { runtime } from "#runtime";
import { NAME } from "../agents/hosts/host.ts";
import type { Environment } from "../system/environment.ts";
import { realPath } from "../system/paths.ts";
import { findOnPath, shellLine } from "../system/program.ts";
import { VERSION } from "../system/version.ts";
import { ancestors } from "../system/worktree.ts";
import { type CheckResult, passed, runChild, warning } from "./check.ts";

/** npm puts the package's launcher on PATH, and that runs the binary in the package's dist/. */
function leadsTo(found: string, binary: string): boolean {
  const launched = found.endsWith(`/bin/${NAME}`) && join(found, "..", "..", "dist", NAME);
  return binary === found || binary === launched;
}

/** The skill and the brief give the program no path, so an agent's shell must find this copy. */
export function checkBinary(env: Environment): CheckResult {
  const self = runtime.selfCommand();
  const running = `Version ${VERSION}, at ${shellLine(self)}.`;
  const found = findOnPath(env, NAME);
  if (!found)
    return warning(
      `${running} No ${NAME} is on PATH, where the skill looks.`,
      "add its folder to PATH.",
    );
  if (self.length === 1 && !leadsTo(realPath(found), realPath(self[0] as string))) {
    return warning(
      `${running} PATH leads to another copy, ${found}.`,
      "remove the one that you do not use.",
    );
  }
  return passed(running, false);
}

/** Network file systems, and those by which a container or VM reaches its host's files. */
const REMOTE = new RegExp(
  "^(nfs\\d?|cifs|smb\\w*|afpfs|webdav|davfs|afs|ceph|lustre|gpfs|9p|drvfs|virtiofs|" +
    "vboxsf|prl_fs|fakeowner|(mac|osx)fuse|fuse(\\.(?!.*overlay|gocryptfs|encfs).+)?)$",
);

const SYNCED_NAME = new RegExp(
  "\\/(Dropbox(?: \\([^/]*\\))?|OneDrive(?: - [^/]*)?|Google Drive|Nextcloud|ownCloud|" +
    "Nutstore Files|Library\\/(?:CloudStorage|Mobile Documents))(?:\\/|$)",
);
const SYNC_MARKS = [".stfolder", ".dropbox.cache"];

const FIX =
  "move the project or the store (HANDOFF_STORE) to a local disk. " +
  "To work from several machines, use: handoff-steward share --git";

/**
 * Linux prints `DEVICE on PATH type TYPE (…)`, and macOS `DEVICE on PATH (TYPE, …)`. The last mount
 * on a path wins.
 */
async function fileSystemOf(env: Environment, folder: string): Promise<string | undefined> {
  const PATH = [env.variables.PATH ?? [], "/bin", "/sbin"].flat().join(delimiter);
  const { stdout } = await runChild(["mount"], { ...env, variables: { PATH } });
  const mounts = stdout.matchAll(/ on (\/.*?) (?:type (\S+) \(.*|\((\w+)[^(]*)\)$/gm);
  const types = new Map(mounts.map(([, path, linux, mac]) => [path, linux ?? mac]));
  return ancestors(folder)
    .map((path) => types.get(path))
    .find(Boolean);
}

function syncedBy(folder: string): string | undefined {
  const marks = ancestors(folder).flatMap((path) => SYNC_MARKS.map((mark) => join(path, mark)));
  return SYNCED_NAME.exec(folder)?.[1] ?? marks.find((mark) => existsSync(mark));
}

export async function checkFolder(env: Environment, folder: string): Promise<CheckResult> {
  const type = await fileSystemOf(env, folder);
  if (type && REMOTE.test(type)) {
    return warning(
      `${folder} is on a network or shared file system (${type}), whose locks may not hold.`,
      FIX,
    );
  }
  const synced = syncedBy(folder);
  if (synced)
    return warning(
      `${folder} is in a synced folder (${synced}), where the log can be replaced.`,
      FIX,
    );
  try {
    accessSync(folder, constants.W_OK);
  } catch {
    return warning(
      `${folder} cannot be written from here.`,
      "allow writing there, or have agents use the MCP tools.",
    );
  }
  return passed(
    type ? `On a local disk (${type}).` : "In no known synced folder; the disk's type is unknown.",
    false,
  );
}

/** Whether a folder is one in which SQLite's lock can be trusted. */
import { accessSync, constants, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Environment } from "../system/environment.ts";
import { ancestors } from "../system/worktree.ts";
import { type Finding, sound, warning } from "./check.ts";
import { runChild } from "./child.ts";

/**
 * Network file systems, and those through which a container or a virtual machine reaches its host's
 * files.
 */
const REMOTE =
  /^(nfs\d?|cifs|smb\w*|afpfs|webdav|davfs|afs|ceph|lustre|gpfs|9p|drvfs|virtiofs|vboxsf|prl_fs|fakeowner|(mac|osx)fuse|fuse(\.(?!.*overlay|gocryptfs|encfs).+)?)$/;

const SYNCED_NAME =
  /\/(Dropbox(?: \([^/]*\))?|OneDrive(?: - [^/]*)?|Google Drive|Nextcloud|ownCloud|Nutstore Files|Library\/(?:CloudStorage|Mobile Documents))(?:\/|$)/;
const SYNC_MARKS = [".stfolder", ".dropbox.cache"];

const FIX =
  "move the project or the store (HANDOFF_STORE) to a local disk. To work from several machines, use: handoff-steward share";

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

export async function checkFolder(env: Environment, folder: string): Promise<Finding> {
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
  return sound(
    type ? `On a local disk (${type}).` : "In no known synced folder; the disk's type is unknown.",
    false,
  );
}

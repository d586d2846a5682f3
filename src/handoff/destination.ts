/** Where a package is saved. Creating the file takes its name, so no two handoffs share one. */

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { settingsOf } from "../settings/fold.ts";
import { type Environment, homeFolder } from "../system/environment.ts";
import { badInput, systemCode } from "../system/errors.ts";
import { isFile, replaceFile } from "../system/files.ts";
import { realPath } from "../system/paths.ts";
import { ancestors } from "../system/worktree.ts";
import { oneLine } from "../text/text.ts";
import { MARK, packageAt } from "./envelope.ts";
import { findByPackage, HANDOFFS_FOLDER } from "./fold.ts";
import type { HandoffRequest } from "./request.ts";
import type { HandoffCaller } from "./workspace/workspace.ts";
import { absolute, type Workspace } from "./workspace/workspace.ts";

export function globalFolder(env: Environment): string {
  return join(homeFolder(env), ".codex", "handoffs");
}

/** The path that the package gets if it is free. */
export function wantedPath(
  caller: HandoffCaller,
  workspace: Workspace,
  request: HandoffRequest,
  now: Date,
): string {
  const { env, store } = caller;
  const [day, time] = now.toISOString().split("T") as [string, string];
  const ledger = `handoff-${day.replaceAll("-", "")}T${time.slice(0, 8).replaceAll(":", "")}Z.md`;
  const topic =
    basename(workspace.worktree)
      .replace(/[^\p{L}\p{N}._-]+/gu, "-")
      .slice(0, 60) || "handoff";
  const dated = `${day}-${time.slice(0, 5).replace(":", "")}-${topic}.md`;
  const name = request.format === "ledger" ? ledger : request.out ? "HANDOFF.md" : dated;
  if (request.out) {
    // A project's instructions name the place from its top. Only ./ and ../ start from the working
    // folder.
    const out = absolute(
      env,
      /^\.\.?(\/|$)/.test(request.out) ? workspace.base : workspace.worktree,
      request.out,
    );
    const isNamed = /\.md$/i.test(request.out) && !existsSync(`${out}/.`);
    return isNamed
      ? join(usableFolder(dirname(out)), basename(out))
      : join(usableFolder(out), name);
  }
  if (!store) return join(usableFolder(globalFolder(env)), name);
  const setting = store.read(settingsOf).handoff_dir;
  return join(
    usableFolder(
      setting ? absolute(env, workspace.worktree, setting) : join(store.root, HANDOFFS_FOLDER),
    ),
    name,
  );
}

export function usableFolder(folder: string): string {
  const file = ancestors(folder).find(isFile);
  if (!file) return realPath(folder);
  throw badInput(
    "bad_path",
    `${oneLine(file)} is a file, not a folder.`,
    "Name a folder, or a file that ends in .md.",
  );
}

function createNew(path: string, content: string | Uint8Array): boolean {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { flag: "wx" });
    return true;
  } catch (error) {
    if (systemCode(error) === "EEXIST" && existsSync(`${dirname(path)}/.`)) return false;
    throw error;
  }
}

/** Takes the wanted path, or else the first free one of NAME-2.md, NAME-3.md and so on. */
export function reserve(caller: HandoffCaller, wanted: string): string {
  for (let number = 1; ; number++) {
    const path = number === 1 ? wanted : `${wanted.slice(0, -3)}-${number}.md`;
    if (createNew(path, `${MARK} being written -->\n`) || retire(caller, path)) return path;
  }
}

/**
 * A package that is closed and unedited gives up its name. Whoever gets to keep its copy in the
 * store wins the name.
 */
function retire({ store }: HandoffCaller, path: string): boolean {
  const old =
    store && basename(path).toUpperCase().startsWith("HANDOFF.") ? packageAt(path) : undefined;
  if (!store || !old?.intact) return false;
  const { handoff_id } = old.handoff;
  if (!store.read((sql) => findByPackage(sql, handoff_id))?.closed) return false;
  return createNew(retiredPath(store.root, handoff_id), readFileSync(path));
}

export function retiredPath(root: string, handoffId: string): string {
  return join(root, HANDOFFS_FOLDER, `closed-${handoffId}.md`);
}

export function saveAsLatest({ env, warnings }: HandoffCaller, text: string): void {
  const path = join(globalFolder(env), "latest.md");
  if (!existsSync(path) || packageAt(path)?.intact) replaceFile(path, text, { sync: true });
  else warnings.push(`${path} is not ours, or was edited, so it is left as it is.`);
}

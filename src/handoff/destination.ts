/** Where a package is saved. Creating the file takes its name, so no two handoffs share one. */

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { settingsOf } from "../settings/fold.ts";
import type { StoreFolder } from "../store/folder.ts";
import { identityOf } from "../store/identity.ts";
import { isOwn } from "../store/own-marks.ts";
import type { Store } from "../store/store.ts";
import { type Environment, homeFolder } from "../system/environment.ts";
import { badInput, systemCode } from "../system/errors.ts";
import { isFile, replaceFile } from "../system/files.ts";
import { isWithin, realPath } from "../system/paths.ts";
import { shellLine } from "../system/program.ts";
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
    const folder = usableFolder(isNamed ? dirname(out) : out);
    if (!caller.mayRun && !isInProject(caller, workspace, folder)) {
      throw badInput(
        "bad_path",
        `${oneLine(folder)} is not among the project's files, so MCP may not write there.`,
        "Name a folder in the project, or use the command line.",
      );
    }
    return join(folder, isNamed ? basename(out) : name);
  }
  if (!store) return join(usableFolder(globalFolder(env)), name);
  return join(chosenFolder(caller, store, workspace) ?? store.folder.path(HANDOFFS_FOLDER), name);
}

/** `folder` has its links resolved. Git runs what it finds in `.git`. */
function isInProject({ store }: HandoffCaller, { worktree }: Workspace, folder: string): boolean {
  return [worktree, store?.root ?? worktree].some(
    (top) => isWithin(top, folder) && !/(^|\/)\.git(\/|$)/i.test(relative(top, folder)),
  );
}

/** Anybody may have written the setting, so it leaves the project only if this user set it. */
function chosenFolder(
  caller: HandoffCaller,
  store: Store,
  workspace: Workspace,
): string | undefined {
  const setting = store.read(settingsOf).handoff_dir;
  if (!setting) return undefined;
  const folder = realPath(absolute(caller.env, workspace.worktree, setting));
  const own = isOwn(caller.env, ["handoff_dir", store.read(identityOf).store_id, setting]);
  if (isInProject(caller, workspace, folder) || (own && caller.mayRun)) return usableFolder(folder);
  const remedy = own
    ? "Only the command line writes there."
    : `If you want it there: handoff-steward config set handoff_dir ${shellLine([setting])}`;
  caller.warnings.push(
    `handoff_dir leads out of the project, to ${oneLine(folder)}, ` +
      `so the package is in the store. ${remedy}`,
  );
  return undefined;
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

function createNew({ store }: HandoffCaller, path: string, content: string | Uint8Array): boolean {
  if (store && isWithin(store.root, path))
    return store.folder.create(relative(store.root, path), content);
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { flag: "wx" });
    return true;
  } catch (error) {
    if (systemCode(error) === "EEXIST" && existsSync(`${dirname(path)}/.`)) return false;
    throw error;
  }
}

/** Replaces a package, through the store's folder if that is where it lies. */
export function savePackage(folder: StoreFolder | undefined, path: string, text: string): void {
  if (folder && isWithin(folder.root, path))
    folder.write(relative(folder.root, path), text, { sync: true });
  else replaceFile(path, text, { sync: true });
}

/** Takes the wanted path, or else the first free one of NAME-2.md, NAME-3.md and so on. */
export function reserve(caller: HandoffCaller, wanted: string): string {
  for (let number = 1; ; number++) {
    const path = number === 1 ? wanted : `${wanted.slice(0, -3)}-${number}.md`;
    if (createNew(caller, path, `${MARK} being written -->\n`) || retire(caller, path)) return path;
  }
}

/**
 * A package that is closed and unedited gives up its name. Whoever gets to keep its copy in the
 * store wins the name.
 */
function retire(caller: HandoffCaller, path: string): boolean {
  const { store } = caller;
  const old =
    store && basename(path).toUpperCase().startsWith("HANDOFF.") ? packageAt(path) : undefined;
  if (!store || !old?.intact) return false;
  const { handoff_id } = old.handoff;
  if (!store.read((sql) => findByPackage(sql, handoff_id))?.closed) return false;
  return createNew(caller, retiredPath(store.root, handoff_id), readFileSync(path));
}

export function retiredPath(root: string, handoffId: string): string {
  return join(root, HANDOFFS_FOLDER, `closed-${handoffId}.md`);
}

export function saveAsLatest({ env, warnings }: HandoffCaller, text: string): void {
  const path = join(globalFolder(env), "latest.md");
  if (!existsSync(path) || packageAt(path)?.intact) replaceFile(path, text, { sync: true });
  else warnings.push(`${path} is not ours, or was edited, so it is left as it is.`);
}

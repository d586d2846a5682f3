/** The skill on disk: one real folder, and links to it from the hosts that do not look there. */
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { type Environment, homeFolder } from "../../system/environment.ts";
import { isFile, readIfFile } from "../../system/files.ts";
import { from, linkTarget, realPath } from "../../system/paths.ts";
import { NAME, type Site } from "../hosts/host.ts";
import { SKILL_FILES } from "../skill.ts";
import type { Draft } from "./draft.ts";
import { pathOf } from "./sites.ts";
import { refused } from "./syntax.ts";

export function sharedSkill(env: Environment, project?: string): string {
  return join(project ?? homeFolder(env), ".agents", "skills", NAME);
}

/** The skill's place in the host's own folder of skills. */
export function ownSkill(site: Site): string | undefined {
  const folder = pathOf(site, site.host.skills.own);
  return folder && join(folder, NAME);
}

export function readsShared({ host, moved, project }: Site): boolean {
  return host.skills.readsShared.includes(project ? "project" : moved ? "moved" : "user");
}

export function writeSkill(draft: Draft, folder: string): void {
  if (!isOurs(folder)) throw refused(join(folder, "SKILL.md"), "is another skill");
  for (const [file, text] of Object.entries(SKILL_FILES)) draft.write(join(folder, file), text);
}

/** A link is relative, so that it survives a moved project or home folder. */
export function linkSkill(draft: Draft, path: string, shared: string): void {
  if (realPath(path) === realPath(shared)) return;
  // A real folder may hold the user's own files, so it is refreshed where it is.
  if (existsSync(path)) writeSkill(draft, path);
  else draft.link(path, relative(realPath(dirname(path)), realPath(shared)));
}

/** Removes our link, or our files. What else the folder holds stays. */
export function removeSkill(draft: Draft, path: string, shared: string): void {
  const target = linkTarget(path);
  if (target !== undefined && path !== shared) {
    if (realPath(from(dirname(path), target)) === realPath(shared)) draft.link(path, undefined);
  } else if (isFile(join(path, "SKILL.md")) && isOurs(path)) {
    for (const file of Object.keys(SKILL_FILES)) draft.write(join(path, file), undefined);
  }
}

function isOurs(folder: string): boolean {
  const text = readIfFile(join(folder, "SKILL.md"));
  const name = text && /^name:\s*["']?([\w-]+)/m.exec(text)?.[1];
  return !name || name === NAME;
}

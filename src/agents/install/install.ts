/** Planning an installation. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Environment } from "../../system/environment.ts";
import { readIfFile } from "../../system/files.ts";
import { realPath } from "../../system/paths.ts";
import { NAME, type Site } from "../hosts/host.ts";
import { SKILL_FILES } from "../skill.ts";
import { addHooks, hooksIn } from "./command-hooks.ts";
import { MODULE_MARK, moduleText } from "./modules.ts";
import { type InstallItem, type InstallPart, InstallPlan, PARTS } from "./plan.ts";
import { mended, mendOf } from "./receipts.ts";
import { withoutOurs } from "./registered.ts";
import { addServer, serverIn } from "./server.ts";
import { SettingsFile } from "./settings-file.ts";
import { pathOf } from "./sites.ts";
import { linkSkill, ownSkill, readsShared, sharedSkill, writeSkill } from "./skill-folders.ts";
import { refused } from "./syntax.ts";

export interface Extras {
  /** Link the skill into each host's own folder of skills too, where that exists. */
  allDirs?: boolean;
  /** Further folders of skills, which get a copy. */
  targets?: readonly string[];
}

export function planInstall(
  env: Environment,
  sites: readonly Site[],
  parts: readonly InstallPart[] = PARTS,
  extras: Extras = {},
): InstallPlan {
  const plan = new InstallPlan(env);
  const { receipts } = plan;
  for (const site of sites) {
    if (parts.includes("skill")) planSkill(plan, site, extras.allDirs ?? false);
    if (parts.includes("mcp")) planServer(plan, site);
    if (parts.includes("hooks")) planHooks(plan, site);
  }
  if (parts.includes("skill")) {
    const earlier = receipts.skill_targets.filter((folder) => existsSync(join(folder, NAME)));
    receipts.skill_targets = [...new Set([...earlier, ...(extras.targets ?? [])])];
    const refreshed = sites.some(({ project }) => project)
      ? (extras.targets ?? [])
      : receipts.skill_targets;
    for (const folder of refreshed) planCopy(plan, null, join(folder, NAME));
  }
  for (const { host, folder } of sites.filter(({ moved, project }) => moved && !project)) {
    receipts.moved_folders[host.id] = [
      ...new Set([...(receipts.moved_folders[host.id] ?? []), folder]),
    ];
  }
  return plan;
}

function skillState(folder: string): InstallItem["state"] {
  if (!existsSync(join(folder, "SKILL.md"))) return "missing";
  const isCurrent = Object.entries(SKILL_FILES).every(
    ([file, text]) => readIfFile(join(folder, file)) === text,
  );
  return isCurrent ? "current" : "outdated";
}

function planCopy(plan: InstallPlan, agent: string | null, path: string): void {
  plan.add({ agent, part: "skill", path }, () => {
    writeSkill(plan.draft, path);
    return skillState(path);
  });
}

function planSkill(plan: InstallPlan, site: Site, allDirs: boolean): void {
  const shared = sharedSkill(plan.env, site.project);
  const own = ownSkill(site);
  const isShared = readsShared(site);
  if (isShared) planCopy(plan, site.host.id, shared);
  if (site.project && isShared && existsSync(sharedSkill(plan.env))) {
    plan.note(
      "The skill is installed for this user too, so some hosts will list it twice in this project.",
    );
  }
  if (!own || own === shared || (isShared && !existsSync(allDirs ? dirname(own) : own))) return;
  if (isShared && existsSync(own) && realPath(own) !== realPath(shared)) {
    plan.note(
      `${site.host.name} also finds a copy of the skill in ${own}. ` +
        "Delete that folder to have it listed once.",
    );
  }
  plan.add({ agent: site.host.id, part: "skill", path: own }, () => {
    writeSkill(plan.draft, shared);
    linkSkill(plan.draft, own, shared);
    return skillState(own);
  });
}

function planServer(plan: InstallPlan, site: Site): void {
  const path = pathOf(site, site.host.mcp.file);
  if (!path) return;
  plan.add({ agent: site.host.id, part: "mcp", path }, () =>
    editSettings(plan, site, path, (settings) => {
      const wasThere = serverIn(settings, site) !== undefined;
      addServer(settings, site, plan.program);
      return wasThere;
    }),
  );
}

function planHooks(plan: InstallPlan, site: Site): void {
  const { id, name, hooks } = site.host;
  const path = pathOf(site, hooks.file);
  if (!path) {
    plan.note(`${name} has no hooks for one project. Run this without --project to guard it.`);
    return;
  }
  plan.add({ agent: id, part: "hooks", path }, () => {
    if ("module" in hooks) return writeModule(plan, path, moduleText(hooks, plan.program));
    const state = editSettings(plan, site, path, (settings) => {
      const wasThere = hooksIn(settings, hooks).length > 0;
      addHooks(settings, site, hooks, plan.program);
      return wasThere;
    });
    if (hooks.approval && state !== "current") plan.note(hooks.approval);
    return state;
  });
}

function writeModule({ draft }: InstallPlan, path: string, text: string): InstallItem["state"] {
  const before = draft.read(path);
  if (before && !before.includes(MODULE_MARK))
    throw refused(path, "was not written by this program");
  draft.write(path, text);
  return before === undefined ? "missing" : before === text ? "current" : "outdated";
}

/** `edit` says whether an entry of ours was there already. */
function editSettings(
  { draft, receipts }: InstallPlan,
  site: Site,
  path: string,
  edit: (settings: SettingsFile) => boolean,
): InstallItem["state"] {
  const before = draft.read(path);
  const settings = new SettingsFile(path, before);
  const wasThere = edit(settings);
  if (settings.text === before) return "current";
  const real = realPath(path);
  const original =
    before === undefined
      ? undefined
      : mended(withoutOurs(site, path, before), receipts.mends[real]);
  const mend = mendOf(withoutOurs(site, path, settings.text), original);
  draft.write(path, settings.text);
  if (mend) receipts.mends[real] = mend;
  else delete receipts.mends[real];
  return wasThere ? "outdated" : "missing";
}

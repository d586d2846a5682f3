/** Planning the removal of what the installers wrote, and of nothing else. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Environment, homeFolder } from "../../system/environment.ts";
import { readIfFile } from "../../system/files.ts";
import { linkTarget, realPath } from "../../system/paths.ts";
import { NAME, type Site } from "../hosts/host.ts";
import { HOSTS } from "../hosts/index.ts";
import { MODULE_MARK } from "./modules.ts";
import { type InstallItem, InstallPlan } from "./plan.ts";
import { mended } from "./receipts.ts";
import { withoutOurs } from "./registered.ts";
import { SettingsFile } from "./settings-file.ts";
import { candidates, findSites, type SiteFilter } from "./sites.ts";
import { ownSkill, removeSkill, sharedSkill } from "./skill-folders.ts";

export function planUninstall(
  env: Environment,
  filter: SiteFilter,
  targets: readonly string[] = [],
): InstallPlan {
  const plan = new InstallPlan(env);
  const { draft, receipts } = plan;
  const { agents, project } = filter;
  const shared = sharedSkill(env, project);
  const skillAt = (agent: string | null, path: string): void =>
    removing(plan, { agent, part: "skill", path }, () => removeSkill(draft, path, shared));

  // Also the hosts that are no longer found, and the usual folders of those that a variable has
  // moved since.
  const unmoved = {
    ...env,
    variables: { HOME: homeFolder(env), XDG_STATE_HOME: env.variables.XDG_STATE_HOME },
  };
  for (const site of [env, unmoved].flatMap((each) =>
    findSites(each, { ...filter, agents: agents ?? HOSTS }),
  )) {
    const { id: agent, mcp, hooks } = site.host;
    const own = ownSkill(site);
    // A whole folder of skills may be a link to the shared one.
    if (own && (linkTarget(own) || realPath(own) !== realPath(shared))) skillAt(agent, own);
    for (const [part, { file }] of [
      ["mcp", mcp],
      ["hooks", hooks],
    ] as const) {
      for (const path of candidates(site, file))
        removing(plan, { agent, part, path }, () => clear(plan, site, path));
    }
  }

  const others = agents
    ? findSites(env, { project }).filter(({ host }) => !agents.includes(host))
    : [];
  if (others.length === 0) skillAt(null, shared);
  else if (existsSync(shared))
    plan.note(`${shared} stays for the other hosts. Without --agent it goes too.`);

  const copies = agents || project ? targets : [...receipts.skill_targets, ...targets];
  for (const folder of copies) skillAt(null, join(folder, NAME));
  receipts.skill_targets = receipts.skill_targets.filter((folder) => !copies.includes(folder));
  for (const { id } of project ? [] : (agents ?? HOSTS)) delete receipts.moved_folders[id];
  return plan;
}

/** Lists the item only if something of ours was there. */
function removing(plan: InstallPlan, item: Omit<InstallItem, "state">, work: () => void): void {
  plan.add(item, () => {
    const before = plan.changes().length;
    work();
    return plan.changes().length > before ? "current" : undefined;
  });
}

function clear({ draft, receipts }: InstallPlan, site: Site, path: string): void {
  // A file without our name is none of our business, even if it does not parse.
  if (!readIfFile(path)?.includes(NAME)) return;
  const { hooks } = site.host;
  const isOwnFile = hooks.ownFile && candidates(site, hooks.file).includes(path);
  const text = draft.read(path);
  if (text === undefined) return;
  if (isOwnFile && "module" in hooks) {
    if (text.includes(MODULE_MARK)) draft.write(path, undefined);
    return;
  }
  const stripped = withoutOurs(site, path, text);
  if (stripped === text) return;
  const real = realPath(path);
  const isEmptied = isOwnFile && new SettingsFile(path, stripped).get(["hooks"]) === undefined;
  draft.write(path, isEmptied ? undefined : mended(stripped, receipts.mends[real]));
  delete receipts.mends[real];
}

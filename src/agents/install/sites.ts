/** Which hosts are on this machine, and where their files are. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Environment, homeFolder, variable } from "../../system/environment.ts";
import { typedPath } from "../../system/paths.ts";
import { findOnPath } from "../../system/program.ts";
import { codex } from "../hosts/codex.ts";
import type { ConfigFolder, Host, Location, Site } from "../hosts/host.ts";
import { HOSTS } from "../hosts/index.ts";
import { readReceipts } from "./receipts.ts";

export interface SiteFilter {
  /** These hosts, found or not. Left out, every host that is found. */
  agents?: readonly Host[];
  /** Set up this project's folder instead of the user's. */
  project?: string;
  /** Codex homes besides the one that CODEX_HOME names. */
  codexHomes?: readonly string[];
}

/** A config folder that was set up once is found again, even without the variable that named it. */
export function findSites(
  env: Environment,
  { agents, project, codexHomes = [] }: SiteFilter = {},
): Site[] {
  const { moved_folders: remembered } = readReceipts(env);
  return (agents ?? HOSTS).flatMap((host): Site[] => {
    const configs = host.legacyFolder ? [host.folder, host.legacyFolder] : [host.folder];
    const found = configs.flatMap((config) => {
      const site = siteAt(env, host, config);
      return (config.marks ?? ["."]).some((mark) => existsSync(join(site.folder, mark)))
        ? site
        : [];
    });
    for (const folder of [...(remembered[host.id] ?? []), ...(host === codex ? codexHomes : [])]) {
      if (existsSync(folder)) found.push({ host, folder, moved: true });
    }
    const current = siteAt(env, host, host.folder);
    const isWanted = agents !== undefined || host.executables.some((name) => findOnPath(env, name));
    if (isWanted && (found.length === 0 || current.moved)) found.push(current);
    const distinct = [
      ...new Map(found.map((site) => [pathOf(site, host.mcp.file), site])).values(),
    ];
    return project ? distinct.slice(0, 1).map((site) => ({ ...site, project })) : distinct;
  });
}

function siteAt(env: Environment, host: Host, { path, movedBy }: ConfigFolder): Site {
  const named = movedBy && variable(env, movedBy[0]);
  if (!named) return { host, folder: join(homeFolder(env), path), moved: false };
  return { host, folder: resolve(typedPath(env, named), movedBy[1]), moved: true };
}

/** Every path that a location may mean at this site. A host may have none in a project. */
export function candidates({ folder, moved, project }: Site, location: Location): string[] {
  const paths = project
    ? location.project
    : ((moved ? location.moved : undefined) ?? location.user);
  return [paths ?? []].flat().map((path) => join(project ?? folder, path));
}

export function pathOf(site: Site, location: Location): string | undefined {
  const paths = candidates(site, location);
  return paths.find((path) => existsSync(path)) ?? paths.at(-1);
}

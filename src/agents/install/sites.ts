/** Which hosts are on this machine, and where their files are. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Environment, homeFolder, variable } from "../../environment.ts";
import { codex } from "../hosts/codex.ts";
import type { ConfigFolder, Host, Location, Site } from "../hosts/host.ts";
import { HOSTS } from "../hosts/index.ts";
import { typedPath } from "../paths.ts";
import { isOnPath } from "../program.ts";
import { readReceipts } from "./receipts.ts";

export interface Choice {
  /** These hosts, found or not. Left out, every host that is found. */
  agents?: readonly Host[];
  /** Set up this project's folder instead of the user's. */
  project?: string;
  /** Codex homes besides the usual one and those named on earlier runs. */
  codexHomes?: readonly string[];
}

export function findSites(env: Environment, { agents, project, codexHomes = [] }: Choice = {}): Site[] {
  const furtherHomes = [...readReceipts(env).codex_homes.filter((folder) => existsSync(folder)), ...codexHomes];
  return (agents ?? HOSTS).flatMap((host): Site[] => {
    const configs = host.legacyFolder ? [host.folder, host.legacyFolder] : [host.folder];
    const found = configs.flatMap((config) => {
      const site = siteAt(env, host, config);
      return (config.marks ?? ["."]).some((mark) => existsSync(join(site.folder, mark))) ? site : [];
    });
    if (host === codex) found.push(...furtherHomes.map((folder) => ({ host, folder, moved: true })));
    const wanted = agents !== undefined || host.executables.some((name) => isOnPath(env, name));
    if (found.length === 0 && wanted) found.push(siteAt(env, host, host.folder));
    const distinct = found.filter(({ folder }, index) => found.findIndex((site) => site.folder === folder) === index);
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
  const paths = project ? location.project : ((moved ? location.moved : undefined) ?? location.user);
  return [paths ?? []].flat().map((path) => join(project ?? folder, path));
}

export function pathOf(site: Site, location: Location): string | undefined {
  const paths = candidates(site, location);
  return paths.find((path) => existsSync(path)) ?? paths.at(-1);
}

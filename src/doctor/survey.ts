/** Where each part is installed, or should be. */

import type { Host, Site } from "../agents/hosts/host.ts";
import { findSites, type Item, type Part, planInstall } from "../agents/install/index.ts";
import type { Environment } from "../system/environment.ts";
import { findWorktree } from "../system/worktree.ts";

export interface Installed extends Item {
  /** None for a folder of skills that `--target` named. */
  site?: Site;
}

const WORST_FIRST: readonly Item["state"][] = ["refused", "missing", "outdated", "current"];

function installedAt(env: Environment, site: Site, part: Part): Installed[] {
  const items = planInstall(env, [site], [part]).items.filter(({ agent }) => agent !== null);
  const [worst] = WORST_FIRST.flatMap((state) => items.filter((item) => item.state === state));
  return worst ? [{ ...worst, site }] : [];
}

/** A part that this project has for a host need not be there for the user as well. */
export function survey(env: Environment, part: Part, agents?: readonly Host[]): Installed[] {
  const project = findWorktree(env.cwd)?.top ?? env.cwd;
  const forUser = findSites(env, { agents }).flatMap((site) => installedAt(env, site, part));
  const forProject = findSites(env, { agents, project })
    .flatMap((site) => installedAt(env, site, part))
    .filter(
      ({ state, path }) =>
        ["current", "outdated"].includes(state) && !forUser.some((one) => one.path === path),
    );
  const isCovered = ({ state, agent }: Installed): boolean =>
    state === "missing" && forProject.some((one) => one.agent === agent);
  return [
    ...forUser.filter((one) => !isCovered(one)),
    ...forProject,
    ...planInstall(env, [], [part]).items,
  ];
}

/**
 * Installs or refreshes, and returns the paths that it changed. A file that does not parse is left
 * as it is.
 */
export function mend(env: Environment, part: Part, agents?: readonly Host[]): string[] {
  return survey(env, part, agents)
    .filter(({ state }) => state === "missing" || state === "outdated")
    .flatMap(({ site }) => {
      const plan = planInstall(env, site ? [site] : [], [part]);
      const paths = plan.changes().map(({ path }) => path);
      plan.apply();
      return paths;
    });
}

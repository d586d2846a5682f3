/** Finds, checks and repairs the skill, the MCP server and the hooks at each coding agent. */
import type { Host, Site } from "../agents/hosts/host.ts";
import { planInstall } from "../agents/install/install.ts";
import type { InstallItem, InstallPart } from "../agents/install/plan.ts";
import { registeredServer } from "../agents/install/registered.ts";
import { findSites } from "../agents/install/sites.ts";

import type { Context } from "../operations/context.ts";
import type { Environment } from "../system/environment.ts";
import { findWorktree } from "../system/worktree.ts";
import { type CheckResult, failed, passed, warning } from "./check.ts";
import { probeHooks, probeServer } from "./probes.ts";

export interface Installed extends InstallItem {
  /** None for a folder of skills that `--target` named. */
  site?: Site;
}

const WORST_FIRST: readonly InstallItem["state"][] = ["refused", "missing", "outdated", "current"];

function installedAt(env: Environment, site: Site, part: InstallPart): Installed[] {
  const items = planInstall(env, [site], [part]).items.filter(({ agent }) => agent !== null);
  const [worst] = WORST_FIRST.flatMap((state) => items.filter((item) => item.state === state));
  return worst ? [{ ...worst, site }] : [];
}

/** A part that this project has for a host need not be there for the user as well. */
export function findInstalled(
  env: Environment,
  part: InstallPart,
  agents?: readonly Host[],
): Installed[] {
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
export function repair(env: Environment, part: InstallPart, agents?: readonly Host[]): string[] {
  return findInstalled(env, part, agents)
    .filter(({ state }) => state === "missing" || state === "outdated")
    .flatMap(({ site }) => {
      const plan = planInstall(env, site ? [site] : [], [part]);
      const paths = plan.changes().map(({ path }) => path);
      plan.apply();
      return paths;
    });
}

const FIX = "handoff-steward doctor --fix";

function nameOf({ site, path }: Installed): string {
  if (!site) return path;
  if (site.project) return `${site.host.name} (this project)`;
  return site.moved ? `${site.host.name} (${site.folder})` : site.host.name;
}

/**
 * A project's files may have come with a clone, so a command in them is run only if it is the one
 * that we would write.
 */
function runnable(all: readonly Installed[]): (Installed & { site: Site })[] {
  return all.flatMap(({ site, ...one }) =>
    site && (one.state === "current" || (one.state === "outdated" && !site.project))
      ? { ...one, site }
      : [],
  );
}

/**
 * `broken` is what failed when it was run. That always fails the check; a mere gap does so only if
 * `required`.
 */
function summarize(
  all: readonly Installed[],
  required: boolean,
  broken: readonly string[],
  more: string[],
): CheckResult {
  if (all.length === 0) {
    return warning(
      "No coding agent was found.",
      "install one, or name it: handoff-steward install --agent NAME",
    );
  }
  const inState = (state: Installed["state"], words: string): string[] => {
    const names = all.filter((one) => one.state === state).map(nameOf);
    return names.length > 0 ? [`${words} ${names.join(", ")}.`] : [];
  };
  const refused = all.flatMap(({ problem }) => problem ?? []);
  const problems = [
    ...broken,
    ...new Set(refused),
    ...inState("outdated", "Out of date for"),
    ...inState("missing", "Missing for"),
  ];
  const detail = [...problems, ...inState("current", "Current for"), ...more].join(" ");
  if (problems.length === 0) return passed(detail, required);
  return failed(
    detail,
    refused.length > 0 ? `correct that file, then ${FIX}` : FIX,
    required || broken.length > 0,
  );
}

/**
 * A host without the skill is a warning, since the user may have left it out. An outdated skill (it
 * teaches wrong commands) or no skill at any host fails the check.
 */
export function checkSkill(all: readonly Installed[]): CheckResult {
  const has = (state: Installed["state"]): boolean => all.some((one) => one.state === state);
  return summarize(all, has("outdated") || !has("current") || !has("missing"), [], []);
}

export async function checkServers(
  env: Environment,
  all: readonly Installed[],
  start: boolean,
): Promise<CheckResult> {
  const byCommand = Map.groupBy(start ? runnable(all) : [], ({ site }) =>
    JSON.stringify(registeredServer(site) ?? []),
  );
  const [broken, listings] = [[] as string[], new Set<string>()];
  for (const [command, users] of byCommand) {
    const outcome = await probeServer(env, JSON.parse(command));
    if (typeof outcome === "string") broken.push(`${users.map(nameOf).join(", ")}: ${outcome}.`);
    else listings.add(`Started, and it lists ${outcome.tools.join(", ")}.`);
  }
  const result = summarize(all, start && !all.some(({ state }) => state === "missing"), broken, [
    ...listings,
  ]);
  return start && listings.size === 0 ? { ...result, required: true } : result;
}

export async function checkHooks(
  context: Context,
  all: readonly Installed[],
): Promise<CheckResult> {
  const wired = runnable(all);
  const problems = await Promise.all(wired.map(({ site }) => probeHooks(context, site)));
  const broken = wired.flatMap((one, index) =>
    problems[index] ? `${nameOf(one)}: ${problems[index]}.` : [],
  );
  const approvals = new Set(wired.flatMap(({ site }) => site.host.hooks.approval ?? []));
  const ran = wired.length > 0 && broken.length === 0 ? ["They were run, and work."] : [];
  const due = all.some(({ state }) => state === "outdated")
    ? ["Until they are renewed, a running agent may miss news."]
    : [];
  return summarize(all, false, broken, [...ran, ...due, ...approvals]);
}

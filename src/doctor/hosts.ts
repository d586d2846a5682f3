/** The skill, the MCP server and the hooks at each coding agent. */

import type { Site } from "../agents/hosts/host.ts";
import { registeredServer } from "../agents/install/index.ts";
import type { Context } from "../operations/context.ts";
import type { Environment } from "../system/environment.ts";
import { type Finding, fault, sound, warning } from "./check.ts";
import { probeHooks, probeServer } from "./probes.ts";
import type { Installed } from "./survey.ts";

const FIX = "handoff-steward doctor --fix";

function nameOf({ site, path }: Installed): string {
  if (!site) return path;
  return `${site.host.name}${site.project ? " (this project)" : site.moved ? ` (${site.folder})` : ""}`;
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
function verdict(
  all: readonly Installed[],
  required: boolean,
  broken: readonly string[],
  more: string[],
): Finding {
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
  if (problems.length === 0) return sound(detail, required);
  return fault(
    detail,
    refused.length > 0 ? `correct that file, then ${FIX}` : FIX,
    required || broken.length > 0,
  );
}

/**
 * A user may leave a host out. But an old skill teaches wrong commands, and with none no agent
 * knows of us.
 */
export function checkSkill(all: readonly Installed[]): Finding {
  const has = (state: Installed["state"]): boolean => all.some((one) => one.state === state);
  return verdict(all, has("outdated") || !has("current") || !has("missing"), [], []);
}

export async function checkServers(
  env: Environment,
  all: readonly Installed[],
  start: boolean,
): Promise<Finding> {
  const byCommand = Map.groupBy(start ? runnable(all) : [], ({ site }) =>
    JSON.stringify(registeredServer(site) ?? []),
  );
  const [broken, listings] = [[] as string[], new Set<string>()];
  for (const [command, users] of byCommand) {
    const outcome = await probeServer(env, JSON.parse(command));
    if (typeof outcome === "string") broken.push(`${users.map(nameOf).join(", ")}: ${outcome}.`);
    else listings.add(`Started, and it lists ${outcome.tools.join(", ")}.`);
  }
  const finding = verdict(all, start && !all.some(({ state }) => state === "missing"), broken, [
    ...listings,
  ]);
  return start && listings.size === 0 ? { ...finding, required: true } : finding;
}

export async function checkHooks(context: Context, all: readonly Installed[]): Promise<Finding> {
  const wired = runnable(all);
  const problems = await Promise.all(wired.map(({ site }) => probeHooks(context, site)));
  const broken = wired.flatMap((one, index) =>
    problems[index] ? `${nameOf(one)}: ${problems[index]}.` : [],
  );
  const approvals = new Set(wired.flatMap(({ site }) => site.host.hooks.approval ?? []));
  const ran = wired.length > 0 && broken.length === 0 ? ["They were run, and work."] : [];
  return verdict(all, false, broken, [...ran, ...approvals]);
}

import { existsSync } from "node:fs";
import * as z from "zod/mini";
import { ownKeysOf } from "../judge/kinds.ts";
import { defineOperation, type Operation } from "../operations/operation.ts";
import type { Environment } from "../system/environment.ts";
import { badInput } from "../system/errors.ts";
import { typedPath } from "../system/paths.ts";
import { findOnPath } from "../system/program.ts";
import { findWorktree } from "../system/worktree.ts";
import * as field from "../text/fields.ts";
import { lines, type Style } from "../text/style.ts";
import { oneLine, visible } from "../text/text.ts";
import { type Host, NAME } from "./hosts/host.ts";
import { findHost, HOSTS } from "./hosts/index.ts";
import type { InstallPart, InstallPlan, Report } from "./install/plan.ts";
import type { SiteFilter } from "./install/sites.ts";

const IDS: string = HOSTS.map(({ id }) => id).join(", ");

const common = {
  folder: z.optional(
    field.path("With --project, the project's folder; otherwise the top of this worktree"),
  ),
  agent: z.optional(field.list(field.label(`Only this host, found or not: ${IDS}, or all`))),
  project: field.flag("Use the project's settings instead of the user's"),
  codex_home: z.optional(field.list(field.path("A further Codex home, which later runs remember"))),
  dry_run: field.flag("Show the diff, and change nothing"),
};
const target = z.optional(
  field.list(field.path("A further folder of skills, for a copy of the skill")),
);
const withSkill = {
  ...common,
  all_dirs: field.flag("Link the skill into each host's own folder of skills too"),
  target,
};

type Input = z.output<z.ZodMiniObject<typeof withSkill>>;

export function hostsNamed(typed: readonly string[]): Host[] {
  const named = typed
    .flatMap((names) => names.split(","))
    .flatMap((name) => {
      const hosts = name.trim() === "all" ? HOSTS : findHost(name.trim());
      if (!hosts)
        throw badInput(
          "bad_input",
          `No host is called "${oneLine(name, 60)}".`,
          `The hosts are: ${IDS}.`,
        );
      return hosts;
    });
  return [...new Set(named)];
}

function absolute(env: Environment, paths: readonly string[] = []): string[] {
  return paths.map((path) => typedPath(env, path));
}

function siteFilterOf({ folder, agent, project, codex_home }: Input, env: Environment): SiteFilter {
  if (folder && !project) {
    const hint = "Name a host with --agent, or a project's folder after --project.";
    throw badInput("bad_usage", `"${oneLine(folder, 60)}" is one word too many.`, hint);
  }
  const [named] = absolute(env, folder ? [folder] : []);
  const codexHomes = absolute(env, codex_home);
  const absent = [named ?? [], codexHomes].flat().find((path) => !existsSync(path));
  if (absent)
    throw badInput(
      "bad_input",
      `There is no folder ${absent}.`,
      "Check the path, or create it first.",
    );
  const top = project ? (named ?? findWorktree(env.cwd)?.top ?? env.cwd) : undefined;
  return { agents: agent && hostsNamed(agent), project: top, codexHomes };
}

/** One refused file stops the whole run, so that exit 2 keeps its meaning: nothing was written. */
async function carryOut(
  plan: InstallPlan,
  job: "install" | "uninstall",
  dryRun = false,
): Promise<Report> {
  const [first] = plan.refusals;
  if (first) {
    const problems = [...new Set(plan.refusals.map(({ message }) => message))];
    throw badInput(
      first.code,
      `${problems.join(" ")} Nothing was changed.`,
      first.hint,
      first.details,
    );
  }
  const { reportOf } = await import("./install/plan.ts");
  const report = reportOf(plan, job, dryRun, ownKeysOf(plan.env));
  if (!dryRun) plan.apply();
  return report;
}

async function install(
  parts: readonly InstallPart[],
  input: Input,
  env: Environment,
): Promise<Report> {
  const { findSites } = await import("./install/sites.ts");
  const { planInstall } = await import("./install/install.ts");
  const filter = siteFilterOf(input, env);
  const sites = findSites(env, filter);
  const extras = { allDirs: input.all_dirs, targets: absolute(env, input.target) };
  const plan = planInstall(env, sites, parts, extras);
  if (sites.length === 0 && !input.target)
    plan.note(`No coding agent was found. Name one with --agent: ${IDS}.`);
  if (plan.changes().length > 0) {
    if (parts.includes("skill") && !findOnPath(env, NAME)) {
      plan.note(
        `The skill runs ${NAME} by name, which is not on PATH. ` +
          `This program is ${plan.program.join(" ")}.`,
      );
    }
    if (filter.project && parts.some((part) => part !== "skill")) {
      plan.note(
        "The MCP and hook entries name a path of this machine, so keep them out of commits.",
      );
    }
    plan.note("Sessions that are running now need a restart.");
  }
  return carryOut(plan, "install", input.dry_run);
}

function text({ dry_run, changed, items, notes, diff }: Report, style: Style): string {
  const nameOf = (agent: string | null): string => (agent && findHost(agent)?.name) ?? "";
  return lines(
    diff ? visible(diff.replaceAll("\r\n", "\n")) : undefined,
    items.map(({ agent, part, path, action }) => {
      const paint = action === "unchanged" ? style.dim : style.good;
      const what = `${nameOf(agent).padEnd(12)} ${part.padEnd(5)}`;
      return `${what}  ${paint(action.padEnd(9))}  ${style.line(path, 4096)}`;
    }),
    notes.map((note) => style.warn(style.line(note, 4096))),
    !changed && (items.length > 0 ? "Already done: nothing to change." : "Nothing to change."),
    changed && dry_run && "A dry run: nothing was changed.",
  );
}

const shared = {
  skipsCatchUp: true,
  positionals: ["folder"],
  access: "write",
  doors: ["cli"],
  text,
} as const;

function installer(
  name: string,
  parts: readonly InstallPart[],
  summary: string,
  ...examples: string[]
): Operation<Input, Report> {
  return defineOperation({
    ...shared,
    name,
    summary,
    details:
      "It keeps other tools' settings, comments and links, and changes nothing if a file does " +
      "not parse.",
    examples: [name, `${name} --agent codex --dry-run`, ...examples],
    input: z.object(parts.includes("skill") ? withSkill : common),
    run: (input: Input, { env }) => install(parts, input, env),
  });
}

export const uninstall = defineOperation({
  ...shared,
  name: "uninstall",
  summary: "Remove the skill, the MCP server and the hooks from the coding agents",
  details: "Stores, the saved key and the program itself stay.",
  examples: ["uninstall", "uninstall --agent cursor --dry-run"],
  input: z.object({ ...common, target }),
  async run(input, { env }) {
    const { planUninstall } = await import("./install/uninstall.ts");
    return carryOut(
      planUninstall(env, siteFilterOf(input, env), absolute(env, input.target)),
      "uninstall",
      input.dry_run,
    );
  },
});

export const operations = [
  installer(
    "install",
    ["skill", "mcp", "hooks"],
    "Set up every coding agent on this machine: skill, MCP server and hooks",
    "install --project",
  ),
  installer(
    "install-skill",
    ["skill"],
    "Give the coding agents the skill",
    "install-skill --target ~/my-agent/skills",
  ),
  installer("install-mcp", ["mcp"], "Register the MCP server with the coding agents"),
  installer(
    "install-hooks",
    ["hooks"],
    "Wire the guard, the session brief and reconciling into the coding agents",
  ),
  uninstall,
];

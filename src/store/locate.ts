/** Finding the store that a command means. */

import { existsSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { runtime } from "#runtime";
import { type Environment, variable } from "../system/environment.ts";
import { badInput, type StewardError } from "../system/errors.ts";
import { realPath, typedPath } from "../system/paths.ts";
import { shellLine } from "../system/program.ts";
import {
  ancestors,
  enclosingWorktrees,
  findWorktree,
  isWorktreeTop,
  lostRepository,
  noteMainWorktree,
  projectFolders,
} from "../system/worktree.ts";
import { oneLine } from "../text/text.ts";
import { StoreFolder } from "./folder.ts";
import { checkGoalId, GOAL_ID } from "./identity.ts";
import { FILES, isStore, STORES_FOLDER } from "./layout.ts";
import { refuseForeignLinks } from "./linked.ts";
import { projectOf } from "./moves.ts";
import { joinHint, type RemoteAnswers, sharedGoals, unseenHint } from "./shared-goals.ts";
import { listSpares, rootNow } from "./spare.ts";

export type Located =
  | { found: "one"; root: string }
  | { found: "several"; goals: string[] }
  | { found: "none"; archived: string[]; asked?: RemoteAnswers };

/** A variable as hosts' settings spell one: `${name}`, `$NAME`, `%NAME%`, `{{name}}`, `{env:X}`. */
const PLACEHOLDER = /\$\{[^{}]*\}|\{\{[^{}]*\}\}|\{env:\w+\}|^(\$[A-Za-z_]\w*|%\w+%)(?=\/|$)/;

/** The folder that `--root` or HANDOFF_STORE names, if either does. */
export function namedRoot(env: Environment, root?: string): string | undefined {
  const named = root ?? variable(env, "HANDOFF_STORE");
  if (!named) return named;
  const path = realPath(refuseForeignLinks(env, typedPath(env, named)));
  const placeholder = PLACEHOLDER.exec(named)?.[0];
  if (!placeholder) return path;
  // A folder may really have such a name, as those of project templates do.
  const isSo = (folder: string): boolean => folder.includes(placeholder) && existsSync(folder);
  if (ancestors(typedPath(env, named)).some(isSo)) return path;
  throw badInput(
    "bad_path",
    `The root holds ${oneLine(placeholder, 80)}, a variable that nothing has expanded.`,
    "Give the project's absolute path: as `root` in a tool call, or in --root or HANDOFF_STORE.",
  );
}

/** Where a new store for this goal goes unless a root is named. */
export function defaultRoot(env: Environment, goalId: string): string {
  const root = join(findWorktree(env.cwd)?.main ?? env.cwd, STORES_FOLDER, checkGoalId(goalId));
  return realPath(refuseForeignLinks(env, root));
}

/** The folders that may hold stores, nearest first. */
function searchPath(env: Environment): string[] {
  return projectFolders(env.cwd).map((folder) => join(folder, STORES_FOLDER));
}

/** Where a named project's stores may be: its worktrees and superprojects, but no plain parent. */
function searchPathOf(named: string): string[] {
  if (!isWorktreeTop(named)) return [join(named, STORES_FOLDER)];
  const { main = named, shared } = findWorktree(named) ?? {};
  const related = projectFolders(named).filter(
    (folder) => folder === shared || (shared?.includes("/modules/") && isWorktreeTop(folder)),
  );
  return [main, ...related].map((folder) => join(folder, STORES_FOLDER));
}

function goalsIn(folder: string): string[] {
  return new StoreFolder(folder)
    .list()
    .filter((goal) => isStore(join(folder, goal)))
    .sort();
}

/** The nearest folder of stores, and the goals in it. */
export function nearestGoals(
  env: Environment,
  folders = searchPath(env),
): { folder: string; goals: string[] } | undefined {
  const folder = folders.find((candidate) => goalsIn(candidate).length > 0);
  if (!folder) return undefined;
  const goals = goalsIn(folder);
  for (const goal of goals) refuseForeignLinks(env, join(folder, goal));
  return { folder: realPath(folder), goals };
}

export function isArchived(root: string): boolean {
  return new StoreFolder(root).has(FILES.archived);
}

export function locate(env: Environment, root?: string): Located {
  const named = namedRoot(env, root);
  if (isStore(named ?? env.cwd)) return { found: "one", root: named ?? realPath(env.cwd) };
  // A project's folder serves as a root too, for callers whose working folder is elsewhere.
  const nearest = nearestGoals(env, named ? searchPathOf(named) : undefined);
  if (!nearest) return { found: "none", archived: [] };
  const goals = nearest.goals.filter((goal) => !isArchived(join(nearest.folder, goal)));
  if (goals.length === 0) return { found: "none", archived: nearest.goals };
  const choice =
    goals.length === 1
      ? goals[0]
      : new StoreFolder(nearest.folder).text(choiceName(nearest.folder, named ?? env.cwd), 1024);
  return choice && goals.includes(choice)
    ? { found: "one", root: join(nearest.folder, choice) }
    : { found: "several", goals };
}

/** The store's folder, or an error that says what to do instead. */
export function requireRoot(located: Located, env: Environment, root?: string): string {
  if (located.found === "one") return located.root;
  if (located.found === "none") throw noStore(env, namedRoot(env, root), located);
  const message = `There are several goals here: ${located.goals.join(", ")}.`;
  throw badInput("several_goals", message, "Choose one with: handoff-steward use GOAL_ID", {
    goals: located.goals,
  });
}

function noStore(
  env: Environment,
  named: string | undefined,
  { archived, asked }: Extract<Located, { found: "none" }>,
): StewardError {
  if (archived.length > 0) {
    const message = `Every goal here is archived: ${archived.join(", ")}.`;
    return badInput(
      "no_store",
      message,
      "Take one up again with `handoff-steward use GOAL_ID`, or start one with `init`.",
    );
  }
  const message = named
    ? `There is no store at ${named}.`
    : `There is no store in or above ${env.cwd}.`;
  const folders = searchPath(env);
  const lost = (root: string): boolean =>
    named ? root === named : folders.includes(dirname(root));
  const repository = lostRepository(named ?? env.cwd);
  const hint =
    (repository &&
      `This worktree belongs to ${repository}, which is gone. If the project was moved, ` +
        "run `git worktree repair` in it, or for jj correct the path in .jj/repo here.") ??
    // The remote's log is never behind a spare copy of its replica.
    ([joinHint(sharedGoals(env, named ?? env.cwd, asked)), restoreHint(env, lost)]
      .filter(Boolean)
      .join("\n") ||
      startHint(named ?? env.cwd));
  return badInput("no_store", message, hint);
}

function startHint(folder: string): string {
  const start = 'Start one with: handoff-steward init --goal "What you are working toward"';
  return [start, unseenHint(folder)].filter(Boolean).join("\n");
}

/** The commands that bring back the wanted stores from their spare copies, if they have any. */
export function restoreHint(
  env: Environment,
  wanted: (root: string) => boolean,
): string | undefined {
  const around = projectFolders(env.cwd);
  const newest = Map.groupBy(listSpares(env), (spare) => rootNow(spare, around));
  const commands = [...newest].flatMap(([root, [spare]]) => {
    if (!spare || !wanted(root)) return [];
    const isUsual = GOAL_ID.test(spare.goal_id) && root === defaultRoot(env, spare.goal_id);
    const where = isUsual ? "" : ` --root ${shellLine([root])}`;
    return [`handoff-steward restore ${shellLine([spare.path])}${where}`];
  });
  return commands.length > 0
    ? `A spare copy exists. Bring it back with: ${commands.join(" ; ")}`
    : undefined;
}

/** A worktree's choice of goal is kept beside the stores, and survives moving the repository. */
function choiceName(folder: string, cwd: string): string {
  // In a submodule, the choice is that of the superproject's worktree.
  const around = enclosingWorktrees(cwd);
  const own = around.find(({ main }) => realPath(main) === dirname(folder)) ?? around[0];
  const worktree = relative(folder, realPath(own?.top ?? dirname(folder)));
  return join(".use", runtime.sha256(worktree).slice(0, 16));
}

/** Makes this store the one that commands in the working folder's worktree mean. */
export function choose(env: Environment, root: string): void {
  if (basename(dirname(root)) !== STORES_FOLDER) return;
  const stores = new StoreFolder(dirname(root));
  stores.write(".use/.gitignore", "*\n");
  stores.write(choiceName(stores.root, env.cwd), basename(root));
}

/** Makes sure that the linked worktrees of the store's project can find it. */
export function noteProjectOf(root: string): void {
  const project = projectOf(root);
  if (project) noteMainWorktree(project);
}

/** Starting a goal, choosing among several, and putting a finished one away. */

import { basename, dirname, join, resolve } from "node:path";
import * as z from "zod/mini";
import { metaOf } from "../document/queries.ts";
import { BUILT_IN, defaultJudge, JUDGES, type JudgeName, requireJudge } from "../judge/kinds.ts";
import type { Context } from "../operations/context.ts";
import { defineOperation } from "../operations/operation.ts";
import { agreeToJudge, judgeField } from "../settings/choose-judge.ts";
import { settingsOf } from "../settings/fold.ts";
import { checkGoalId, identityOf } from "../store/identity.ts";
import { isStore } from "../store/layout.ts";
import { choose, defaultRoot, namedRoot, nearestGoals, restoreHint } from "../store/locate.ts";
import { joinCommand, joinHint, sharedGoals } from "../store/shared-goals.ts";
import type { Store } from "../store/store.ts";
import { badInput } from "../system/errors.ts";
import { isFile } from "../system/files.ts";
import { shellLine } from "../system/program.ts";
import * as field from "../text/fields.ts";
import { lines } from "../text/style.ts";
import { count, oneLine, visible } from "../text/text.ts";
import { importsOnOffer } from "./importable.ts";
import type { Inheritance } from "./inherit.ts";
import { initStore, suggestGoalId } from "./init.ts";

interface Offer {
  name: JudgeName;
  text: string;
}

/** A better judge than the built-in one, which this machine has at hand. */
function offerOfJudge({ env, caller }: Context): Offer | undefined {
  if (caller.judge || defaultJudge(env) !== BUILT_IN) return undefined;
  return JUDGES.map(({ name, offer }) => ({ name, text: offer?.(env) ?? "" })).find(
    ({ text }) => text,
  );
}

/** Only a yes is consent. */
async function putToPerson({ name, text }: Offer): Promise<JudgeName | undefined> {
  const { askPerson } = await import("../operations/ask-person.ts");
  process.stderr.write(`${text}\n`);
  return /^y(es)?$/i.test((await askPerson("Use it? [y/N] ")).trim()) ? name : undefined;
}

export const init = defineOperation({
  name: "init",
  summary: "Start a store for a goal",
  details:
    "The store goes to .handoff/GOAL_ID/ at the top of the repository, " +
    "unless --root names a folder.",
  examples: [
    'init --goal "Ship the video pipeline"',
    'init --goal "Ship it" --judge agent',
    'init --goal "Add billing" --inherit video-pipeline',
    '--root ./stores/goal-1 init --goal-id goal-1 --goal "Ship it"',
  ],
  input: z.object({
    goal: field.text("What the agents are working toward"),
    goal_id: z.optional(field.label("A short name for it; by default its first words")),
    judge: z.optional(
      judgeField("The judge; by default jev if a key or TYPESAFE_BASE_URL is set, or else local"),
    ),
    inherit: z.optional(
      field.label("An earlier goal, whose live decisions and dead ends it keeps"),
    ),
    from: z.optional(field.label("Another name for --inherit")),
  }),
  access: "write",
  skipsCatchUp: true,
  doors: ["cli", "mcp", "library"],
  async run(input, context) {
    const { env } = context;
    const named = namedRoot(env, context.root);
    const goal_id = checkGoalId(input.goal_id ?? suggestGoalId(input.goal, named));
    const root = named ?? defaultRoot(env, goal_id);
    const lost = isStore(root) ? undefined : restoreHint(env, (spared) => spared === root);
    const store = context.stores.at(root);
    const inheritance = await findInheritance(context, input, root);
    const offer = input.judge || isStore(root) ? undefined : offerOfJudge(context);
    const isAsked = offer && context.via === "terminal";
    const chosen = input.judge ?? (isAsked ? await putToPerson(offer) : undefined);
    const judge = chosen ?? defaultJudge(env).name;
    const created = await initStore(store, {
      author: context.author,
      goal_id,
      goal: input.goal,
      judge,
      events: inheritance?.events,
    });
    const inherited = created ? inheritance?.summary : undefined;
    choose(env, root);
    const { version, settings } = store.read((sql) => ({
      ...metaOf(sql),
      settings: settingsOf(sql),
    }));
    const message = [
      `${created ? "Started" : "Already there:"} ${goal_id} in ${root}.`,
      ...(inherited
        ? [
            `It inherits ${count(inherited.decisions, "decision")} and ` +
              `${count(inherited.dead_ends, "dead end")} from ${inherited.from}.`,
          ]
        : []),
      requireJudge(settings.judge).note,
      ...(offer && !isAsked
        ? [
            offer.text,
            `The user can choose it with: handoff-steward config set judge ${offer.name}`,
          ]
        : []),
    ].join(" ");
    const warnings = [
      lost &&
        "An earlier store was deleted from this folder. " +
          `${lost} (into another --root, now that this one is taken)`,
      created ? sharedWarning(context, goal_id, root) : undefined,
      inheritance && inheritanceWarning(inheritance, created),
      ...(chosen ? agreeToJudge(context, store, chosen) : []),
    ].filter((warning) => typeof warning === "string");
    const importable = created ? importsOnOffer(context, root) : [];
    const started = { created, goal_id, root, version, judge: settings.judge };
    return { ...started, inherited, importable, message, warnings };
  },
  text: ({ message, importable, warnings }, style) =>
    lines(
      message,
      warnings.map(style.warn),
      importable.length > 0 && "This project has notes that you can import (try --dry-run first):",
      importable.map(({ command }) => `  ${visible(command)}`),
      style.dim('Next: handoff-steward add decisions "State storage uses PostgreSQL"'),
    ),
});

/** A second store for a goal can never be merged with the one that the team uses. */
function sharedWarning({ env }: Context, goalId: string, root: string): string | undefined {
  const goals = sharedGoals(env, root);
  const same = goals.find(({ goal_id }) => goal_id === goalId);
  if (!same) return joinHint(goals.filter(({ goal_id }) => !isStore(join(dirname(root), goal_id))));
  return (
    `The remote ${same.remote} already shares a goal called ${goalId}, and this new store is ` +
    `not that one. To use the team's, delete ${root} and run: ${joinCommand(same)}`
  );
}

async function findInheritance(
  context: Context,
  { inherit, from }: { inherit?: string; from?: string },
  root: string,
): Promise<Inheritance | undefined> {
  const goalId = inherit ?? from;
  if (!goalId) return undefined;
  if (from && from !== goalId)
    throw badInput("bad_input", "--from is another name for --inherit.", "Give one of them.");
  if (/[./]/.test(goalId) && isFile(resolve(context.env.cwd, goalId))) {
    throw badInput(
      "bad_input",
      `${oneLine(goalId, 80)} is a file, but a goal inherits from an earlier goal.`,
      `Run init without it, then: ${shellLine(["handoff-steward", "import", goalId])}`,
    );
  }
  // With --root, the earlier store is likely to lie beside the new one.
  const beside = join(dirname(root), checkGoalId(goalId));
  const earlier = isStore(beside) ? context.stores.at(beside) : storeOfGoal(context, goalId);
  await earlier.catchUp();
  return earlier.read((await import("./inherit.ts")).inheritanceOf);
}

function inheritanceWarning(
  { summary, leftWaiting }: Inheritance,
  created: boolean,
): string | undefined {
  if (!created) return "Only a new goal inherits, so nothing was added to this one.";
  if (leftWaiting.length === 0) return undefined;
  return (
    `What still waits for a person in ${summary.from} stays there: ` +
    `${oneLine(leftWaiting.join(", "), 200)}.`
  );
}

function storeOfGoal(context: Context, goalId: string): Store {
  const { folder = "", goals = [] } = nearestGoals(context.env) ?? {};
  if (goals.includes(goalId)) return context.stores.at(join(folder, goalId));
  const shared = sharedGoals(context.env, context.env.cwd);
  const hint =
    joinHint(shared.filter(({ goal_id }) => goal_id === goalId)) ??
    (goals.length > 0
      ? `The goals here are: ${goals.join(", ")}`
      : (joinHint(shared) ?? "Start one with: handoff-steward init"));
  throw badInput("no_store", `There is no goal called ${oneLine(goalId, 80)} here.`, hint);
}

async function setArchived(store: Store, author: string, archived: boolean): Promise<void> {
  if (store.read(identityOf).archived === Number(archived)) return;
  await store.write(author, (tx) => tx.append({ type: "store_archived", archived }));
}

export const use = defineOperation({
  name: "use",
  summary: "Choose the goal that commands in this worktree mean",
  details: "It also takes an archived goal up again.",
  examples: ["use video-pipeline"],
  input: z.object({ goal_id: field.label("The goal") }),
  positionals: ["goal_id"],
  access: "write",
  doors: ["cli"],
  async run({ goal_id }, context) {
    const store = storeOfGoal(context, goal_id);
    await setArchived(store, context.author, false);
    choose(context.env, store.root);
    return { goal_id, root: store.root };
  },
  text: ({ goal_id }) => `This worktree now uses ${goal_id}.`,
});

export const archive = defineOperation({
  name: "archive",
  summary: "Take a finished goal out of the running",
  details: "Nothing is deleted: --root still reaches it, and `use` takes it up again.",
  examples: ["archive", "archive video-pipeline"],
  input: z.object({ goal_id: z.optional(field.label("The goal; by default the one in use")) }),
  positionals: ["goal_id"],
  access: "write",
  doors: ["cli", "library"],
  async run({ goal_id }, context) {
    const store = goal_id ? storeOfGoal(context, goal_id) : context.store();
    await setArchived(store, context.author, true);
    return { goal_id: store.read(identityOf).goal_id, root: store.root, archived: true };
  },
  text: ({ goal_id, root }) =>
    `Archived ${goal_id}. Take it up again with: handoff-steward use ${basename(root)}`,
});

export const operations = [init, use, archive];

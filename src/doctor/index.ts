/** The whole examination. */

import type { Host } from "../agents/hosts/host.ts";
import { PARTS } from "../agents/install/index.ts";
import type { Context } from "../operations/context.ts";
import { DEFAULT_SETTINGS, type Settings, settingsOf } from "../settings/fold.ts";
import { locate } from "../store/locate.ts";
import type { Store } from "../store/store.ts";
import { checkBinary } from "./binary.ts";
import { type Check, examine, type Finding } from "./check.ts";
import { checkFolder } from "./folder.ts";
import { checkHooks, checkServers, checkSkill } from "./hosts.ts";
import { checkJudge, checkKey } from "./judge.ts";
import { checkDatabase, checkStore, checkWatchdog } from "./store.ts";
import { mend, survey } from "./survey.ts";

export interface Examination {
  /** Every required check passed. */
  ok: boolean;
  checks: Check[];
  /** The paths that `--fix` wrote. */
  fixed: string[];
}

export interface Wishes {
  agents?: readonly Host[];
  fix?: boolean;
  live?: boolean;
  mcp?: boolean;
  require_jev?: boolean;
}

/**
 * A store that cannot be read fails its own check, and does not keep the key from being checked.
 */
function settingsOrDefault(store: Store | undefined): Settings {
  try {
    return store?.read(settingsOf) ?? DEFAULT_SETTINGS;
  } catch {
    return DEFAULT_SETTINGS;
  }
}

export async function examineAll(context: Context, wishes: Wishes): Promise<Examination> {
  const { env } = context;
  const { agents, fix, live, mcp = false, require_jev = false } = wishes;
  const fixed = new Set(fix ? PARTS.flatMap((part) => mend(env, part, agents)) : []);
  const located = locate(env, context.root);
  const store = located.found === "one" ? context.stores.at(located.root) : undefined;
  const needs = { settings: settingsOrDefault(store), store, requireJev: require_jev };
  const looks: Record<string, (() => Finding | Promise<Finding>) | false | undefined> = {
    binary: () => checkBinary(env),
    key: () => checkKey(env, needs),
    judge: live && (() => checkJudge(env, needs)),
    skill: () => checkSkill(survey(env, "skill", agents)),
    mcp: () => checkServers(env, survey(env, "mcp", agents), mcp),
    hooks: () => checkHooks(context, survey(env, "hooks", agents)),
    store: () => checkStore(context),
    database: store?.isReplica && (() => checkDatabase(store)),
    watchdog: store && (() => checkWatchdog(store)),
    folder: () => checkFolder(env, store?.root ?? env.cwd),
  };
  const checks: Check[] = [];
  for (const [name, look] of Object.entries(looks)) {
    if (!look) continue;
    context.progress(`Checking: ${name}`);
    checks.push(await examine(name, look));
  }
  return { ok: checks.every(({ ok, required }) => ok || !required), checks, fixed: [...fixed] };
}

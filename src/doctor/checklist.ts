/** Runs every check of `doctor`, in order. */
import type { Host } from "../agents/hosts/host.ts";
import { PARTS } from "../agents/install/plan.ts";
import type { Context } from "../operations/context.ts";
import { DEFAULT_SETTINGS, type Settings, settingsOf } from "../settings/fold.ts";
import { locate } from "../store/locate.ts";
import type { Store } from "../store/store.ts";
import { type Check, type CheckResult, runCheck } from "./check.ts";
import { checkHooks, checkServers, checkSkill, findInstalled, repair } from "./hosts.ts";
import { checkJudge, checkKey } from "./judge.ts";
import { checkBinary, checkFolder } from "./machine.ts";
import { checkDatabase, checkNotes, checkStore, checkUnsent, checkWatchdog } from "./store.ts";

export interface DoctorReport {
  /** Every required check passed. */
  ok: boolean;
  checks: Check[];
  /** The paths that `--fix` wrote. */
  fixed: string[];
}

export interface DoctorOptions {
  agents?: readonly Host[];
  fix?: boolean;
  live?: boolean;
  mcp?: boolean;
  require_jev?: boolean;
}

/** An unreadable store fails its own check, and must not keep the key from being checked. */
function settingsOrDefault(store: Store | undefined): Settings {
  try {
    return store?.read(settingsOf) ?? DEFAULT_SETTINGS;
  } catch {
    return DEFAULT_SETTINGS;
  }
}

export async function runChecks(context: Context, options: DoctorOptions): Promise<DoctorReport> {
  const { env } = context;
  const { agents, fix, live, mcp = false, require_jev = false } = options;
  const fixed = new Set(fix ? PARTS.flatMap((part) => repair(env, part, agents)) : []);
  const located = locate(env, context.root);
  const store = located.found === "one" ? context.stores.at(located.root) : undefined;
  const needs = { settings: settingsOrDefault(store), store, requireJev: require_jev };
  const checklist: Record<string, (() => CheckResult | Promise<CheckResult>) | false | undefined> =
    {
      binary: () => checkBinary(env),
      key: () => checkKey(env, needs),
      judge: live && (() => checkJudge(env, needs)),
      skill: () => checkSkill(findInstalled(env, "skill", agents)),
      mcp: () => checkServers(env, findInstalled(env, "mcp", agents), mcp),
      hooks: () => checkHooks(context, findInstalled(env, "hooks", agents)),
      store: () => checkStore(context),
      database: store?.isReplica && (() => checkDatabase(store)),
      unsent: store && checkUnsent(store),
      notes: store && (() => checkNotes(store, env.cwd)),
      watchdog: store && (() => checkWatchdog(store)),
      folder: () => checkFolder(env, store?.root ?? env.cwd),
    };
  const checks: Check[] = [];
  for (const [name, check] of Object.entries(checklist)) {
    if (!check) continue;
    // A store that cannot be read has said so already.
    if (
      name === "notes" &&
      checks.some((done) => done.name === "store" && done.required && !done.ok)
    )
      continue;
    context.progress(`Checking: ${name}`);
    checks.push(await runCheck(name, check));
  }
  return { ok: checks.every(({ ok, required }) => ok || !required), checks, fixed: [...fixed] };
}

/** `hook session-start`: the brief for a new session, a subagent or a compacted session. */

import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runtime } from "#runtime";
import { brief } from "../brief/commands/brief.ts";
import { openStores } from "../catalog/features.ts";
import { Context } from "../operations/context.ts";
import { isStream } from "../operations/operation.ts";
import { perform } from "../operations/perform.ts";
import { locate, namedRoot } from "../store/locate.ts";
import { joinHint, sharedGoals } from "../store/shared-goals.ts";
import { stateFolder } from "../system/environment.ts";
import { catchUpInBackground } from "../watchdog/catch-up.ts";
import { type HookCall, SHARED_WAIT_MS } from "./payload.ts";

const MARK_LIFETIME_MS = 30 * 24 * 3600 * 1000;

export async function sessionBrief(call: HookCall, root?: string): Promise<string | undefined> {
  const { env, host, writer } = call;
  if (host && !host.dialect.context) return undefined;
  const located = locate(env, root);
  if (located.found === "none")
    return located.archived.length > 0 ? undefined : invitation(call, root);
  if ((await hasOwnHook(call)) || !isDue(call)) return undefined;
  const stores = openStores(env, SHARED_WAIT_MS);
  try {
    const result = await perform(
      brief,
      {},
      new Context({ env, door: "hook", stores, root, as: writer }),
    );
    for (const store of stores.all()) await catchUpInBackground(store);
    return isStream(result) ? undefined : result.brief;
  } finally {
    await stores.close();
  }
}

/** Names the command that joins a store which the project's remote has. Nothing joins by itself. */
async function invitation(call: HookCall, root?: string): Promise<string | undefined> {
  const { env } = call;
  const folder = namedRoot(env, root) ?? env.cwd;
  const { ASKING_SECONDS, askRemotes } = await import("../store/ask-remotes.ts");
  const asked = await askRemotes(env, folder, ASKING_SECONDS.hook);
  const hint = joinHint(sharedGoals(env, folder, asked));
  if (!hint || (await hasOwnHook(call)) || !isDue(call)) return undefined;
  return `handoff-steward has no store in this clone yet. ${hint}`;
}

/** A host that runs another's hooks besides its own would get the brief twice. */
async function hasOwnHook({ env, host, wiredFor }: HookCall): Promise<boolean> {
  if (!host || !wiredFor || host === wiredFor) return false;
  const { findSites } = await import("../agents/install/sites.ts");
  const { registeredHooks } = await import("../agents/install/registered.ts");
  const sites = [undefined, env.cwd].flatMap((project) =>
    findSites(env, { agents: [host], project }),
  );
  return sites.flatMap(registeredHooks).some(({ hook }) => hook === "session-start");
}

/**
 * Where only an event of every prompt can carry the brief, it does so once, and again after each of
 * the other events.
 */
function isDue({ env, host, event, session }: HookCall): boolean {
  const carrier = host?.dialect.briefsOn;
  if (!carrier || !event || !session) return true;
  const folder = join(stateFolder(env), "briefed");
  const mark = join(folder, runtime.sha256(session).slice(0, 32));
  if (event !== carrier) rmSync(mark, { force: true });
  if (event !== carrier || existsSync(mark)) return false;
  mkdirSync(folder, { recursive: true });
  for (const old of readdirSync(folder).map((name) => join(folder, name))) {
    const made = statSync(old, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (env.now().getTime() - made > MARK_LIFETIME_MS) rmSync(old, { force: true });
  }
  writeFileSync(mark, "");
  return true;
}

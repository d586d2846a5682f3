/** Who calls a hook, and about what. */

import type { Fields, Host } from "../agents/hosts/host.ts";
import { HOSTS } from "../agents/hosts/index.ts";
import { authorRef } from "../system/author.ts";
import { type Environment, variable } from "../system/environment.ts";
import { from } from "../system/paths.ts";
import { firstText, parsePayload, sessionOf, type ToolUse, toolUseOf } from "./tool-use.ts";

/** How long a hook waits for a shared store's git remote or database. */
export const SHARED_WAIT_MS = 2000;

export interface HookCall extends ToolUse {
  /** Who sent it, and whose settings named the hook: one host may run another's hooks. */
  host: Host | undefined;
  wiredFor: Host | undefined;
  /** Its working folder is the host's. */
  env: Environment;
  payload: Fields;
  event: string | undefined;
  session: string | undefined;
  /** The `author_ref` of the session or subagent, where it can be told. */
  writer: string | undefined;
}

export function readCall(input: string, wiredFor: Host | undefined, env: Environment): HookCall {
  const payload = parsePayload(input);
  const use = toolUseOf(payload);
  const host =
    HOSTS.find(({ dialect: { sign } }) => sign && sign in payload) ??
    HOSTS.find(({ dialect: { hookVariable } }) => hookVariable && variable(env, hookVariable)) ??
    wiredFor;
  const session = sessionOf(payload);
  const subagent = firstText(payload.agent_id);
  const named = variable(env, "HANDOFF_AUTHOR");
  // A payload with no sign and no `--agent` is taken for Claude Code's.
  const own = session && authorRef(host?.id ?? "claude", session, subagent);
  return {
    ...use,
    host,
    wiredFor,
    env: { ...env, cwd: use.cwd ? from(env.cwd, use.cwd) : env.cwd },
    payload,
    event: firstText(payload.hook_event_name),
    session,
    writer: named ? [named, subagent ?? []].flat().join(":") : own,
  };
}

/**
 * A stop that is no place for a reminder: the host says that a hook has kept this turn going
 * already, or that the turn was cut short, or that work goes on in the background.
 */
export function isUntimelyStop(input: string): boolean {
  const payload = parsePayload(input);
  const { stop_hook_active, stopHookActive, loop_count, status, fullyIdle } = payload;
  const isRepeat = Boolean(stop_hook_active || stopHookActive || loop_count);
  return isRepeat || status === "aborted" || status === "error" || fullyIdle === false;
}

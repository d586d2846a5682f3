/** Runs a hook, and puts its outcome in the dialect of the host that called. */

import { claude } from "../agents/hosts/claude.ts";
import { type Dialect, type Fields, HOOKS } from "../agents/hosts/host.ts";
import { findHost } from "../agents/hosts/index.ts";
import type { Environment } from "../system/environment.ts";
import { objection } from "./guard.ts";
import { type HookCall, isUntimelyStop, readCall } from "./payload.ts";
import { parsePayload } from "./tool-use.ts";

interface HookAnswer {
  /** For standard output. */
  output?: string;
  /** For standard error, with exit 2. */
  denial?: string;
  /** What went wrong on our side. It never blocks the host. */
  fault?: string;
}

export interface HookRequest {
  hook: string | undefined;
  agent?: string;
  root?: string;
  /** The host's payload. */
  input: string;
}

export async function answer(
  { hook, agent, root, input }: HookRequest,
  env: Environment,
): Promise<HookAnswer> {
  if (!HOOKS.some((name) => name === hook)) return { fault: `The hooks are ${HOOKS.join(", ")}.` };
  const wiredFor = findHost(agent ?? "");
  let { dialect } = wiredFor ?? claude;
  try {
    const call = readCall(input, wiredFor, env);
    dialect = (call.host ?? claude).dialect;
    if (hook === "guard") return await guard(call, dialect);
    if (hook === "stop") return isUntimelyStop(input) ? {} : await stop(call, dialect, root);
    const isStart = hook === "session-start";
    const say = (text: string): string | undefined =>
      text && printed((isStart ? dialect.context : dialect.notice)?.(text, call.event));
    if (isStart) {
      const brief = await (await import("./session-start.ts")).sessionBrief(call, root);
      // Where the brief rides on the first prompt, the later ones bring the news.
      if (brief || !call.event || call.event !== dialect.briefsOn)
        return { output: say(brief ?? "") };
    }
    const place = (await import("./quiet.ts")).markPlace(env, parsePayload(input), agent, root);
    const { text, error } = await (await import("./file-changed.ts")).afterTool(call, place, root);
    return { output: say(text), fault: error ? await faultOf(error) : undefined };
  } catch (error) {
    return {
      output: hook === "guard" ? printed(dialect.noObjection) : undefined,
      fault: await faultOf(error),
    };
  }
}

async function faultOf(error: unknown): Promise<string> {
  const { message, hint } = (await import("../system/errors.ts")).explain(error);
  return onOneLine(
    error instanceof SyntaxError
      ? `The host's payload is not JSON (${message}).`
      : `${message} ${hint}`,
  );
}

async function guard(call: HookCall, dialect: Dialect): Promise<HookAnswer> {
  const reason = await objection(call);
  // Under another host's settings, the answer is read by that host's rules, where silence is
  // consent.
  if (!reason) return { output: printed((call.wiredFor ?? call.host)?.dialect.noObjection) };
  const denial = await onOneLine(reason);
  return dialect.deny ? { output: printed(dialect.deny(denial)) } : { denial };
}

async function stop(call: HookCall, { goOn }: Dialect, root?: string): Promise<HookAnswer> {
  const reason = goOn && (await (await import("./stop.ts")).reminder(call, root));
  if (!goOn || !reason) return {};
  return goOn === "exit 2" ? { denial: reason } : { output: printed(goOn(reason)) };
}

/** Grok shows only the first line of a reason, and a path may hold anything. */
async function onOneLine(text: string): Promise<string> {
  return (await import("../text/text.ts")).visible(text).replace(/\s*\n\s*/g, " ");
}

function printed(output: Fields | string | undefined): string | undefined {
  return typeof output === "object" ? JSON.stringify(output) : output;
}

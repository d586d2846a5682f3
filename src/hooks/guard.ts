/** `hook guard`: whether a tool call may go ahead. */
import { basename, relative } from "node:path";
import { handoffDenial } from "../handoff/guard.ts";
import { FILES } from "../store/layout.ts";
import type { HookCall } from "./payload.ts";
import { storeHolding, storesAround, targetsOf } from "./targets.ts";

/** The reason to deny the call, on one line, or nothing. */
export async function objection(call: HookCall): Promise<string | undefined> {
  const targets = await targetsOf(call);
  for (const path of targets) {
    const root = storeHolding(path);
    if (root) return storeDenial(call, root, path);
  }
  const { env, writer } = call;
  if (!writer) return undefined;
  for (const path of targets) {
    for (const root of storesAround(env, path)) {
      const denial = handoffDenial(root, path, writer, call.host?.dialect.longestReason);
      if (denial) return denial;
    }
  }
  return undefined;
}

async function storeDenial(
  { env, host, writer }: HookCall,
  root: string,
  path: string,
): Promise<string> {
  const { findOnPath, shellLine } = await import("../system/program.ts");
  const { runtime } = await import("#runtime");
  const flags = (folder?: string): string =>
    shellLine([...(folder ? ["--root", folder] : []), ...(writer ? ["--as", writer] : [])]);
  const isConfig = basename(path) === FILES.config;
  const instead = (folder?: string): string =>
    isConfig
      ? "If the user asked for another setting, run: " +
        `handoff-steward config set KEY VALUE ${flags(folder)}`
      : "Propose the change with the MCP tool submit_proposal, or run: " +
        `handoff-steward add SECTION "TEXT" ${flags(folder)}`;
  const others = isConfig
    ? ""
    : " (also update, remove, done, or handoff-steward submit --proposal FILE)";
  const where = findOnPath(env, "handoff-steward")
    ? ""
    : `. The program is ${shellLine(runtime.selfCommand())}`;
  const whole =
    `${path} is part of a handoff store, which takes no direct writes. ` +
    `${instead(root)}${others}${where || "."}`;
  // Where a host would cut the reason, all else gives way to a command that is whole.
  const short = (folder?: string): string =>
    `This store takes no direct writes. ${instead(folder)}`;
  const near = [short(root), short(relative(env.cwd, root) || ".")];
  const most = host?.dialect.longestReason ?? Infinity;
  return (
    [whole, ...near.map((text) => text + where), ...near].find(({ length }) => length <= most) ??
    short()
  );
}

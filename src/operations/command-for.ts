import { namedRoot, nearestGoals } from "../store/locate.ts";
import { shellLine } from "../system/program.ts";
import type { Context } from "./context.ts";

/** A command to paste. It names the store unless no other could be meant. */
export function commandFor({ env, root }: Context, store: string, words: string[]): string {
  const isPlain = !namedRoot(env, root) && nearestGoals(env)?.goals.length === 1;
  return shellLine(["handoff-steward", ...(isPlain ? [] : ["--root", store]), ...words]);
}

/** Where a worker works, as its claims and journal notes record it. */
import { runtime } from "#runtime";
import { callersCheckout, callersWorktree } from "../operations/checkout.ts";
import type { Context } from "../operations/context.ts";
import { realPath } from "../system/paths.ts";

export interface Workplace {
  /** A hash, to be matched with the worktrees that git lists: no path is taken from a store. */
  worktree?: string;
  branch?: string;
}

export function worktreeMark(top: string): string {
  return runtime.sha256(realPath(top)).slice(0, 12);
}

export function workplaceOf(context: Context): Workplace {
  const { branch } = callersCheckout(context);
  // A write that was kept may be sent again from another worktree.
  const top = context.caller.checkout ? undefined : callersWorktree(context);
  return { worktree: top && worktreeMark(top), branch };
}

/** Where in the project's repository a caller stands. */
import { basename, dirname } from "node:path";
import { STORES_FOLDER } from "../store/layout.ts";
import { realPath } from "../system/paths.ts";
import { type Checkout, defaultBranch, readCheckout } from "../system/refs.ts";
import { enclosingWorktrees, findWorktree } from "../system/worktree.ts";
import type { Context } from "./context.ts";

/**
 * The top of the caller's worktree of the store's project. There is none over HTTP, where the
 * working folder is the server's, nor for a caller in some other repository.
 */
export function callersWorktree(context: Context): string | undefined {
  if (context.door === "http") return undefined;
  const around = enclosingWorktrees(realPath(context.env.cwd));
  if (around.length === 0) return undefined;
  const stores = dirname(context.store().root);
  if (basename(stores) !== STORES_FOLDER) return around[0]?.top;
  const project = realPath(dirname(stores));
  const own = (main: string): string | undefined =>
    around.find((worktree) => realPath(worktree.main) === main)?.top;
  return own(project) ?? own(realPath(findWorktree(project)?.main ?? project));
}

export function callersCheckout(context: Context): Checkout {
  if (context.caller.checkout) return context.caller.checkout;
  const top = callersWorktree(context);
  return top ? readCheckout(top) : {};
}

/** Whether a branch is neither the caller's nor the default one. Git is read only if asked. */
export function otherBranchTest(context: Context): (branch: string) => boolean {
  let usual: (string | undefined)[] | undefined;
  const findUsual = (): (string | undefined)[] => {
    const own = callersWorktree(context);
    const top = own ?? findWorktree(context.store().root)?.top;
    return [own && readCheckout(own).branch, top && defaultBranch(top)];
  };
  return (branch) => {
    usual ??= findUsual();
    return !usual.includes(branch);
  };
}

/** How the team's commands read the board, write, and check the caller's evidence. */

import type { FileScope } from "../../evidence/files.ts";
import { settleEditsFor } from "../../gate/open.ts";
import { callersCheckout } from "../../operations/checkout.ts";
import type { Context } from "../../operations/context.ts";
import type { Decide, Transaction } from "../../store/transaction.ts";
import { badInput } from "../../system/errors.ts";
import { Board } from "../tasks/board.ts";
import type { TaskOutput } from "../tasks/fold.ts";

/**
 * A read decides nothing, and only shows which leases have lapsed. A write takes the time from its
 * transaction.
 */
export function readBoard<Result>(context: Context, read: (board: Board) => Result): Result {
  return context.store().read((sql) => read(new Board(sql, context.env.now())));
}

export async function write<Result>(context: Context, decide: Decide<Result>): Promise<Result> {
  const store = context.store();
  await settleEditsFor(context, store);
  return store.write(context.author, decide);
}

/** Only on the command line is the working folder the caller's own; a server's may be anywhere. */
export async function scopeOf(
  context: Context,
  root?: string,
): Promise<FileScope & { store: string }> {
  const { workRoot } = await import("../../evidence/files.ts");
  const store = context.store().root;
  const own = workRoot(context.env.cwd, store);
  return { root: root ?? own, from: context.door === "mcp" ? own : context.env.cwd, store };
}

export function refusePaths({ door }: Context, paths: readonly unknown[]): void {
  if (door !== "http" || paths.length === 0) return;
  throw badInput(
    "not_offered",
    "No file is read for a caller over HTTP.",
    "Name the files on the command line.",
  );
}

export async function passChecks(
  context: Context,
  commands: readonly string[],
  folder: string,
): Promise<void> {
  if (commands.length === 0) return;
  if (context.door === "http" || context.door === "mcp") {
    throw badInput(
      "not_offered",
      "No command is run for a caller over MCP or HTTP.",
      "Give it on the command line.",
    );
  }
  const { requireChecks } = await import("../../evidence/command.ts");
  await requireChecks({ env: context.env, ownKeys: context.store().ownKeys() }, commands, folder);
}

/** Ends a task, once its checks have passed and its files are found. */
export async function deliver<Result>(
  context: Context,
  { result, wrote = [], check = [] }: { result?: string; wrote?: string[]; check?: string[] },
  decide: (tx: Transaction, output: TaskOutput) => Result,
): Promise<Result> {
  const output = { result, ...callersCheckout(context) };
  if (wrote.length + check.length === 0) return write(context, (tx) => decide(tx, output));
  refusePaths(context, wrote);
  // A check may take minutes, so a task that is lost or blocked is refused first.
  if (check.length > 0)
    await context.store().rehearse(context.author, (tx) => decide(tx, { result, evidence: check }));
  await passChecks(context, check, context.env.cwd);
  const { requireFiles } = await import("../../evidence/files.ts");
  const files = requireFiles(wrote, await scopeOf(context));
  return write(context, (tx) => decide(tx, { ...output, files, evidence: check }));
}

import { locate } from "../store/locate.ts";
import type { Context } from "./context.ts";
import type { Operation } from "./operation.ts";

/** Commands that concern no store, make one, or see to catching up themselves. */
const UNATTENDED =
  /^(init|restore|share|join|resend|install.*|uninstall|doctor|login|mcp|hook|serve|watch)( |$)/;

/**
 * How every front door runs an operation. On a replica it catches up first, and keeps a write that
 * cannot be sent.
 */
export async function perform<Input, Result>(
  operation: Operation<Input, Result>,
  input: Input,
  context: Context,
): Promise<Result | AsyncIterable<Result>> {
  const located = UNATTENDED.test(operation.name) ? undefined : locate(context.env, context.root);
  const store = located?.found === "one" ? context.stores.at(located.root) : undefined;
  if (!store?.isReplica) return operation.run(input, context);
  return (await import("./on-replica.ts")).performOnReplica(operation, input, context, store);
}

import { Context } from "./context.ts";
import type { Operation } from "./operation.ts";

/**
 * How every front door runs an operation. On a replica it catches up first, and keeps a write that
 * cannot be sent.
 */
export async function perform<Input, Result>(
  operation: Operation<Input, Result>,
  input: Input,
  context: Context,
): Promise<Result | AsyncIterable<Result>> {
  if (operation.skipsCatchUp) return operation.run(input, context);
  const located = context.locate();
  const store = located.found === "one" ? context.stores.at(located.root) : undefined;
  if (!store?.isReplica) return operation.run(input, new Context(context.caller, located));
  return (await import("./on-replica.ts")).performOnReplica(operation, input, context, store);
}

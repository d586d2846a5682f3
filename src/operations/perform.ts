import { namedRoot } from "../store/locate.ts";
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
  const { door, stores } = context;
  const onlyReads = operation.access === "read" || operation.onlyLooks?.(input);
  const writes = !onlyReads && !operation.skipsCatchUp;
  // A stuck writer stops only writers, and in a server they must not block the thread.
  if (door === "cli" || door === "library") stores.patience.reads = writes;
  if (door === "cli") stores.patience.writes = !onlyReads;
  if (operation.skipsCatchUp) return operation.run(input, context);
  const located = context.locate();
  if (operation.asksRemote && located.found === "none" && located.archived.length === 0) {
    const { ASKING_SECONDS, askRemotes } = await import("../store/ask-remotes.ts");
    const folder = namedRoot(context.env, context.root) ?? context.env.cwd;
    located.asked = await askRemotes(context.env, folder, ASKING_SECONDS.command);
  }
  const store = located.found === "one" ? context.stores.at(located.root) : undefined;
  if (writes && door !== "cli") await store?.database.untilReadable();
  if (!store?.isReplica) return operation.run(input, new Context(context.caller, located));
  store.mayAsk = context.mayAsk();
  return (await import("./on-replica.ts")).performOnReplica(operation, input, context, store);
}

/** How the command line, HTTP and the library run an operation. MCP adds news to every result. */
import type { Context } from "../operations/context.ts";
import type { Operation } from "../operations/operation.ts";
import { perform } from "../operations/perform.ts";

const PROPOSING = ["add", "update", "replace", "remove", "done", "submit"];

export async function performWithNews<Input, Result>(
  operation: Operation<Input, Result>,
  input: Input,
  context: Context,
): Promise<Result | AsyncIterable<Result>> {
  const result = await perform(operation, input, context);
  if (!PROPOSING.includes(operation.name)) return result;
  return (await import("../news/attach.ts")).withNews(result, context);
}

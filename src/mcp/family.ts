/**
 * One tool for a family of commands, such as `task claim` and `task done`. Its `action` picks the
 * command.
 */
import * as z from "zod/mini";
import type { Context } from "../operations/context.ts";
import { isOffered, type Operation } from "../operations/operation.ts";
import * as field from "../text/fields.ts";
import { bytesOf, roomOf } from "./bounds.ts";
import { type Arguments, check, OUTPUT, perform, presented, type Tool } from "./tool.ts";

const DEFAULT_LIMIT = 20;

/** The rest is for what joins a page afterwards: warnings, and the name of a message's reader. */
const PAGE_SHARE = 0.75;

export interface Family extends Pick<Tool, "name" | "description" | "notes" | "changesFiles"> {
  operations: readonly Operation[];
  /**
   * The fields that the listing has room for, with spaces between. The others work too, and `help`
   * names them.
   */
  listed: string;
  /** Fields that have no use over MCP. */
  useless: readonly string[];
  /** Shorter schemas to publish, for fields that also take plain text. */
  published?: z.core.$ZodShape;
}

/** A list is asked for again with fewer items until it fits, so that its own cursor stays true. */
export async function fittingPage(
  operation: Operation,
  given: Arguments,
  context: Context,
): Promise<object> {
  let { limit = DEFAULT_LIMIT } = check(operation.input, given) as { limit?: number };
  for (; ; limit = Math.ceil(limit / 2)) {
    const page = (await perform(operation, { ...given, limit }, context)) as object;
    if (limit === 1 || bytesOf(page) <= roomOf(context) * PAGE_SHARE) return page;
  }
}

/** All that the listing has no room for. */
function helpFor({ summary, details, input }: Operation, useless: readonly string[]): object {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { unrepresentable: "any" });
  const fields = Object.entries(properties).filter(([name]) => !useless.includes(name));
  return { summary, details, fields: Object.fromEntries(fields), required };
}

export function familyTool({ operations, listed, useless, published, ...tool }: Family): Tool {
  const offered = operations.filter((operation) => isOffered(operation, "mcp"));
  const actions = new Map(
    offered.map((one) => [one.name.replace(`${tool.name} `, "").replace(" ", "_"), one]),
  );
  const choice = z.object({ action: field.oneOf([...actions.keys()], ""), help: field.flag("") });
  const shape = Object.assign(
    {},
    OUTPUT.shape,
    ...offered.map(({ input }) => input.shape),
    published,
  );
  const fields = listed.split(/\s+/).map((name) => [name, z.optional(shape[name])]);
  return {
    ...tool,
    access: "write",
    input: z.extend(choice, Object.fromEntries(fields)),
    async run({ action, help, output, ...given }, context) {
      const chosen = check(choice, { action, help });
      const operation = actions.get(chosen.action) as Operation;
      if (chosen.help) return helpFor(operation, useless);
      const isList = operation.access === "read" && "limit" in operation.input.shape;
      const form = check(OUTPUT, { output });
      const result = await (isList ? fittingPage : perform)(operation, given, context);
      return presented(operation, result as object, form);
    },
  };
}

/**
 * What a tool is, and how it is described in few bytes: every session of every agent pays for the
 * description.
 */
import type { Tool as Listed } from "@modelcontextprotocol/server";
import * as z from "zod/mini";
import { synonymsOf } from "../catalog/synonyms.ts";
import type { Context } from "../operations/context.ts";
import { isOffered, isStream, type Operation } from "../operations/operation.ts";
import { perform as performOperation } from "../operations/perform.ts";
import { badInput } from "../system/errors.ts";
import * as field from "../text/fields.ts";
import { createStyle } from "../text/style.ts";
import { oneLine } from "../text/text.ts";
import { decoded } from "./stringified.ts";

export type Arguments = Record<string, unknown>;

export interface Tool {
  readonly name: string;
  readonly description: string;
  readonly access: "read" | "write";
  /** It can change the project's files, and not only add to the log. */
  readonly changesFiles?: true;
  /** The fields to publish, apart from `root` and `author_ref`, which every tool takes. */
  readonly input: z.ZodMiniObject;
  /** A few words for the fields whose name does not say enough. */
  readonly notes?: Readonly<Record<string, string>>;
  run(given: Arguments, context: Context): Promise<object>;
}

export const COMMON = z.object({
  root: z.optional(field.path("The store's folder, or the project's")),
  author_ref: z.optional(field.label("Who calls")),
});

type Schema = z.core.JSONSchema.BaseSchema;

/**
 * Keeps what every host passes on to its model. Lengths and ranges are checked when the tool is
 * called.
 */
function compact(
  { type, enum: choices, items, properties, required }: Schema,
  notes: Tool["notes"] = {},
): Schema {
  const fields = Object.entries(properties ?? {}).map(([name, schema]) => [
    name,
    { ...compact(schema as Schema), description: notes[name] },
  ]);
  return {
    type,
    enum: choices,
    items: items && compact(items as Schema),
    properties: properties && Object.fromEntries(fields),
    required,
  };
}

export function describe({ name, description, access, changesFiles, input, notes }: Tool): Listed {
  const schema = z.toJSONSchema(z.object({ ...input.shape, ...COMMON.shape }), {
    unrepresentable: "any",
  });
  return {
    name,
    description,
    inputSchema: compact(schema, notes) as Listed["inputSchema"],
    // Codex asks for approval unless both hints are false, as they are where only the log grows.
    annotations:
      access === "read"
        ? { readOnlyHint: true }
        : { destructiveHint: changesFiles ?? false, openWorldHint: false },
  };
}

/** A misspelt field is refused, because dropping it would lose what the caller meant. */
export function check<Output>(
  schema: z.ZodMiniObject & z.ZodMiniType<Output>,
  given: Arguments,
): Output {
  const hint = `The fields are: ${Object.keys(schema.shape).join(", ") || "none"}.`;
  const { known = [], other = [] } = Object.groupBy(Object.entries(given), ([name]) =>
    Object.hasOwn(schema.shape, name) ? "known" : "other",
  );
  // A model may switch off the flags of a tool's other actions.
  const unknown = other.flatMap(([name, value]) =>
    value === false || value === "false" ? [] : name,
  );
  if (unknown.length > 0)
    throw badInput(
      "bad_input",
      `There is no field ${oneLine(unknown.join(", "), 100)} here.`,
      hint,
    );
  return field.parse(schema, decoded(schema, Object.fromEntries(known)), hint);
}

/**
 * A synonym beside the field itself stays as it is, to be refused: one of the two would be lost.
 */
function underOwnNames({ name, input }: Operation, given: Arguments): Arguments {
  const renamed = { ...given };
  for (const [synonym, own] of Object.entries(synonymsOf(name))) {
    if (!(synonym in renamed) || own in renamed || synonym in input.shape) continue;
    renamed[own] = renamed[synonym];
    delete renamed[synonym];
  }
  return renamed;
}

/** Runs an operation on what a caller sent, and gives all its results. */
export async function performAll<Input, Result>(
  operation: Operation<Input, Result>,
  given: Arguments,
  context: Context,
): Promise<Result[]> {
  if (!isOffered(operation, "mcp")) throw new Error(`${operation.name} is not offered over MCP`);
  const input = operation.published
    ? (decoded(operation.published, given) as Input)
    : check(operation.input, underOwnNames(operation, given));
  const results = await performOperation(operation, input, context);
  return isStream(results) ? Array.fromAsync(results as AsyncIterable<Result>) : [results];
}

export async function perform<Input, Result>(
  operation: Operation<Input, Result>,
  given: Arguments,
  context: Context,
): Promise<Result> {
  return (await performAll(operation, given, context))[0] as Result;
}

export const OUTPUT = z.object({ output: z.optional(field.oneOf(["text", "json"], "")) });

/** With `output: "text"`, a result is what a terminal shows, which costs a model far less. */
export function presented<Result>(
  operation: Operation<unknown, Result>,
  result: Result & object,
  { output }: z.output<typeof OUTPUT>,
): object {
  return output === "text" ? { text: operation.text(result, createStyle(false)) } : result;
}

/** An operation's input as a command line or a URL's query gives it. */
import * as z from "zod/mini";
import type { Operation } from "./operation.ts";

export interface Flag {
  /** The input's field, and what a user types for it. */
  field: string;
  label: string;
  positional: boolean;
  kind: "switch" | "value" | "list";
  required: boolean;
  help: string;
  choices?: string[];
}

/** The schema under any `optional` and any conversion from what people type. */
function core(schema: z.core.$ZodType): z.core.$ZodType {
  if (schema instanceof z.core.$ZodOptional) return core(schema._zod.def.innerType);
  return schema instanceof z.core.$ZodPipe ? core(schema._zod.def.out) : schema;
}

export function flagsOf({ input, positionals = [] }: Operation): Flag[] {
  const flags = Object.entries(input.shape).map(([field, schema]): Flag => {
    const inner = core(schema);
    const { type } = inner._zod.def;
    const positional = positionals.includes(field);
    return {
      field,
      label: positional ? field.toUpperCase() : `--${field.replaceAll("_", "-")}`,
      positional,
      kind: type === "boolean" ? "switch" : type === "array" ? "list" : "value",
      required: schema._zod.def.type !== "optional",
      help: z.globalRegistry.get(inner)?.description ?? "",
      choices: type === "enum" ? [...(inner._zod.values ?? [])].map(String) : undefined,
    };
  });
  const position = ({ field, positional }: Flag): number =>
    positional ? positionals.indexOf(field) : positionals.length;
  return flags.sort((one, other) => position(one) - position(other));
}

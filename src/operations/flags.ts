/** An operation's input as a command line or a URL's query gives it. */
import * as z from "zod/mini";
import { core, isFreeText } from "../text/fields.ts";
import type { Operation } from "./operation.ts";

export interface Flag {
  /** The input's field, and what a user types for it. */
  field: string;
  label: string;
  positional: boolean;
  kind: "switch" | "value" | "list";
  required: boolean;
  /** On the command line, `-` stands for standard input. */
  freeText: boolean;
  help: string;
  choices?: string[];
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
      freeText: isFreeText(inner),
      help: z.globalRegistry.get(inner)?.description ?? "",
      choices: type === "enum" ? [...(inner._zod.values ?? [])].map(String) : undefined,
    };
  });
  const position = ({ field, positional }: Flag): number =>
    positional ? positionals.indexOf(field) : positionals.length;
  return flags.sort((one, other) => position(one) - position(other));
}

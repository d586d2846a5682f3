/**
 * The kinds of field that inputs are made of, and the one place where a schema's complaint becomes
 * a message.
 */
import * as z from "zod/mini";
import { badInput } from "../system/errors.ts";
import { matchName, parseId } from "./ids.ts";
import { LIMITS, oneLine, tidy } from "./text.ts";

/** Gives a field its line of help, which is also its description in JSON Schema. */
export function described<Schema extends z.ZodMiniType>(
  schema: Schema,
  description: string,
): Schema {
  z.globalRegistry.add(schema, { description });
  return schema;
}

/** The schema under any `optional` and any conversion from what people type. */
export function core(schema: z.core.$ZodType): z.core.$ZodType {
  if (schema instanceof z.core.$ZodOptional) return core(schema._zod.def.innerType);
  return schema instanceof z.core.$ZodPipe ? core(schema._zod.def.out) : schema;
}

/** Every free text has this very check, and is known by it. */
const TEXT_LIMIT = z.maxLength(LIMITS.textCharacters);

// Each check and conversion costs as much to build as a field does, so the fields share them.
const NAME_LIMIT = z.maxLength(200);
const PATH_LIMIT = z.maxLength(4096);
const NOT_EMPTY = z.minLength(1);
const TIDIED = z.overwrite(tidy);
const AS_ID = z.overwrite((typed: string) => parseId(typed) ?? typed.trim());
const ONE_LINE = z.refine<string>(
  (value) => oneLine(value) === value,
  "must be one line of plain text",
);
const FROM_DIGITS = z.transform((value: unknown): unknown =>
  typeof value === "string" && /^\s*-?(\d+\.?\d*|\.\d+)\s*$/.test(value) ? Number(value) : value,
);
const SPELT_OUT = z.transform((value: unknown): unknown =>
  ["number", "boolean"].includes(typeof value) ? String(value) : value,
);

/** `z.string().check(…)` would build the schema twice. */
function string(help: string, ...checks: z.core.$ZodCheck<string>[]): z.ZodMiniString<string> {
  const schema = new z.ZodMiniString({ type: "string", checks }) as z.ZodMiniString<string>;
  return described(schema, help);
}

/** Whether a field takes free text: alone, in a list, or as a part of an item. */
export function isFreeText(schema: z.core.$ZodType): boolean {
  const inner = core(schema);
  if (inner instanceof z.core.$ZodArray) return isFreeText(inner._zod.def.element);
  if (inner instanceof z.core.$ZodObject)
    return Object.values(inner._zod.def.shape).some(isFreeText);
  return inner._zod.def.checks?.includes(TEXT_LIMIT) ?? false;
}

/** Free text, possibly empty. */
export function anyText(help: string): z.ZodMiniString<string> {
  return string(help, TEXT_LIMIT, TIDIED);
}

export function text(help: string): z.ZodMiniString<string> {
  return string(help, TEXT_LIMIT, TIDIED, NOT_EMPTY);
}

/** A short text on one line, such as an author's name. */
export function label(help: string): z.ZodMiniString<string> {
  return string(help, NAME_LIMIT, TIDIED, NOT_EMPTY, ONE_LINE);
}

/** A path, exactly as given. */
export function path(help: string): z.ZodMiniString<string> {
  return string(help, NOT_EMPTY, PATH_LIMIT);
}

/** An id such as `D-1`, also when it is typed `d1`. */
export function id(help: string): z.ZodMiniString<string> {
  return string(help, NOT_EMPTY, NAME_LIMIT, AS_ID);
}

/** A repeatable flag, or the rest of the positionals. */
export function list<Item extends z.ZodMiniType>(item: Item): z.ZodMiniArray<Item> {
  return described(z.array(item), z.globalRegistry.get(item)?.description ?? "");
}

export function flag(help: string): z.ZodMiniOptional<z.ZodMiniBoolean<boolean>> {
  return z.optional(described(z.boolean(), help));
}

/** True or false, also when it is written "off" or "Yes". */
export function onOrOff(help: string): z.ZodMiniType<boolean> {
  const read = (value: unknown): unknown =>
    z.stringbool().safeParse(String(value).trim()).data ?? value;
  return z.pipe(z.transform(read), described(z.boolean(), help) as z.ZodMiniType<boolean>);
}

/** A whole number, also when it is written "3". */
export function whole(
  help: string,
  least = 0,
  most = Number.MAX_SAFE_INTEGER,
): z.ZodMiniType<number> {
  return numeric(described(z.int().check(z.gte(least), z.lte(most)), help));
}

export function decimal(help: string, least: number, most: number): z.ZodMiniType<number> {
  return numeric(described(z.number().check(z.gte(least), z.lte(most)), help));
}

function numeric(schema: z.ZodMiniType<number, number>): z.ZodMiniType<number> {
  return z.pipe(FROM_DIGITS, schema as z.ZodMiniType<number>);
}

/** A version of the document: its number, or its hash. */
export function version(help: string): z.ZodMiniType<string | number> {
  return spelt(label(help));
}

/** Text, also when JSON gives it as a number or a boolean. */
export function spelt(schema: z.ZodMiniString<string>): z.ZodMiniType<string> {
  return z.pipe(SPELT_OUT, schema as z.ZodMiniType<string>);
}

/** One of a few names, whatever its case, spaces and hyphens. */
export function oneOf<const Name extends string>(
  names: readonly Name[],
  help: string,
): z.ZodMiniType<Name> {
  const match = (value: unknown): unknown =>
    typeof value === "string" ? (matchName(value, names) ?? value) : value;
  return z.pipe(z.transform(match), described(z.enum(names), help) as z.ZodMiniType<Name>);
}

/**
 * Validates a value. `nameOf` turns a field's path into what the caller knows it by, such as
 * `--base`.
 */
export function parse<Output>(
  schema: z.ZodMiniType<Output>,
  value: unknown,
  hint: string,
  nameOf: (path: PropertyKey[]) => string = (path) => path.join(".") || "The input",
): Output {
  const result = schema.safeParse(value, { error: complaint, jitless: true });
  if (result.success) return result.data;
  const { issues } = result.error;
  const message = issues
    .slice(0, 5)
    .map((issue) => `${nameOf(issue.path)} ${issue.message}.`)
    .join(" ");
  const tooLarge = issues.some((issue) => issue.code === "too_big" && issue.origin === "string");
  throw badInput(tooLarge ? "too_large" : "bad_input", message, hint);
}

const KINDS: Record<string, string> = {
  string: "text",
  int: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
};

function complaint(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return "is missing";
  const given = (): string => oneLine(JSON.stringify(issue.input), 60);
  switch (issue.code) {
    case "invalid_type":
      return `must be ${KINDS[issue.expected] ?? issue.expected}, not ${given()}`;
    case "invalid_value":
      return `must be one of ${issue.values.join(", ")}, not ${given()}`;
    case "too_big":
      return issue.origin === "string"
        ? `is longer than ${issue.maximum} characters`
        : `must ${issue.origin === "array" ? "have" : "be"} at most ${issue.maximum}`;
    case "too_small":
      if (issue.origin !== "string" && issue.origin !== "array")
        return `must be at least ${issue.minimum}`;
      return issue.minimum === 1 ? "is empty" : `must have at least ${issue.minimum}`;
    case "unrecognized_keys":
      return `has no field called ${oneLine(issue.keys.join(", "), 60)}`;
    default:
      return `is not valid: ${given()}`;
  }
}

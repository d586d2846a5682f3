/** An operation's input, from a request's query and its JSON body. */
import * as z from "zod/mini";
import { type Flag, flagsOf } from "../operations/flags.ts";
import type { Operation } from "../operations/operation.ts";
import { badInput, messageOf } from "../system/errors.ts";
import * as field from "../text/fields.ts";
import { isRecord, nestsDeeperThan } from "../text/json.ts";
import { decode, LIMITS, oneLine } from "../text/text.ts";

/** Every call takes it, as every command takes `--as`. */
export const authorField = z.optional(
  field.label("The caller's author_ref; by default that of the server's user"),
);

interface RequestInput {
  input: unknown;
  as?: string;
}

const SWITCH_VALUES = new Map([
  ["", true],
  ["true", true],
  ["1", true],
  ["false", false],
  ["0", false],
]);

export function inputReader(operation: Operation): (request: Request) => Promise<RequestInput> {
  const flags = flagsOf({ ...operation, input: operation.published ?? operation.input });
  const kinds = new Map(flags.map((flag) => [flag.field, flag.kind]));
  const hint = `${operation.name} takes: ${[...kinds.keys(), "as"].join(", ")}. See /openapi.json`;
  return async (request) => {
    const given = [
      ...queryFields(new URL(request.url).searchParams, kinds),
      ...(await bodyFields(request, kinds)),
    ];
    const seen = new Set<string>();
    for (const [name] of given) {
      if (seen.has(name)) throw badInput("bad_usage", `${oneLine(name, 60)} is given twice.`, hint);
      // An operation that publishes another schema than it checks deals with unknown fields itself.
      if (!operation.published && !kinds.has(name) && name !== "as") {
        throw badInput("bad_usage", `There is no field ${oneLine(name, 60)}.`, hint);
      }
      seen.add(name);
    }
    const { as, ...input } = Object.fromEntries(given);
    return {
      input: field.parse(operation.input, input, hint),
      as: field.parse(authorField, as, hint, () => "as"),
    };
  };
}

type Kinds = ReadonlyMap<string, Flag["kind"]>;
type Given = [name: string, value: unknown];

/** A list is given by repeating its name. */
function queryFields(query: URLSearchParams, kinds: Kinds): Given[] {
  return [...new Set(query.keys())].flatMap((name): Given[] => {
    const values = query.getAll(name);
    if (kinds.get(name) === "list") return [[name, values]];
    const isSwitch = kinds.get(name) === "switch";
    return values.map((value) => [
      name,
      isSwitch ? (SWITCH_VALUES.get(value.toLowerCase()) ?? value) : value,
    ]);
  });
}

/**
 * The body is JSON whatever its Content-Type says, since `curl -d` and urllib both call theirs a
 * form.
 */
async function bodyFields(request: Request, kinds: Kinds): Promise<Given[]> {
  const hint = "Send one JSON object, in UTF-8.";
  const bytes = new Uint8Array(await request.arrayBuffer());
  let body: unknown;
  try {
    body = JSON.parse(decode(bytes, "The body").trim() || "{}");
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw badInput("bad_encoding", messageOf(error), hint);
    throw badInput("bad_json", `The body is not valid JSON: ${oneLine(error.message, 160)}.`, hint);
  }
  if (!isRecord(body)) throw badInput("bad_json", "The body is not a JSON object.", hint);
  if (nestsDeeperThan(body, LIMITS.nesting)) {
    throw badInput(
      "too_large",
      `The body nests deeper than ${LIMITS.nesting} levels.`,
      "Flatten it.",
    );
  }
  // Serialisers write null for a field that is meant to be left out, and people write a list of one
  // without brackets.
  return Object.entries(body)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => [
      name,
      kinds.get(name) === "list" && typeof value === "string" ? [value] : value,
    ]);
}

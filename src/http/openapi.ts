/** The API's description, from the schemas that check its input and the types of its results. */
import * as z from "zod/mini";
import type { Operation } from "../operations/operation.ts";
import { VERSION } from "../system/version.ts";
import { EVENTS_TYPE, sinceField } from "./events.ts";
import { authorField } from "./input.ts";
import { JSON_TYPE, LINES_TYPE } from "./replies.ts";

type Schema = z.core.JSONSchema.JSONSchema;

export function pathOf({ name }: Operation): string {
  return `/${name.replaceAll(" ", "/")}`;
}

/**
 * The clean form of each field, which is what a program should send. Looser spellings are for
 * people.
 */
function schemaOf(input: z.ZodMiniType): Schema {
  const { $schema, ...schema } = z.toJSONSchema(input, { io: "output", unrepresentable: "any" });
  return schema;
}

function parametersOf({ properties = {}, required = [] }: Schema): object[] {
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    description: typeof schema === "object" ? schema.description : undefined,
    schema,
  }));
}

const FAILURES: Record<string, string> = {
  400: "Bad input",
  401: "The token is missing or wrong",
  403: "A foreign Host or Origin",
  409: "Refused by a rule",
  413: "The input is past a limit",
  500: "The disk or the store failed",
  503: "The git remote or database of a shared store is away",
};

const errorSchema = z.looseObject({
  error: z.optional(z.looseObject({ code: z.string(), message: z.string(), hint: z.string() })),
  results: z.optional(z.array(z.looseObject({}))),
});

function responsesOf(description: string, type: string, schema: object): object {
  const failures = Object.keys(FAILURES).map((status) => [
    status,
    { $ref: `#/components/responses/${status}` },
  ]);
  return { 200: { description, content: { [type]: { schema } } }, ...Object.fromEntries(failures) };
}

function describe(operation: Operation, result: object): object {
  const { name, summary, details, access, published, input, notOverHttp = [] } = operation;
  const fields = Object.entries((published ?? input).shape).filter(
    ([field]) => !notOverHttp.includes(field),
  );
  const schema = schemaOf(z.object({ ...Object.fromEntries(fields), as: authorField }));
  const streams =
    Object.prototype.toString.call(operation.run) === "[object AsyncGeneratorFunction]";
  const responses = streams
    ? responsesOf(`One JSON object a line, as \`${name} --json\` prints them`, LINES_TYPE, result)
    : responsesOf(`What \`${name} --json\` prints`, JSON_TYPE, result);
  const common = {
    operationId: name.replace(/[ -]/g, "_"),
    summary,
    description: details,
    responses,
  };
  if (access === "read") return { get: { ...common, parameters: parametersOf(schema) } };
  return {
    post: { ...common, requestBody: { required: true, content: { [JSON_TYPE]: { schema } } } },
  };
}

export async function openApi(operations: readonly Operation[], url: string): Promise<object> {
  // Written by `npm run docs`, and loaded for this route alone.
  const { default: schemas } = await import("./result-schemas.json", { with: { type: "json" } });
  const results: Record<string, object> = schemas.results;
  const paths = operations.map((operation) => [
    `/v1${pathOf(operation)}`,
    describe(operation, results[operation.name] ?? {}),
  ]);
  const events = {
    operationId: "events",
    summary: "Follow the log as server-sent events",
    parameters: [
      ...parametersOf(schemaOf(z.object({ since: z.optional(sinceField) }))),
      {
        name: "Last-Event-ID",
        in: "header",
        description: "Resume after this event",
        schema: { type: "integer" },
      },
    ],
    responses: responsesOf(
      "Each event's id is its seq, and its data a line of `history`",
      EVENTS_TYPE,
      { type: "string" },
    ),
  };
  const content = { [JSON_TYPE]: { schema: { $ref: "#/components/schemas/Error" } } };
  return {
    openapi: "3.1.0",
    info: { title: "handoff-steward", version: VERSION },
    servers: [{ url }],
    security: [{ token: [] }],
    paths: { ...Object.fromEntries(paths), "/v1/events": { get: events } },
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: { ...schemas.named, Error: schemaOf(errorSchema) },
      responses: Object.fromEntries(
        Object.entries(FAILURES).map(([status, description]) => [status, { description, content }]),
      ),
    },
  };
}

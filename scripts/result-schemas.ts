/**
 * `npm run docs` writes the JSON Schema of each HTTP operation's result from its TypeScript type,
 * so that OpenAPI cannot disagree with the code and no command pays for a schema at start-up.
 */
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { allOperations } from "../src/catalog/commands.ts";
import { REPOSITORY } from "./compile.ts";
import { SchemaWriter } from "./types/json-schema.ts";
import { isKeyword, type Shape, TypeReader } from "./types/shapes.ts";

export const SCHEMAS_FILE: string = join(REPOSITORY, "src", "http", "result-schemas.json");

/**
 * The catalog holds operations without their types, so the types come from the files' exports. They
 * are keyed by `run`, which an operation shares with its untyped variants for other doors.
 */
async function resultTypes(): Promise<Map<unknown, Shape>> {
  const files = globSync("src/**/*.ts", { cwd: REPOSITORY })
    .map((path) => join(REPOSITORY, path))
    .filter((file) => readFileSync(file, "utf8").includes("defineOperation"));
  await using reader = await TypeReader.open(files);
  const found = new Map<unknown, Shape>();
  for (const file of files)
    for (const [name, value] of Object.entries(await import(file))) {
      if (!(value instanceof Object && "run" in value)) continue;
      const result = await reader.resultOf(file, name);
      if (!isKeyword(result, "unknown")) found.set(value.run, result);
    }
  return found;
}

/** One schema a line: small, and a diff still shows which one changed. */
function linesOf(schemas: Record<string, object>): string {
  const lines = Object.keys(schemas)
    .sort()
    .map((name) => `${JSON.stringify(name)}:${JSON.stringify(schemas[name])}`);
  return `{\n${lines.join(",\n")}\n}`;
}

export async function resultSchemas(): Promise<string> {
  const types = await resultTypes();
  const writer = new SchemaWriter();
  const results: Record<string, object> = {};
  for (const { name, run } of await allOperations("http")) {
    const type = types.get(run);
    if (!type) throw new Error(`Export the operation \`${name}\`, with a typed result.`);
    results[name] = writer.write(type);
  }
  return `{"results":${linesOf(results)},"named":${linesOf(writer.named)}}\n`;
}

if (import.meta.main) writeFileSync(SCHEMAS_FILE, await resultSchemas());

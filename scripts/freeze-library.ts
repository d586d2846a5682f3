/**
 * Prints a build's declarations as one file that imports nothing, for tests/fixtures/library/.
 * After a release: bun scripts/freeze-library.ts lib/index.d.ts > tests/fixtures/library/X.d.ts
 */
import { resolve } from "node:path";
import { type Field, isKeyword, membersOf, type Shape, TypeReader } from "./types/shapes.ts";

const [entry] = process.argv.slice(2);
if (!entry) throw new Error("Name the declarations, such as lib/index.d.ts.");
await using reader = await TypeReader.open([resolve(entry)]);
const { values, types } = await reader.exportsOf(resolve(entry));

/** Grows while it is printed, as one declaration mentions the next. */
const names = new Map<Shape, string>([...types].map(([name, shape]) => [shape, name]));

function mention(shape: Shape): string {
  if (shape.name && !names.has(shape) && ![...names.values()].includes(shape.name))
    names.set(shape, shape.name);
  return names.get(shape) ?? spell(shape);
}

function union(members: Shape[]): string {
  const texts = members.map((one) =>
    one.kind === "function" ? `(${mention(one)})` : mention(one),
  );
  return texts.join(" | ").replace("false | true", "boolean") || "undefined";
}

function field({ name, optional, readonly, shape }: Field): string {
  const given = membersOf(shape).filter((member) => !isKeyword(member, "undefined"));
  const key = /^\w+$/.test(name) ? name : JSON.stringify(name);
  const type = optional ? `?: ${union(given)}` : `: ${mention(shape)}`;
  return `${readonly ? "readonly " : ""}${key}${type}`;
}

function spell(shape: Shape): string {
  switch (shape.kind) {
    case "keyword":
      return shape.word;
    case "literal":
      return JSON.stringify(shape.value);
    case "union":
      return union(shape.members);
    case "array":
      return `${shape.readonly ? "Readonly" : ""}Array<${mention(shape.item)}>`;
    case "tuple":
      return `${shape.readonly ? "readonly " : ""}[${shape.items.map(mention).join(", ")}]`;
    case "builtin":
      return shape.word + (shape.of.length > 0 ? `<${shape.of.map(mention).join(", ")}>` : "");
    case "function": {
      const call = `(${shape.parameters.map(field).join(", ")}) => ${mention(shape.result)}`;
      return shape.constructs ? `new ${call}` : call;
    }
    case "object": {
      const rest = shape.rest ? [`[key: string]: ${mention(shape.rest)}`] : [];
      return `{ ${[...shape.fields.map(field), ...rest].join("; ")} }`;
    }
  }
}

// Without `export {}`, a declaration file exports its helper types too.
const lines = ["// Written by scripts/freeze-library.ts. Never edit it.", "export {};"];
for (const [name, shape] of values) lines.push(`export declare const ${name}: ${mention(shape)};`);
for (const [shape, name] of names)
  lines.push(`${types.has(name) ? "export " : ""}type ${name} = ${spell(shape)};`);

const format = ["biome", "format", "--stdin-file-path=library.d.ts"];
await Bun.$`${process.execPath} x ${format} < ${Buffer.from(lines.join("\n"))}`;

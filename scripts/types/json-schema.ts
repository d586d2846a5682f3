/** The JSON Schema of what `JSON.stringify` makes of a type. */
import type * as z from "zod/mini";
import { isKeyword, membersOf, type Shape } from "./shapes.ts";

type Schema = z.core.JSONSchema.JSONSchema;

const isAbsent = (shape: Shape): boolean => isKeyword(shape, "undefined", "never");

export class SchemaWriter {
  /** Each named type once, for an OpenAPI document's `components.schemas`. */
  readonly named: Record<string, Schema> = {};
  private readonly names = new Map<Shape, string>();

  write(shape: Shape): Schema {
    if (!shape.name) return this.spell(shape);
    let name = this.names.get(shape);
    if (!name) {
      // Types that their files do not export may share a name.
      name = shape.name;
      for (let count = 2; name in this.named; count++) name = `${shape.name}${count}`;
      this.names.set(shape, name);
      this.named[name] = {};
      this.named[name] = this.spell(shape);
    }
    return { $ref: `#/components/schemas/${name}` };
  }

  private spell(shape: Shape): Schema {
    switch (shape.kind) {
      case "keyword":
        if (shape.word === "unknown") return {};
        if (isKeyword(shape, "string", "number", "null", "object"))
          return { type: shape.word as Schema["type"] };
        break;
      case "literal":
        return { const: shape.value };
      case "union":
        return this.union(shape.members.filter((member) => !isAbsent(member)));
      case "array":
        if (isAbsent(shape.item)) return { type: "array", maxItems: 0 };
        return { type: "array", items: this.write(shape.item) };
      case "tuple":
        return { type: "array", prefixItems: shape.items.map((item) => this.write(item)) };
      case "object":
        return this.object(shape);
    }
    throw new Error(`A result cannot hold ${"word" in shape ? shape.word : "a function"}.`);
  }

  private union(members: Shape[]): Schema {
    const values = members.flatMap((member) => (member.kind === "literal" ? [member.value] : []));
    const isBoolean = values.includes(true) && values.includes(false);
    const listed = values.filter((value) => !isBoolean || typeof value !== "boolean").sort();
    const others = members.filter(({ kind }) => kind !== "literal").map((one) => this.write(one));
    if (isBoolean) others.push({ type: "boolean" });
    if (listed.length > 0) others.push({ enum: listed });
    // Sorted, because the compiler's order changes when a file moves.
    const texts = [...new Set(others.map((schema) => JSON.stringify(schema)))].sort();
    const anyOf: Schema[] = texts.map((text) => JSON.parse(text));
    return anyOf.length === 1 ? (anyOf[0] as Schema) : { anyOf };
  }

  private object({ fields, rest }: Extract<Shape, { kind: "object" }>): Schema {
    const present = fields.filter(({ shape }) => !membersOf(shape).every(isAbsent));
    const required = present
      .filter(({ optional, shape }) => !optional && !membersOf(shape).some(isAbsent))
      .filter(({ shape }) => !isKeyword(shape, "unknown"))
      .map(({ name }) => name);
    const properties = present.map(({ name, shape }) => [name, this.write(shape)]);
    return {
      type: "object",
      ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
      ...(required.length > 0 && { required }),
      ...(rest && { additionalProperties: this.write(rest) }),
    };
  }
}

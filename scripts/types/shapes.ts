/** Asks TypeScript for the types that a module exports, and spells each out as plain data. */
import { join } from "node:path";
import {
  API,
  type Checker,
  ModifierFlags,
  ObjectFlags,
  type Program,
  type Signature,
  SignatureKind,
  SymbolFlags,
  type Symbol as TsSymbol,
  type Type,
  TypeFlags,
} from "typescript/async";
import { REPOSITORY } from "../compile.ts";

export interface Field {
  name: string;
  optional: boolean;
  readonly: boolean;
  shape: Shape;
}

/** `name` is the alias or interface, if there is one. A type that contains itself is a cycle. */
export type Shape = { name?: string } & (
  | { kind: "keyword"; word: string }
  | { kind: "literal"; value: string | number | boolean }
  | { kind: "union"; members: Shape[] }
  | { kind: "array"; item: Shape; readonly: boolean }
  | { kind: "tuple"; items: Shape[]; readonly: boolean }
  | { kind: "object"; fields: Field[]; rest?: Shape }
  | { kind: "function"; parameters: Field[]; result: Shape; constructs: boolean }
  | { kind: "builtin"; word: string; of: Shape[] }
);

const KEYWORDS: [TypeFlags, string][] = [
  [TypeFlags.Any, "any"],
  [TypeFlags.Unknown, "unknown"],
  [TypeFlags.Never, "never"],
  [TypeFlags.Void, "void"],
  [TypeFlags.Undefined, "undefined"],
  [TypeFlags.Null, "null"],
  [TypeFlags.String | TypeFlags.TemplateLiteral, "string"],
  [TypeFlags.Number, "number"],
  [TypeFlags.NonPrimitive, "object"],
];

const BUILTINS = /^(Promise|AsyncIterable|Date|AbortSignal|RegExp|(Readonly)?(Map|Set))$/;

export function membersOf(shape: Shape): Shape[] {
  return shape.kind === "union" ? shape.members : [shape];
}

export function isKeyword(shape: Shape, ...words: string[]): boolean {
  return shape.kind === "keyword" && words.includes(shape.word);
}

export class TypeReader {
  private readonly api: API;
  private readonly checker: Checker;
  private readonly known = new Map<number, Shape>();
  private readonly unfinished: Promise<unknown>[] = [];
  readonly program: Program;

  private constructor(api: API, program: Program) {
    this.api = api;
    this.program = program;
    this.checker = program.getProject().checker;
  }

  /** Compiles these files with the project's own options. */
  static async open(files: string[], more: object = {}): Promise<TypeReader> {
    const api = new API({ cwd: REPOSITORY });
    const { options } = await api.parseConfigFile(join(REPOSITORY, "tsconfig.json"));
    return new TypeReader(api, await api.createProgram(files, { ...options, ...more }));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.api.close();
  }

  /** A class is both a value and a type. */
  async exportsOf(file: string): Promise<Record<"values" | "types", Map<string, Shape>>> {
    const [values, types] = [new Map<string, Shape>(), new Map<string, Shape>()];
    for (const [name, symbol] of await this.symbolsOf(file)) {
      if (symbol.flags & SymbolFlags.Value)
        values.set(name, this.read(await this.checker.getTypeOfSymbol(symbol)));
      if (symbol.flags & SymbolFlags.Type)
        types.set(name, this.read(await this.checker.getDeclaredTypeOfSymbol(symbol)));
    }
    return this.finish({ values, types });
  }

  /** The `Result` of an exported `Operation<Input, Result>`. */
  async resultOf(file: string, name: string): Promise<Shape> {
    const symbol = (await this.symbolsOf(file)).get(name);
    const type = symbol && (await this.checker.getTypeOfSymbol(symbol));
    const [, result] = type ? await this.argumentsOf(type) : [];
    if (!result) throw new Error(`${name} in ${file} is not an Operation<Input, Result>.`);
    return this.finish(this.read(result));
  }

  private async argumentsOf(type: Type): Promise<readonly Type[]> {
    return type.isTypeReference() ? this.checker.getTypeArguments(type) : [];
  }

  private async symbolsOf(file: string): Promise<Map<string, TsSymbol>> {
    const module = await this.checker.getSymbolOfSourceFile(file);
    if (!module) throw new Error(`${file} is not a module.`);
    const symbols = new Map<string, TsSymbol>();
    for (const symbol of await this.checker.getExportsOfModule(module)) {
      const isAlias = symbol.flags & SymbolFlags.Alias;
      symbols.set(symbol.name, isAlias ? await this.checker.getAliasedSymbol(symbol) : symbol);
    }
    return symbols;
  }

  /** Gives the shape at once and fills it in later, so that the compiler is asked in batches. */
  private read(type: Type): Shape {
    const known = this.known.get(type.id);
    if (known) return known;
    const shape = {} as Shape;
    this.known.set(type.id, shape);
    const parts = Promise.all([nameOf(type), this.spell(type)]);
    this.unfinished.push(parts.then(([name, spelt]) => Object.assign(shape, { name }, spelt)));
    return shape;
  }

  private async finish<Value>(value: Value): Promise<Value> {
    while (this.unfinished.length > 0) await Promise.all(this.unfinished.splice(0));
    return value;
  }

  private async spell(declared: Type): Promise<Shape> {
    // A type parameter stands for all that it allows.
    const allowed = declared.isTypeParameter() && (await declared.getConstraint());
    const type = await (allowed || declared).getReducedType();
    const [, word] = KEYWORDS.find(([flags]) => type.flags & flags) ?? [];
    if (word) return { kind: "keyword", word };
    if (type.isLiteralType() && typeof type.value !== "bigint")
      return { kind: "literal", value: type.value };
    if (type.isUnionType())
      return { kind: "union", members: (await type.getTypes()).map((one) => this.read(one)) };
    if (type.isObjectType() || type.isIntersectionType()) return this.spellObject(type);
    throw new Error(`No shape describes the type ${await this.checker.typeToString(type)}.`);
  }

  private async spellObject(type: Type): Promise<Shape> {
    const word = (await type.getSymbol())?.name ?? "";
    const inner = async () => (await this.argumentsOf(type)).map((one) => this.read(one));
    if (type.isTupleType())
      return { kind: "tuple", items: await inner(), readonly: (await type.getTarget()).readonly };
    if (await this.checker.isArrayType(type))
      return { kind: "array", item: (await inner())[0] as Shape, readonly: word !== "Array" };
    if (BUILTINS.test(word)) return { kind: "builtin", word, of: await inner() };
    for (const kind of [SignatureKind.Call, SignatureKind.Construct]) {
      const [signature] = await this.checker.getSignaturesOfType(type, kind);
      if (signature) return this.spellFunction(signature);
    }
    const rest = await type.getStringIndexType();
    const fields = await Promise.all((await type.getProperties()).map((one) => this.field(one)));
    return { kind: "object", fields: fields.flat(), rest: rest && this.read(rest) };
  }

  /** None for a private member. */
  private async field(symbol: TsSymbol): Promise<Field[]> {
    if (await isPrivate(symbol)) return [];
    const optional = Boolean(symbol.flags & SymbolFlags.Optional);
    const readonly = await this.checker.isReadonlySymbol(symbol);
    const shape = this.read(await this.checker.getTypeOfSymbol(symbol));
    return [{ name: symbol.name, optional, readonly, shape }];
  }

  /** A rest parameter has to be a tuple, whose items then count as parameters. */
  private async spellFunction(signature: Signature): Promise<Shape> {
    const parameters: Field[] = [];
    for (const symbol of await signature.getParameters()) {
      const given = await this.checker.getTypeOfSymbol(symbol);
      for (const type of signature.hasRestParameter ? await this.argumentsOf(given) : [given]) {
        const members = type.isUnionType() ? await type.getTypes() : [];
        const optional = members.some(({ flags }) => flags & TypeFlags.Undefined);
        parameters.push({ name: symbol.name, optional, readonly: false, shape: this.read(type) });
      }
    }
    const result = this.read(await signature.getReturnType());
    return { kind: "function", parameters, result, constructs: signature.isConstruct };
  }
}

/** A generic type gets no name, because its uses differ. */
async function nameOf(type: Type): Promise<string | undefined> {
  const alias = await type.getAliasSymbol();
  if (alias) return (await type.getAliasTypeArguments()).length > 0 ? undefined : alias.name;
  const isNamed = type.isObjectType() && type.objectFlags & ObjectFlags.ClassOrInterface;
  const name = isNamed ? (await type.getSymbol())?.name : undefined;
  return name && !BUILTINS.test(name) ? name : undefined;
}

async function isPrivate({ valueDeclaration }: TsSymbol): Promise<boolean> {
  const node = await valueDeclaration?.resolve();
  const flags = node && "modifierFlags" in node ? Number(node.modifierFlags) : 0;
  return Boolean(flags & ModifierFlags.Private);
}

/** A host's settings file while it is being edited. */
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../text/json.ts";
import type { Fields } from "../hosts/host.ts";
import { json } from "./json.ts";
import { type Path, refused, type Syntax, valueAt } from "./syntax.ts";
import { toml } from "./toml.ts";

const BOM = "\ufeff";

export class SettingsFile {
  private readonly syntax: Syntax;
  private readonly mark: string;
  private body: string;
  private fields: Fields = {};

  constructor(
    readonly path: string,
    text = "",
  ) {
    this.syntax = path.endsWith(".toml") ? toml : json;
    this.mark = text.startsWith(BOM) ? BOM : "";
    this.body = text.slice(this.mark.length);
    this.edit(() => this.body);
  }

  get text(): string {
    return this.mark + this.body;
  }

  get(path: Path): unknown {
    return valueAt(this.fields, path);
  }

  /** The table at this path, empty if there is none yet. Anything else in its place is refused. */
  table(path: Path): Fields {
    if (path.length > 1) this.table(path.slice(0, -1));
    const value = this.get(path);
    if (value === undefined || isRecord(value)) return value ?? {};
    throw refused(this.path, `has something other than named entries under "${path.join(".")}"`);
  }

  list(path: Path): unknown[] {
    this.table(path.slice(0, -1));
    const value = this.get(path);
    if (value === undefined || Array.isArray(value)) return value ?? [];
    throw refused(this.path, `has something other than a list under "${path.join(".")}"`);
  }

  set(path: Path, value: unknown): void {
    if (!isDeepStrictEqual(this.get(path), value))
      this.edit(() => this.syntax.set(this.body, path, value));
  }

  remove(path: Path): void {
    this.edit(() => this.syntax.remove(this.body, path));
  }

  private edit(change: () => string): void {
    try {
      this.body = change();
      this.fields = this.syntax.parse(this.body);
    } catch (error) {
      throw error instanceof SyntaxError
        ? refused(this.path, `does not parse (${error.message})`)
        : error;
    }
  }
}

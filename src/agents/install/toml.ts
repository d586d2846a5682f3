/**
 * TOML. Every edit is read back, and one that does not give exactly the wanted settings is not
 * made.
 */
import { isDeepStrictEqual } from "node:util";
import { parse, patch } from "@decimalturn/toml-patch";
import { messageOf } from "../../system/errors.ts";
import { isRecord } from "../../text/json.ts";
import type { Fields } from "../hosts/host.ts";
import { lineEnd, type Path, type Syntax, valueAt, wrapped } from "./syntax.ts";
import { keepingComments, withoutTables } from "./toml-lines.ts";

function read(text: string): Fields {
  try {
    return parse(text);
  } catch (error) {
    const line = error instanceof Error && "line" in error ? `line ${error.line}: ` : "";
    throw new SyntaxError(line + messageOf(error).split("\n").at(-1));
  }
}

function sameAs(wanted: Fields, text: string): boolean {
  return isDeepStrictEqual(structuredClone(parse(text)), structuredClone(wanted));
}

function firstThatHolds(
  before: string,
  wanted: Fields,
  path: Path,
  edits: (() => string)[],
): string {
  for (const edit of edits) {
    try {
      const text = keepingComments(before, edit());
      if (sameAs(wanted, text)) return text;
    } catch {
      // The next way may suit how the file is written.
    }
  }
  throw new SyntaxError(`${path.join(".")} is written in a way that cannot be edited safely`);
}

/** A table of its own at the end of the file. JSON's strings, numbers and lists are TOML's too. */
function appended(text: string, path: Path, table: Fields): string {
  const name = path.filter((key) => typeof key === "string").join(".");
  const header = typeof path.at(-1) === "number" ? `[[${name}]]` : `[${name}]`;
  const show = (value: unknown): string =>
    Array.isArray(value) ? `[${value.map(show).join(", ")}]` : JSON.stringify(value);
  const rows = Object.entries(table).map(([key, value]) => `${key} = ${show(value)}`);
  const gap = text === "" ? [] : text.endsWith("\n") ? [""] : ["", ""];
  return text + [...gap, header, ...rows, ""].join(lineEnd(text));
}

export const toml: Syntax = {
  parse: read,

  set(text, path, value) {
    const wanted = read(text);
    const missing = path.findIndex(
      (_, index) => valueAt(wanted, path.slice(0, index + 1)) === undefined,
    );
    const depth = missing < 0 ? path.length - 1 : missing;
    (valueAt(wanted, path.slice(0, depth)) as Fields)[path[depth] ?? ""] = wrapped(
      path.slice(depth + 1),
      value,
    );
    // The patcher cannot start a list of tables, and appending cannot extend one that is written
    // inline.
    const append = isRecord(value) && missing >= 0 ? [() => appended(text, path, value)] : [];
    return firstThatHolds(text, wanted, path, [...append, () => patch(text, wanted)]);
  },

  remove(text, path) {
    const wanted = read(text);
    const [parent, key = ""] = [valueAt(wanted, path.slice(0, -1)), path.at(-1)];
    if (path.length > 1 && Object.keys(parent ?? {}).length === 1)
      return toml.remove(text, path.slice(0, -1));
    if (Array.isArray(parent)) parent.splice(Number(key), 1);
    else delete (parent as Fields)[key];
    return firstThatHolds(text, wanted, path, [
      () => withoutTables(text, path),
      () => patch(text, wanted),
    ]);
  },
};

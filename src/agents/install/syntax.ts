import { badInput, type StewardError } from "../../system/errors.ts";
import type { Fields } from "../hosts/host.ts";

export type Path = readonly (string | number)[];

/** A language of settings files, and edits of a text in it that leave every other byte alone. */
export interface Syntax {
  /** Throws a SyntaxError that names the line. */
  parse(text: string): Fields;
  /** Adds or replaces a value and the tables above it. The index after a list's end appends. */
  set(text: string, path: Path, value: unknown): string;
  /** Removes a value, and the tables and lists above it that held nothing else. */
  remove(text: string, path: Path): string;
}

export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce((inner, key) => (inner as Fields | null | undefined)?.[key], value);
}

/** `value`, inside as many new tables and lists as the path has steps. */
export function wrapped(path: Path, value: unknown): unknown {
  return path.reduceRight(
    (inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }),
    value,
  );
}

export function lineEnd(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

export function refused(path: string, why: string): StewardError {
  return badInput(
    "bad_settings",
    `${path} ${why}.`,
    "Mend that and run the command again, or name the other hosts with --agent.",
    { path },
  );
}

/** Finds the files that a path stands for, and checks them for secrets and personal data. */

import { readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { StoreFolder } from "../store/folder.ts";
import { FILES, isStore } from "../store/layout.ts";
import { badInput, messageOf } from "../system/errors.ts";
import { findSecret } from "../text/secrets.ts";
import { LIMITS } from "../text/text.ts";
import type { Source } from "./part.ts";

const TEXT = /\.(?:md|markdown|mdx|mdc|txt|adoc|rst)$/i;
const TRACKER_FILES = new Map([
  [".beads", ["issues.jsonl", "beads.jsonl"]],
  [".taskmaster", ["tasks/tasks.json", "tasks.json"]],
]);
const TRACKER = /^(?:tasks\.json|issues\.jsonl)$/;
const HINT =
  "Give a handoff file, a decision log, a folder of decision records or a canonical.json.";

export interface FoundFiles {
  files: string[];
  /** What else a folder holds. */
  ignored: string[];
}

/** The paths keep the form in which the user gave theirs. */
export function findFiles(cwd: string, path: string): FoundFiles {
  if (path === "-") return { files: [path], ignored: [] };
  const stats = (file: string): ReturnType<typeof statSync> =>
    statSync(resolve(cwd, file), { throwIfNoEntry: false });
  const isFolder = attempt(path, () => statSync(resolve(cwd, path)).isDirectory());
  // Opening a store's database as a file would drop this process's lock on it.
  if (!isFolder && /\.db$/.test(basename(path)))
    throw badInput("bad_input", `${path} is a database.`, HINT);
  if (!isFolder) return { files: [path], ignored: [] };
  if (isStore(resolve(cwd, path))) {
    const file = join(path, FILES.canonical);
    if (new StoreFolder(resolve(cwd, path)).has(FILES.canonical))
      return { files: [file], ignored: [] };
    throw badInput("unreadable", `${file} is missing, or is not a plain file.`, HINT);
  }

  // Beside their tasks these folders hold only settings, templates and copies.
  const own = TRACKER_FILES.get(basename(resolve(cwd, path)));
  if (own) {
    const file = own.map((name) => join(path, name)).find((one) => stats(one)?.isFile());
    if (file) return { files: [file], ignored: [] };
    const hint = "Export the tracker's tasks to that file, then import again.";
    throw badInput("bad_input", `${path} holds no ${own[0]}.`, hint);
  }

  const found: FoundFiles = { files: [], ignored: [] };
  let bytes = 0;
  const walk = (folder: string): void => {
    const entries = attempt(folder, () =>
      readdirSync(resolve(cwd, folder), { withFileTypes: true }),
    );
    for (const entry of entries.sort((one, other) => compareNames(one.name, other.name))) {
      const file = join(folder, entry.name);
      if (entry.name.startsWith(".")) continue;
      if (entry.isDirectory() && entry.name !== "node_modules" && !isStore(resolve(cwd, file)))
        walk(file);
      else if (!(TEXT.test(entry.name) || TRACKER.test(entry.name)) || !stats(file)?.isFile())
        found.ignored.push(file);
      else {
        found.files.push(file);
        bytes += Number(stats(file)?.size ?? 0);
      }
      if (bytes > LIMITS.importBytes) {
        throw badInput(
          "too_large",
          `${path} holds more than ${LIMITS.importBytes >> 20} MiB of text.`,
          "Import its folders one by one.",
        );
      }
    }
  };
  walk(path);
  if (found.files.length === 0)
    throw badInput("bad_input", `${path} holds no Markdown or text file.`, HINT);
  return found;
}

/** Record 2 comes before record 10. */
function compareNames(one: string, other: string): number {
  const padded = (name: string): string =>
    name.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, "0"));
  return padded(one) < padded(other) ? -1 : 1;
}

function attempt<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw badInput("unreadable", `${path} cannot be read: ${messageOf(error)}`, HINT);
  }
}

const PERSONAL: Record<string, RegExp> = {
  "an e-mail address":
    /(?<=\w)(?<!\bgit)@(?!example\.)[a-z][a-z\d-]*(?:\.[a-z\d-]+)*\.(?!png|jpe?g|svg)[a-z]{2,}\b/i,
  "a home folder": /(?<![\w.])(?:\/(?:home|Users)\/|[A-Z]:\\+Users\\+)\w/,
  "a private IP address":
    /(?<![\d.])(?:10\.\d{1,3}|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d{1,3}\.\d{1,3}(?![\d/])/,
};

function placesOf(sources: readonly Source[], holds: (text: string) => unknown): string[] {
  return sources
    .filter(({ text }) => holds(text))
    .flatMap(({ file, text }) =>
      text.split("\n").flatMap((line, index) => (holds(line) ? `${file}:${index + 1}` : [])),
    );
}

function some(places: readonly string[]): string {
  return (
    places.slice(0, 3).join(", ") + (places.length > 3 ? ` and ${places.length - 3} more` : "")
  );
}

/** Refuses a credential, naming its line. Returns warnings about personal data. */
export function checkSensitive(sources: readonly Source[], ownKeys: readonly string[]): string[] {
  const [kind] = sources.flatMap(({ text }) => findSecret(text, ownKeys) ?? []);
  if (kind) {
    const where = some(placesOf(sources, (text) => findSecret(text, ownKeys)));
    const hint = "Take the credential out of the file, then import it again.";
    throw badInput("secret", `There is ${kind} at ${where}, so nothing was imported.`, hint);
  }
  return Object.entries(PERSONAL).flatMap(([what, shape]) => {
    const places = placesOf(sources, (text) => shape.test(text));
    if (places.length === 0) return [];
    return (
      `There is ${what} at ${some(places)}. To erase an entry from the log: ` +
      "handoff-steward redact ID"
    );
  });
}

/** Finds the files that a path stands for. */
import { readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { FILES, isStore } from "../store/layout.ts";
import { badInput, messageOf } from "../system/errors.ts";
import { LIMITS } from "../text/text.ts";

const TEXT = /\.(?:md|markdown|mdx|txt|adoc|rst)$/i;
const HINT =
  "Give a handoff file, a decision log, a folder of decision records or a canonical.json.";

export interface Found {
  files: string[];
  /** What else a folder holds. */
  ignored: string[];
}

/** The paths keep the form in which the user gave theirs. */
export function findFiles(cwd: string, path: string): Found {
  if (path === "-") return { files: [path], ignored: [] };
  const stats = (file: string): ReturnType<typeof statSync> =>
    statSync(resolve(cwd, file), { throwIfNoEntry: false });
  const isFolder = attempt(path, () => statSync(resolve(cwd, path)).isDirectory());
  // Opening a store's database as a file would drop this process's lock on it.
  if (!isFolder && /\.db$/.test(basename(path)))
    throw badInput("bad_input", `${path} is a database.`, HINT);
  if (!isFolder) return { files: [path], ignored: [] };
  if (isStore(resolve(cwd, path))) return { files: [join(path, FILES.canonical)], ignored: [] };

  const found: Found = { files: [], ignored: [] };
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
      else if (!TEXT.test(entry.name) || !stats(file)?.isFile()) found.ignored.push(file);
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

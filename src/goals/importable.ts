/** The files in a project that an import could read. Only the usual places are looked at. */
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { commandFor } from "../operations/command-for.ts";
import type { Context } from "../operations/context.ts";
import { STORES_FOLDER } from "../store/layout.ts";
import { isWithin, realPath } from "../system/paths.ts";
import { findWorktree } from "../system/worktree.ts";

export type ImportableKind = "handoff" | "rules" | "decisions" | "memory" | "tasks";

export interface Importable {
  kind: ImportableKind;
  /** From the caller's folder. */
  path: string;
  command: string;
}

const HANDOFF = /^(?:.*[-_. ])?(?:hand[-_]?(?:off|over)|交接|引き?継ぎ).*\.(?:md|txt)$/i;
const LOG = /^(?:decisions?(?:[-_]?log)?|adrs?)\.md$/i;
const RECORDS = /^(?:adrs?|decisions|(?:architecture[-_])?decision[-_]records)$/i;
const RULES = /^(?:(?:agents|claude|gemini|conventions)\.md|\.(?:cursor|windsurf|cline)rules)$/i;
const DOCS = ["", "docs", "doc"];
const READABLE = /\.(?:mdx?|markdown|txt|adoc|rst|jsonl?)$/i;

/** A kind, the folders to look in, and the names to look for. */
const PLACES: [ImportableKind, string[], RegExp][] = [
  ["handoff", [...DOCS, ".claude"], HANDOFF],
  ["handoff", [...DOCS, ".claude"], /^handoffs$/i],
  ["rules", ["", ".claude"], RULES],
  ["rules", [".github"], /^copilot-instructions\.md$/],
  ["rules", [".claude", ".cursor", ".windsurf"], /^rules$/],
  ["decisions", DOCS, LOG],
  ["decisions", [...DOCS, "docs/architecture", "doc/architecture", "architecture"], RECORDS],
  ["memory", [""], /^memory-bank$/],
  ["tasks", [".beads"], /^issues\.jsonl$/],
  ["tasks", [".taskmaster/tasks"], /^tasks\.json$/],
  ["tasks", [""], /^backlog$/],
];

/** What cannot be listed has nothing to offer, and must not fail the command that looks. */
function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

function hasContent(path: string): boolean {
  try {
    const stats = statSync(path);
    if (!stats.isDirectory()) return stats.isFile() && stats.size > 0;
    return namesIn(path).some((name) => READABLE.test(name) || name === "tasks");
  } catch {
    return false;
  }
}

/** Of a file and a link to it, the file is named. A link out of the project is not followed. */
function findImportable(project: string): { kind: ImportableKind; path: string }[] {
  const top = realPath(project);
  const specs = namesIn(join(top, "specs")).map((name) => join("specs", name));
  const places: typeof PLACES = [...PLACES, ["tasks", specs, /^tasks\.md$/]];
  const found = places.flatMap(([kind, folders, shape]) =>
    folders.flatMap((folder) =>
      namesIn(join(top, folder))
        .filter((name) => shape.test(name))
        .map((name) => ({ kind, path: join(top, folder, name) })),
    ),
  );
  const twins = Map.groupBy(
    found.filter(({ path }) => hasContent(path)),
    ({ path }) => realPath(path),
  );
  return [...twins].flatMap(([real, names]) =>
    isWithin(top, real) ? (names.find(({ path }) => path === real) ?? names.slice(0, 1)) : [],
  );
}

export function importsOnOffer(context: Context, root: string): Importable[] {
  const cwd = realPath(context.env.cwd);
  const owner = basename(dirname(root)) === STORES_FOLDER ? dirname(dirname(root)) : undefined;
  const project = (context.root && owner) || (findWorktree(cwd)?.top ?? cwd);
  return findImportable(project).map(({ kind, path: whole }) => {
    // An MCP server's folder need not be that of the agent's shell.
    const path = context.door === "mcp" ? whole : relative(cwd, whole).replace(/^-/, "./-");
    return { kind, path, command: commandFor(context, root, ["import", path]) };
  });
}

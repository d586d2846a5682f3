/** Evidence is a path, a URL or a command. This tells the paths, and looks at their files. */

import { lstatSync, readFileSync, type Stats } from "node:fs";
import { basename, join, normalize } from "node:path";
import { runtime } from "#runtime";
import type { Sighting } from "../../document/proposal.ts";

import { isStorePath } from "../../store/layout.ts";
import { unlessForbidden } from "../../system/errors.ts";
import { isWithin, realPath } from "../../system/paths.ts";

/** Larger files are not watched for changes. */
const MOST_BYTES = 1 << 20;

/** `:12`, `:12-30`, `:12:5`, `#L12`, `#setup`, `::test_name`, ` (line 3)`. */
const POSITION = /(?:::.*|:L?\d[\dL:,–-]*|#[\w-]*| \(lines? [\d–-]+\))$/;
/** A URL, a pattern, or anything else that only a shell or another program could resolve. */
const NOT_A_NAME = /^[~-]|[\p{Cc}:*?{}<>|&;$"'`\\=]|\.\.\.|…/u;
const HOST = /^[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\//i;
/** Without a folder, only these endings tell a file from `example.com` or `user.name`. */
const FILE_ENDING = new RegExp(
  "\\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|c|h|cc|cpp|hpp|cs|php|sh|sql|mdx?|rst|txt|" +
    "jsonl?|ya?ml|toml|ini|xml|html|s?css|vue|svelte|csv|proto|tf|lock|png|svg|pdf)$",
);
const PRODUCT = /^(?:node|next|nuxt|vue|react|express|three|d3|chart|nest|ember|alpine)\.js$/i;

/** The path that the evidence would name, if it names one, without a position in the file. */
export function citedPath(evidence: string): string | undefined {
  const path = evidence
    .slice(0, 4096)
    .replace(/^`(.*)`$/, "$1")
    .replace(POSITION, "");
  return path && path.length < 1024 && !NOT_A_NAME.test(path) ? path : undefined;
}

/** Whether it can be nothing but a path, even with no such file: not `npm test` or `feat/login`. */
export function isPlainlyPath(path: string): boolean {
  if (/[\s@]/.test(path) || HOST.test(path) || PRODUCT.test(basename(path))) return false;
  return FILE_ENDING.test(path) || (path.includes("/") && /^[^/].*(?:\.[a-z]{1,5}|\/)$/.test(path));
}

/** The path from the project's top, unless it leads out of the project or into a store. */
export function insideProject(folder: string, path: string): string | undefined {
  const inside = normalize(join(folder, path)).replace(/\/$/, "");
  const [first] = inside.split("/");
  return ["", ".", "..", ".git"].includes(first ?? "") || isStorePath(inside) ? undefined : inside;
}

export function statOf(path: string): Stats | undefined {
  return unlessForbidden(() => lstatSync(path, { throwIfNoEntry: false }));
}

export function stateOf(top: string, path: string): Sighting["file"] {
  const file = join(top, path);
  const stats = statOf(file);
  if (!stats?.isFile() || stats.size > MOST_BYTES) return undefined;
  const bytes = unlessForbidden(() =>
    isWithin(top, realPath(file)) ? readFileSync(file) : undefined,
  );
  if (!bytes) return undefined;
  const blob = runtime.sha1(Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]));
  return { size: stats.size, modified: stats.mtimeMs, blob };
}

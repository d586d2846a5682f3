/**
 * What the installers remember between runs, so that `uninstall` can give each file back its
 * original bytes. Without it they still work, but leave a little more behind.
 */
import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { diffChars } from "diff";
import * as z from "zod/mini";
import { runtime } from "#runtime";
import { type Environment, stateFolder } from "../../system/environment.ts";
import { readIfFile, replaceFile } from "../../system/files.ts";

const paths = z._default(z.array(z.string()), () => []);

/**
 * Taking our entries out of a file cannot tell whether an emptied `"hooks": {}` was there before,
 * or how it was spaced. A mend is that difference: if the file then has this hash, the splices give
 * back its first bytes. Null: it did not exist.
 */
const mend = z.object({
  sha256: z.string(),
  splices: z.nullable(z.array(z.object({ at: z.int(), drop: z.int(), add: z.string() }))),
});

const receipts = z.object({
  /** By host, the config folders that a variable or a flag named. */
  moved_folders: z._default(z.record(z.string(), paths), () => ({})),
  /** The folders that `--target` named. */
  skill_targets: paths,
  made_folders: paths,
  mends: z._default(z.record(z.string(), mend), () => ({})),
});

export type Mend = z.output<typeof mend>;
export type Receipts = z.output<typeof receipts>;

function receiptsPath(env: Environment): string {
  return join(stateFolder(env), "installed.json");
}

export function readReceipts(env: Environment): Receipts {
  try {
    return receipts.parse(JSON.parse(readIfFile(receiptsPath(env)) ?? "{}"));
  } catch {
    return receipts.parse({});
  }
}

export function saveReceipts(env: Environment, kept: Receipts): void {
  const path = receiptsPath(env);
  const text = `${JSON.stringify(kept, null, 2)}\n`;
  if (Object.values(kept).every((part) => Object.keys(part).length === 0))
    rmSync(path, { force: true });
  else if (text !== readIfFile(path)) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    replaceFile(path, text, { mode: 0o600 });
  }
}

/** A longer mend would amount to a copy of the user's settings, which we do not keep. */
const MAX_EDIT_CHARACTERS = 400;

export function mendOf(stripped: string, original: string | undefined): Mend | undefined {
  if (stripped === original) return undefined;
  const sha256 = runtime.sha256(stripped);
  if (original === undefined) return { sha256, splices: null };
  let at = 0;
  const splices = diffChars(stripped, original, { maxEditLength: MAX_EDIT_CHARACTERS })?.flatMap(
    (part) => {
      const splice = {
        at,
        drop: part.removed ? part.value.length : 0,
        add: part.added ? part.value : "",
      };
      if (!part.removed) at += part.value.length;
      return part.added || part.removed ? splice : [];
    },
  );
  return splices && { sha256, splices };
}

/** The file as it was, if nobody else has changed it since; nothing if it did not exist. */
export function mended(stripped: string, mend: Mend | undefined): string | undefined {
  if (mend?.sha256 !== runtime.sha256(stripped)) return stripped;
  return mend.splices?.reduce(
    (text, { at, drop, add }) => text.slice(0, at) + add + text.slice(at + drop),
    stripped,
  );
}

/**
 * What the installers remember between runs. Without it they still work, but leave a little more
 * behind.
 */
import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod/mini";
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

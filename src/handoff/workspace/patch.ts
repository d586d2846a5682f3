/** Uncommitted changes on their way to another worktree. */

import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { badInput, refusal } from "../../system/errors.ts";
import type { Git } from "../../system/git.ts";
import { findSecret } from "../../text/secrets.ts";
import { PATCH_BYTES } from "../envelope.ts";
import { type Submodule, submoduleOf } from "./submodules.ts";

/** The changes to these files since HEAD, new and binary ones too. It only reads. */
export function makePatch(
  git: Git,
  submodules: readonly Submodule[],
  files: readonly string[],
  ownKeys: readonly string[],
): Buffer {
  const groups = Map.groupBy(files, (file) => submoduleOf(submodules, file));
  const patch = Buffer.concat(
    [...groups].map(([inner, names]) =>
      inner?.git ? diffOf(inner.git, names, `${inner.path}/`) : diffOf(git, names, ""),
    ),
  );
  if (patch.length > PATCH_BYTES) throw tooLarge("");
  const secret = findSecret(patch.toString(), ownKeys);
  if (!secret) return patch;
  const hint = "Put the file that holds it under --avoid, or in .gitignore.";
  throw badInput(
    "secret",
    `The uncommitted changes hold ${secret}, so nothing was recorded.`,
    hint,
  );
}

function tooLarge(reason: string): Error {
  const message = `The changes do not fit in a patch of ${PATCH_BYTES >> 20} MiB. ${reason}`.trim();
  return badInput("too_large", message, "Commit the large files, or put them under --avoid.");
}

/** One repository's part. Its files are named from the outermost top, by `prefix`. */
function diffOf(git: Git, files: readonly string[], prefix: string): Buffer {
  const scratch = mkdtempSync(join(tmpdir(), "handoff-patch-"));
  try {
    mkdirSync(join(scratch, "objects"));
    const objects = resolve(git.folder, git.value("rev-parse", "--git-path", "objects") ?? "");
    const variables = {
      GIT_INDEX_FILE: join(scratch, "index"),
      GIT_OBJECT_DIRECTORY: join(scratch, "objects"),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects),
    };
    const base =
      git.head() ??
      git.bytes(["hash-object", "-t", "tree", "--stdin"], { input: "" }).toString().trim();
    git.bytes(["read-tree", "--no-sparse-checkout", base], { variables });
    const input = files.map((file) => `${file.slice(prefix.length)}\0`).join("");
    git.bytes(
      ["update-index", "--no-split-index", "--add", "--remove", "--replace", "-z", "--stdin"],
      {
        variables,
        input,
      },
    );
    const prefixes = [`--src-prefix=a/${prefix}`, `--dst-prefix=b/${prefix}`];
    const diff = git.attempt(
      ["diff-index", "--cached", "--binary", "--patch", "--no-renames", ...prefixes, base],
      { variables },
    );
    if (!diff.ok) throw tooLarge(diff.error);
    return diff.output;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Applies the parts about these files, all or none. Git refuses paths outside the worktree. */
export function applyPatch(
  git: Git,
  patch: Uint8Array,
  files: readonly string[],
  { rehearsal = false } = {},
): void {
  if (files.length === 0) return;
  const included = files.map((file) => `--include=${file.replace(/[\\*?[]/g, "\\$&")}`);
  const words = ["apply", "--whitespace=nowarn", ...(rehearsal ? ["--check"] : []), ...included];
  const { ok, error } = git.attempt(words, { input: patch });
  if (ok) return;
  const state = rehearsal
    ? "Nothing was accepted or changed."
    : "The handoff is yours, and no file was changed.";
  throw refusal(
    "patch_conflict",
    `The patch does not apply: ${error}`,
    `${state} Check out the sender's HEAD.`,
  );
}

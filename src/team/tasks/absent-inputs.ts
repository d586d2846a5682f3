/** Which of the tasks before a claimed one left their work somewhere else than this checkout. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Git } from "../../system/git.ts";
import { checkoutOf, isObjectId, readCheckout } from "../../system/refs.ts";
import { oneLine } from "../../text/text.ts";
import type { StoredTask } from "./fold.ts";

/** Review and the mending of conflicts change some lines between a branch and its squash. */
const LANDED_SHARE = 2 / 3;
const PATCH = ["-p", "-U0", "--format=", "--full-index", "--no-renames", "--no-color"];
const NO_HELPERS = ["--no-ext-diff", "--no-textconv"];

export interface AbsentInput {
  id: string;
  branch?: string;
  commit: string;
  message: string;
}

export function absentInputs(git: Git, inputs: readonly StoredTask[]): AbsentInput[] {
  const here = readCheckout(git.folder);
  return inputs.flatMap((input): AbsentInput[] => {
    const { id, branch, commit, files = [] } = input;
    if (!isObjectId(commit)) return [];
    const lacking = files.find(({ path }) => !existsSync(resolve(git.folder, path)));
    const standing = commit === here.commit ? "merged" : standingOf(git, commit);
    const where = `${branch ? `${oneLine(branch, 200)} at ` : ""}${commit.slice(0, 12)}`;
    const absent = (why: string): AbsentInput[] => [
      { id, ...checkoutOf(input), commit, message: `${id} was done on ${where}, ${why}` },
    ];
    if (standing === "unmerged") return absent("which is not in your checkout. Merge it first.");
    if (standing === "unfetched" && (lacking || files.length === 0))
      return absent("which this clone does not have. Unless it was squashed, fetch and merge it.");
    // A task is often finished before its work is committed. Then only its files tell.
    if (!lacking) return [];
    const history = git.attempt(["log", "-1", "--format=%H", "--", lacking.path]);
    return history.ok && history.output.length === 0
      ? absent(`and its file ${oneLine(lacking.path, 200)} is not in your checkout.`)
      : [];
  });
}

function standingOf(git: Git, commit: string): "merged" | "unmerged" | "unfetched" | "unknown" {
  const base = git.value("merge-base", commit, "HEAD");
  if (base === commit) return "merged";
  if (base) return wasRewrittenIn(git, base, commit) ? "merged" : "unmerged";
  // A shallow clone lacks old commits whose work it has, and a git that fails says nothing.
  if (git.value("rev-parse", "--is-shallow-repository") !== "false") return "unknown";
  return git.attempt(["cat-file", "-e", commit]).ok ? "unmerged" : "unfetched";
}

/** A squash or a rebase makes other commits, which change the same lines. */
function wasRewrittenIn(git: Git, base: string, commit: string): boolean {
  const names = git.value("diff", "--name-only", "--no-renames", "-z", base, commit) ?? "";
  const paths = names.split("\0").filter(Boolean);
  if (paths.length === 0) return true;
  const changes = (command: string, ...args: string[]): Set<string> =>
    changedLines(git.value(command, ...PATCH, ...NO_HELPERS, ...args) ?? "");
  const landed = changes("log", `${base}..HEAD`, "--", ...(paths.length > 500 ? [] : paths));
  const whole = changes("diff", base, commit);
  // A long branch may have been merged up to just before this task's own commit.
  const last = changes("show", commit).intersection(whole);
  return [whole, last].every(
    (lines) => lines.intersection(landed).size >= lines.size * LANDED_SHARE,
  );
}

/** A patch's added and removed lines that hold a word, each under its file's name. */
function changedLines(patch: string): Set<string> {
  return new Set(
    patch.split(/^diff --git /m).flatMap((file) => {
      const [name, ...lines] = file.split("\n");
      const worded = lines.filter((line) => /^(?!\+{3} |-{3} )[+-].*[\p{L}\p{N}]/u.test(line));
      // A binary or empty file is known by what it became.
      const changes = worded.length > 0 ? worded : (/(?<=^index \w+\.\.)\w+/m.exec(file) ?? []);
      return changes.map((line) => `${name}\n${line.replace(/\s+/g, "")}`);
    }),
  );
}

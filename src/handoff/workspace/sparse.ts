/** Files that a sparse checkout leaves out. They are not deleted: they are as git has them. */
import { runtime } from "#runtime";
import type { Git } from "../../system/git.ts";

/** So many blobs are read at once, to stay within what one git command may print. */
const BATCH = 200;

/** The id of each such file's blob, by its name. */
export function leftOutOf(git: Git): Map<string, string> {
  if (git.value("config", "--bool", "core.sparseCheckout") !== "true") return new Map();
  const rows = git.items("ls-files", "-t", "--stage", "-z").filter((row) => /^S 1[02]/.test(row));
  return new Map(rows.map((row) => [row.slice(row.indexOf("\t") + 1), row.split(" ")[2] ?? ""]));
}

/** The SHA-256 of each blob that is at hand. A partial clone is not made to fetch the others. */
export function blobDigests(git: Git, ids: readonly string[]): Map<string, string> {
  const digests = new Map<string, string>();
  for (let first = 0; first < ids.length; first += BATCH) {
    const { output } = git.attempt(["cat-file", "--batch"], {
      input: `${ids.slice(first, first + BATCH).join("\n")}\n`,
      variables: { GIT_NO_LAZY_FETCH: "1" },
    });
    for (let at = 0, end = output.indexOf(10); end >= 0; end = output.indexOf(10, at)) {
      const [id = "", type, size] = output.toString("latin1", at, end).split(" ");
      at = end + 1;
      if (type !== "blob") continue;
      const blob = output.subarray(at, at + Number(size));
      if (blob.length === Number(size)) digests.set(id, runtime.sha256(blob));
      at += Number(size) + 1;
    }
  }
  return digests;
}

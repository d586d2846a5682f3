/** A worktree's branch and commit, read from git's own files, because starting git is slow. */
import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { systemCode } from "./errors.ts";
import { readIfFile } from "./files.ts";
import { refInTables, refsInTables } from "./reftable.ts";
import { gitFoldersOf } from "./worktree.ts";

/** A detached HEAD has no branch, and an unborn branch no commit. */
export interface Checkout {
  branch?: string;
  commit?: string;
}

const OBJECT_ID = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;
/** The characters that git allows in a name, which also keep it inside the git folder. */
const BRANCH_NAME = /^(?!.*\.\.)[^\p{Cc} ~^:?*[\\]{1,1000}$/u;
/** What the file HEAD names in a reftable repository, to keep older versions of git out. */
const SEE_TABLES = "ref: refs/heads/.invalid";

/** The branch and the commit alone, of anything that has them. */
export function checkoutOf({ branch, commit }: Checkout = {}): Checkout {
  return { ...(branch && { branch }), ...(commit && { commit }) };
}

export function isObjectId(text: string | undefined): text is string {
  return OBJECT_ID.test(text ?? "");
}

export function readCheckout(top: string): Checkout {
  return (
    unlessUnreadable((): Checkout => {
      const { own, shared } = gitFoldersOf(top);
      const file = readIfFile(join(own, "HEAD"))?.trim();
      const head = file === SEE_TABLES ? refInTables(own, "HEAD") : file;
      const branch = nameAfter("ref: refs/heads/", head);
      const commit = branch ? readRef(shared, `refs/heads/${branch}`) : head;
      return checkoutOf({
        branch: branch ?? branchBeingRebased(own),
        commit: isObjectId(commit) ? commit : undefined,
      });
    }) ?? {}
  );
}

/** The branch that `origin` calls its default, or else the first usual one that exists. */
export function defaultBranch(top: string): string | undefined {
  return unlessUnreadable(() => {
    const { shared } = gitFoldersOf(top);
    const remote = "refs/remotes/origin/";
    return (
      nameAfter(`ref: ${remote}`, readRef(shared, `${remote}HEAD`)) ??
      ["main", "master", "trunk", "develop"].find(
        (name) => readRef(shared, `refs/heads/${name}`) ?? readRef(shared, remote + name),
      )
    );
  });
}

export function hasBranch(top: string, name: string): boolean {
  const read = (): boolean => readRef(gitFoldersOf(top).shared, `refs/heads/${name}`) !== undefined;
  return BRANCH_NAME.test(name) && (unlessUnreadable(read) ?? true);
}

/** The rest of each ref's name in a folder of refs. `prefix` ends with a slash. */
export function refsUnder(top: string, prefix: string): string[] {
  const read = (): string[] => {
    const { shared } = gitFoldersOf(top);
    const list = (): Dirent[] => readdirSync(join(shared, prefix), { withFileTypes: true });
    const loose = (unlessUnreadable(list) ?? []).flatMap((entry) =>
      entry.isFile() && !entry.name.endsWith(".lock") ? entry.name : [],
    );
    const packed = (readIfFile(join(shared, "packed-refs")) ?? "")
      .split(` ${prefix}`)
      .slice(1)
      .map((rest) => rest.slice(0, rest.indexOf("\n")));
    const tabled = refsInTables(shared, prefix).map((name) => name.slice(prefix.length));
    return [...new Set([...loose, ...packed, ...tabled])];
  };
  return unlessUnreadable(read) ?? [];
}

function readRef(shared: string, name: string): string | undefined {
  return (
    readIfFile(join(shared, name))?.trim() ?? packedRef(shared, name) ?? refInTables(shared, name)
  );
}

function packedRef(shared: string, name: string): string | undefined {
  const packed = readIfFile(join(shared, "packed-refs")) ?? "";
  const at = packed.indexOf(` ${name}\n`);
  return at < 0 ? undefined : packed.slice(packed.lastIndexOf("\n", at) + 1, at);
}

/** A rebase detaches HEAD until it ends, but the work is still the branch's. */
function branchBeingRebased(own: string): string | undefined {
  const note = (kind: string): string | undefined => readIfFile(join(own, kind, "head-name"));
  return nameAfter("refs/heads/", (note("rebase-merge") ?? note("rebase-apply"))?.trim());
}

function nameAfter(prefix: string, text = ""): string | undefined {
  const name = text.slice(prefix.length);
  return text.startsWith(prefix) && BRANCH_NAME.test(name) ? name : undefined;
}

/** No write fails because a sandbox forbids the git folder, or git is compacting a table. */
export function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof RangeError || systemCode(error)?.startsWith("E")) return undefined;
    throw error;
  }
}

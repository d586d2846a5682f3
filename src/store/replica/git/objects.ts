/** Reading and making the branch's commits, in the cache. */
import { runtime } from "#runtime";
import type { Cache } from "./cache.ts";
import { cacheFault } from "./faults.ts";
import { type BranchFile, LOG_FOLDER, SEAL } from "./segments.ts";

export interface NewCommit {
  /** Without one it starts the history anew. */
  parent: string | undefined;
  message: string;
  files: Iterable<BranchFile>;
  /** The files are the whole log, so the parent's are dropped. */
  isWhole: boolean;
}

/** The log's files that differ between two commits, with the id of each that is still there. */
export async function changesBetween(
  cache: Cache,
  from: string | undefined,
  to: string,
): Promise<Map<string, string | undefined>> {
  const hash = to.length === 40 ? runtime.sha1 : runtime.sha256;
  const base = from ?? hash(Buffer.from("tree 0\0"));
  const listed = await cache.local([
    "diff-tree",
    "-r",
    "-z",
    "--no-renames",
    base,
    to,
    "--",
    LOG_FOLDER,
    SEAL,
  ]);
  const entries = `${listed}`.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]*)\0/g);
  return new Map(
    Array.from(entries, ([, mode = "", id, path = ""]) => [
      path,
      mode.startsWith("100") ? id : undefined,
    ]),
  );
}

export async function readBlobs(cache: Cache, ids: readonly string[]): Promise<Buffer[]> {
  if (ids.length === 0) return [];
  const output = await cache.local(["cat-file", "--batch"], [`${ids.join("\n")}\n`]);
  let at = 0;
  return ids.map(() => {
    const start = output.indexOf("\n", at) + 1;
    const [, type, size] = output.toString("latin1", at, start).split(" ");
    if (type !== "blob")
      throw cacheFault(cache.folder, { ok: false, timedOut: false, output, said: "bad object" });
    at = start + Number(size) + 1;
    return output.subarray(start, at - 1);
  });
}

/** `fast-import` needs no identity, signs nothing, converts no line ends and moves no ref. */
export async function makeCommit(
  cache: Cache,
  { parent, message, files, isWhole }: NewCommit,
): Promise<string> {
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const seconds = Math.floor(Date.now() / 1000);
  function* script(): Generator<string> {
    yield "commit refs/draft\nmark :1\n" +
      `committer handoff-steward <handoff-steward@localhost> ${seconds} +0000\n` +
      // The id keeps two machines from making one commit. Hosts start no build for this message.
      data(`${message} [skip ci]\n\nAppend: ${crypto.randomUUID()}\n`) +
      (parent ? `from ${parent}\n` : "") +
      (parent && isWhole ? `D ${LOG_FOLDER}\nD ${SEAL}\n` : "");
    for (const [path, text] of files) yield `M 100644 inline ${path}\n${data(text)}`;
    yield "\nget-mark :1\nreset refs/draft\n\ndone\n";
  }
  return `${await cache.local(["fast-import", "--quiet", "--done"], script())}`.trim();
}

/**
 * The one way into a store's folder. The folder may have come with a stranger's clone, so only
 * plain files in plain folders count: a link, a pipe or a device reads as nothing, and a write
 * replaces it instead of going through it.
 */
import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  futimesSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { failure, type StewardError, systemCode } from "../system/errors.ts";
import { type Pieces, replaceFile, syncFolder } from "../system/files.ts";

/** No file that we write comes near it. */
const MOST_BYTES = 256 << 20;

const CHUNK_BYTES = 64 << 10;

/** SQLite opens these beside a database by itself. */
const SQLITE_SUFFIXES = ["", "-journal", "-wal", "-shm"];

/** The last bytes of a journal that belongs to a commit across several databases. */
const SUPER_JOURNAL_MARK = "d9d505f920a163d7";

interface WriteOptions {
  mode?: number;
  /** The new file survives a power cut. */
  sync?: boolean;
  /** The store's lock is held, so one draft name serves, and killed writes leave no pile. */
  locked?: boolean;
}

/** Names are relative to the root, such as `escalations/esc-1.json`. The root itself is trusted. */
export class StoreFolder {
  constructor(readonly root: string) {}

  /** For messages, and for comparing. To reach the file, use the other methods. */
  path(name: string): string {
    if (name.split("/").includes("..") || name.includes("\0"))
      throw unsafeStore(this.root, `${JSON.stringify(name)} is not a name inside it`);
    return join(this.root, name);
  }

  /** Nothing unless it is a plain file. */
  stat(name: string): Stats | undefined {
    const stats = this.entry(name);
    return stats?.isFile() ? stats : undefined;
  }

  has(name: string): boolean {
    return this.stat(name) !== undefined;
  }

  /** A descriptor of a plain file that exists, for the caller to close. Never for a database. */
  open(name: string, flags: number = constants.O_RDONLY): number | undefined {
    if (!this.has(name)) return undefined;
    try {
      return openSync(this.path(name), flags | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    } catch (error) {
      if (["ENOENT", "ELOOP"].includes(systemCode(error) ?? "")) return undefined;
      throw error;
    }
  }

  /** A file past the limit reads as nothing. Where that matters, `stat` it first. */
  read(name: string, mostBytes: number = MOST_BYTES): Buffer | undefined {
    const descriptor = this.open(name);
    if (descriptor === undefined) return undefined;
    try {
      const stats = fstatSync(descriptor);
      return stats.isFile() && stats.size <= mostBytes ? readFileSync(descriptor) : undefined;
    } finally {
      closeSync(descriptor);
    }
  }

  /** A file's first `mostBytes`, through one small buffer: each chunk overwrites the last. */
  *chunks(name: string, mostBytes: number): Generator<Buffer> {
    const descriptor = this.open(name);
    if (descriptor === undefined) return;
    try {
      const buffer = Buffer.allocUnsafe(Math.min(mostBytes, CHUNK_BYTES));
      for (let left = mostBytes; left > 0; ) {
        const length = readSync(descriptor, buffer, 0, Math.min(left, buffer.length), null);
        if (length === 0) return;
        left -= length;
        yield buffer.subarray(0, length);
      }
    } finally {
      closeSync(descriptor);
    }
  }

  text(name: string, mostBytes?: number): string | undefined {
    return this.read(name, mostBytes)?.toString();
  }

  /** The names of whatever is in a folder, links too. */
  list(folder = "."): string[] {
    return this.isFolder(folder) ? readdirSync(this.path(folder)) : [];
  }

  isFolder(name: string): boolean {
    return name === "." ? existsSync(`${this.root}/.`) : (this.entry(name)?.isDirectory() ?? false);
  }

  /** A reader sees the old file or the new, never a part. Folders on the way are made. */
  write(name: string, content: string | Uint8Array | Pieces, options: WriteOptions = {}): void {
    this.makeRoomFor(name);
    replaceFile(this.path(name), content, options);
  }

  /** Returns false if anything has that name already. */
  create(name: string, content: string | Uint8Array): boolean {
    this.makeFolder(dirname(name));
    try {
      writeFileSync(this.path(name), content, { flag: "wx" });
      return true;
    } catch (error) {
      if (systemCode(error) === "EEXIST") return false;
      throw error;
    }
  }

  /** Dates a file to now, if it is there. */
  touch(name: string): void {
    const descriptor = this.open(name);
    if (descriptor === undefined) return;
    try {
      futimesSync(descriptor, new Date(), new Date());
    } finally {
      closeSync(descriptor);
    }
  }

  /** Returns false if there is nothing to rename. */
  rename(from: string, to: string): boolean {
    if (!this.entry(from)) return false;
    this.makeRoomFor(to);
    renameSync(this.path(from), this.path(to));
    return true;
  }

  /** A second name. False if it is taken, the file has gone, or the file system has no links. */
  link(from: string, to: string): boolean {
    if (!this.has(from)) return false;
    try {
      linkSync(this.path(from), this.path(to));
      return true;
    } catch (error) {
      if (["EEXIST", "ENOENT", "EPERM", "ENOTSUP", "ENOSYS"].includes(systemCode(error) ?? ""))
        return false;
      throw error;
    }
  }

  /** Removes a file, or a link itself. A folder stays. */
  remove(name: string): void {
    if (this.entry(name)?.isDirectory() === false) rmSync(this.path(name), { force: true });
  }

  makeFolder(name = "."): void {
    if (this.isFolder(name)) return;
    if (name !== ".") {
      if (dirname(name) !== ".") this.makeFolder(dirname(name));
      if (this.entry(name)?.isDirectory() === false) this.setAside(name);
    }
    mkdirSync(this.path(name), { recursive: true });
  }

  /** Makes renames in the root survive a power cut. */
  sync(): void {
    syncFolder(this.root);
  }

  /** The path to give SQLite, which would follow a link, and wait for ever on a pipe. */
  databasePath(name: string): string {
    for (const file of SQLITE_SUFFIXES.map((suffix) => name + suffix)) {
      if (lookAt(this.path(file))?.isFile() === false)
        throw unsafeStore(this.root, `${file} is a link, or otherwise not a plain file`, file);
    }
    const journal = `${name}-journal`;
    if (this.namesAnotherFile(journal))
      throw unsafeStore(this.root, `${journal} names a file elsewhere, as ours never do`, journal);
    return this.path(name);
  }

  /** Having played such a journal back, SQLite would delete the file that it names. */
  private namesAnotherFile(journal: string): boolean {
    const descriptor = this.open(journal);
    if (descriptor === undefined) return false;
    try {
      const end = Buffer.alloc(SUPER_JOURNAL_MARK.length / 2);
      const { size } = fstatSync(descriptor);
      readSync(descriptor, end, 0, end.length, Math.max(size - end.length, 0));
      return size > end.length && end.toString("hex") === SUPER_JOURNAL_MARK;
    } finally {
      closeSync(descriptor);
    }
  }

  /** What has this name, if only plain folders lead to it. */
  private entry(name: string): Stats | undefined {
    const path = this.path(name);
    return dirname(name) === "." || this.isFolder(dirname(name)) ? lookAt(path) : undefined;
  }

  private makeRoomFor(name: string): void {
    if (dirname(name) !== ".") this.makeFolder(dirname(name));
    if (this.entry(name)?.isDirectory()) this.setAside(name);
  }

  /** What stands in the way may be somebody's, so it is kept. */
  private setAside(name: string): void {
    const path = this.path(name);
    renameSync(path, `${path}.aside-${crypto.randomUUID().slice(0, 8)}`);
  }
}

function lookAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (["ENOTDIR", "ELOOP", "ENAMETOOLONG"].includes(systemCode(error) ?? "")) return undefined;
    throw error;
  }
}

/** `file` is what to remove, if removing something helps. */
function unsafeStore(root: string, what: string, file?: string): StewardError {
  return failure(
    "unsafe_store",
    `The store at ${root} is not safe to use: ${what}. Nothing was changed.`,
    file
      ? `Remove ${join(root, file)}, then run: handoff-steward verify`
      : "See what can be done with: handoff-steward verify --repair",
  );
}

export type SqlValue = string | number | null;

/** The part of a prepared statement that `bun:sqlite` and `node:sqlite` have in common. */
export interface SqliteStatement {
  all(...values: SqlValue[]): unknown[];
  get(...values: SqlValue[]): unknown;
  iterate(...values: SqlValue[]): Iterable<unknown>;
  run(...values: SqlValue[]): unknown;
}

export interface SqliteConnection {
  exec(sql: string): unknown;
  prepare(sql: string): SqliteStatement;
  close(): void;
}

export type Handler = (request: Request) => Response | Promise<Response>;

export interface Listener {
  port: number;
  /** Takes no more requests, and resolves once those under way are answered. */
  stop(): Promise<void>;
}

/** The parameters of C functions that return an `int`, by name. */
export type Signatures = Record<string, ("i32" | "buffer")[]>;

export type NativeFunctions = Partial<Record<string, (...args: (number | Buffer)[]) => number>>;

export interface ChildOptions {
  cwd: string;
  env: Record<string, string | undefined>;
  /** It leads a session of its own. */
  detached: boolean;
}

/** A program that runs with a pipe for each of its three streams. */
export interface ChildProgram {
  pid: number;
  stdout: AsyncIterable<Uint8Array>;
  stderr: AsyncIterable<Uint8Array>;
  /** Its exit code, or none if a signal ended it. */
  exited: Promise<number | null>;
  /** Resolves once the pipe has taken the text, and rejects if nobody reads it any more. */
  write(text: string): Promise<void>;
  endInput(): Promise<void>;
  /** Closes the pipes, and lets this process end before it does. */
  release(): void;
}

/** All that differs between Bun and Deno. package.json maps `#runtime` to one or the other. */
export interface Runtime {
  /**
   * Opens for writing if the file allows it, else for reading. An absent file is created. An empty
   * path gives a temporary database, which moves to a nameless file once it outgrows its cache.
   */
  openSqlite(path: string): SqliteConnection;
  /** SQLite's extended result code, if the error is one of SQLite's. */
  sqliteCode(error: unknown): number | undefined;
  /** Throws if the library or one of the functions is missing. */
  openLibrary(path: string, signatures: Signatures): NativeFunctions;
  /** The SHA-256 in hex. */
  sha256(data: string | Uint8Array): string;
  /** The same for data that comes in pieces. Each is read before the next is asked for. */
  sha256OfPieces(pieces: Iterable<string | Uint8Array>): string;
  /** Only for matching git's ids. */
  sha1(data: Uint8Array): string;
  /** The words that start this program again: the binary, or a runtime and the entry file. */
  selfCommand(): string[];
  /** Rejects if the program cannot be started. */
  spawn(program: string, args: readonly string[], options: ChildOptions): Promise<ChildProgram>;
  /** Lets the JIT work at its usual pace: scripts/compile.ts holds it back, for short commands. */
  expectLongRun(): void;
  /** Serves HTTP. Port 0 picks a free one, and one that is taken throws EADDRINUSE. */
  listen(hostname: string, port: number, handler: Handler): Listener;
  /** A TypeScript module as a browser can run it. */
  stripTypes(source: string): string;
}

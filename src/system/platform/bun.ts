import { constants, Database, SQLiteError } from "bun:sqlite";
import type { ChildOptions, ChildProgram, NativeFunctions, Runtime } from "./platform.ts";

/** Loading node:child_process and its streams would take longer than most calls of git. */
async function spawn(
  program: string,
  args: readonly string[],
  options: ChildOptions,
): Promise<ChildProgram> {
  const child = Bun.spawn([program, ...args], { ...options, stdio: ["pipe", "pipe", "pipe"] });
  const [stdout, stderr] = [child.stdout.getReader(), child.stderr.getReader()];
  async function* chunksOf(reader: typeof stdout): AsyncGenerator<Uint8Array> {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  }
  const endInput = async (): Promise<void> => void (await child.stdin.end());
  return {
    pid: child.pid,
    stdout: chunksOf(stdout),
    stderr: chunksOf(stderr),
    exited: child.exited.then(() => child.exitCode),
    async write(text) {
      await Promise.all([child.stdin.write(text), child.stdin.flush()]);
    },
    endInput,
    release() {
      Promise.allSettled([endInput(), stdout.cancel(), stderr.cancel()]);
      child.unref();
    },
  };
}

/** Bun takes an empty path for `:memory:`, but lets an empty URI through to SQLite. */
function openTemporary(): Database {
  const { SQLITE_OPEN_URI, SQLITE_OPEN_READWRITE, SQLITE_OPEN_CREATE } = constants;
  return new Database("file:", SQLITE_OPEN_URI | SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
}

export const runtime: Runtime = {
  openSqlite: (path) => (path ? new Database(path) : openTemporary()),
  sqliteCode: (error) => (error instanceof SQLiteError ? error.errno : undefined),
  openLibrary(path, signatures) {
    // Only a write needs it, so it is not imported.
    const { dlopen } = process.getBuiltinModule("bun:ffi") as typeof import("bun:ffi");
    const symbols = Object.entries(signatures).map(([name, args]) => [
      name,
      { args, returns: "i32" },
    ]);
    return dlopen(path, Object.fromEntries(symbols)).symbols as unknown as NativeFunctions;
  },
  // Loading node:crypto would slow the start of every command.
  sha256: (data) => Bun.CryptoHasher.hash("sha256", data, "hex"),
  sha256OfPieces(pieces) {
    const hasher = new Bun.CryptoHasher("sha256");
    for (const piece of pieces) hasher.update(piece);
    return hasher.digest("hex");
  },
  sha1: (data) => Bun.CryptoHasher.hash("sha1", data, "hex"),
  selfCommand: () =>
    Bun.main.startsWith("/$bunfs/") ? [process.execPath] : [process.execPath, Bun.main],
  spawn,
  expectLongRun: () => Bun.unsafe.setJITPolicy(1),
  listen(hostname, port, fetch) {
    // A request may wait long for the judge or the lock, and an event stream for its next event.
    const server = Bun.serve({
      hostname,
      port,
      fetch,
      idleTimeout: 0,
      development: false,
      reusePort: false,
    });
    return { port: server.port ?? port, stop: () => server.stop() };
  },
  stripTypes: (source) =>
    new Bun.Transpiler({ loader: "ts", target: "browser" }).transformSync(source),
};

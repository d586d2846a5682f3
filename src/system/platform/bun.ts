import { Database, SQLiteError } from "bun:sqlite";
import type { NativeFunctions, Runtime } from "./platform.ts";

export const runtime: Runtime = {
  openSqlite: (path) => new Database(path),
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

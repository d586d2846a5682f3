import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { stripTypeScriptTypes } from "node:module";
import { DatabaseSync } from "node:sqlite";
import { fileURLToPath } from "node:url";
import { systemCode } from "../errors.ts";
import type { Handler, NativeFunctions, Runtime } from "./platform.ts";

declare const Deno: {
  dlopen(path: string, symbols: object): { symbols: NativeFunctions };
  serve(
    options: { hostname: string; port: number; onListen(): void },
    handler: Handler,
  ): { addr: { port: number }; shutdown(): Promise<void> };
};

/**
 * Deno gives no code for an error in `exec` or in opening a file. These are SQLite's own words for
 * the codes.
 */
const CODES: Record<string, number> = {
  "access permission denied": 3,
  "database is locked": 5,
  "attempt to write a readonly database": 8,
  "disk I/O error": 10,
  "database disk image is malformed": 11,
  "database or disk is full": 13,
  "unable to open database file": 14,
  "file is not a database": 26,
};
const ANY_OTHER_ERROR = 1;

function sqliteCode(error: unknown): number | undefined {
  if (systemCode(error) !== "ERR_SQLITE_ERROR") return undefined;
  const { errcode, message } = error as Error & { errcode?: number };
  return (
    errcode ??
    Object.entries(CODES).find(([words]) => message.startsWith(words))?.[1] ??
    ANY_OTHER_ERROR
  );
}

export const runtime: Runtime = {
  openSqlite: (path) => new DatabaseSync(path),
  sqliteCode,
  openLibrary(path, signatures) {
    const symbols = Object.entries(signatures).map(([name, parameters]) => [
      name,
      { parameters, result: "i32" },
    ]);
    return Deno.dlopen(path, Object.fromEntries(symbols)).symbols;
  },
  sha256: (data) => createHash("sha256").update(data).digest("hex"),
  sha256OfPieces(pieces) {
    const hasher = createHash("sha256");
    for (const piece of pieces) hasher.update(piece);
    return hasher.digest("hex");
  },
  sha1: (data) => createHash("sha1").update(data).digest("hex"),
  selfCommand: () => [
    process.execPath,
    "run",
    "-A",
    fileURLToPath(new URL("../../main.ts", import.meta.url)),
  ],
  async spawn(program, args, options) {
    const child = spawn(program, args, options);
    const exited = new Promise<number | null>((resolve) => child.on("exit", resolve));
    // The write that met the error is told of it.
    child.stdin.on("error", () => {});
    await once(child, "spawn");
    return {
      pid: child.pid as number,
      stdout: child.stdout,
      stderr: child.stderr,
      exited,
      write: (text) =>
        new Promise((resolve, reject) => {
          child.stdin.write(text, (error) => (error ? reject(error) : resolve()));
        }),
      endInput: async () => void child.stdin.end(),
      release() {
        for (const stream of child.stdio) stream?.destroy();
        child.unref();
      },
    };
  },
  expectLongRun: () => {},
  listen(hostname, port, handler) {
    const server = Deno.serve({ hostname, port, onListen: () => {} }, handler);
    return { port: server.addr.port, stop: () => server.shutdown() };
  },
  stripTypes: (source) => stripTypeScriptTypes(source),
};

import { createHash } from "node:crypto";
import { stripTypeScriptTypes } from "node:module";
import { DatabaseSync } from "node:sqlite";
import { fileURLToPath } from "node:url";
import type { Handler, Runtime } from "./platform.ts";

declare const Deno: {
  serve(
    options: { hostname: string; port: number; onListen(): void },
    handler: Handler,
  ): { addr: { port: number }; shutdown(): Promise<void> };
};

export const runtime: Runtime = {
  openSqlite: (path) => new DatabaseSync(path),
  sqliteCode: (error) =>
    error instanceof Error && "errcode" in error && typeof error.errcode === "number" ? error.errcode : undefined,
  sha256: (data) => createHash("sha256").update(data).digest("hex"),
  selfCommand: () => [process.execPath, "run", "-A", fileURLToPath(new URL("../main.ts", import.meta.url))],
  listen(hostname, port, handler) {
    const server = Deno.serve({ hostname, port, onListen: () => {} }, handler);
    return { port: server.addr.port, stop: () => server.shutdown() };
  },
  stripTypes: (source) => stripTypeScriptTypes(source),
};

import { createHash } from "node:crypto";
import { DatabaseSync } from "node:sqlite";
import { fileURLToPath } from "node:url";
import type { Runtime } from "./platform.ts";

export const runtime: Runtime = {
  openSqlite: (path) => new DatabaseSync(path),
  sqliteCode: (error) =>
    error instanceof Error && "errcode" in error && typeof error.errcode === "number" ? error.errcode : undefined,
  sha256: (data) => createHash("sha256").update(data).digest("hex"),
  selfCommand: () => [process.execPath, "run", "-A", fileURLToPath(new URL("../main.ts", import.meta.url))],
};

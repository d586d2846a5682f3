/** The guard's copy of who may not write what. */
import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { HOLDS_FILE } from "../store/layout.ts";
import type { Sql } from "../store/sql.ts";
import { readIfFile, replaceFile } from "../system/files.ts";
import { openHoldsJson } from "./holds.ts";

/** Brings the file up to date. The caller holds the store's lock. */
export function updateHoldsFile(sql: Sql, root: string): void {
  const path = join(root, HOLDS_FILE);
  const holds = openHoldsJson(sql);
  if (holds === readIfFile(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  if (holds) replaceFile(path, holds, { locked: true });
  else rmSync(path);
}

/** The guard's copy of who may not write what. */
import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { readIfFile, replaceFile } from "./files.ts";
import { HOLDS_FILE } from "./layout.ts";
import type { Sql } from "./sql.ts";
import { openHoldsJson } from "./views/handoff-holds.ts";

/** Brings the file up to date. The caller holds the store's lock. */
export function updateHoldsFile(sql: Sql, root: string): void {
  const path = join(root, HOLDS_FILE);
  const holds = openHoldsJson(sql);
  if (holds === readIfFile(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  if (holds) replaceFile(path, holds);
  else rmSync(path);
}

/** The guard's copy of who may not write what. */
import { StoreFolder } from "../store/folder.ts";
import { HOLDS_FILE } from "../store/layout.ts";
import type { Sql } from "../store/sql.ts";
import { openHoldsJson } from "./holds.ts";

/** Brings the file up to date. The caller holds the store's lock. */
export function updateHoldsFile(sql: Sql, root: string): void {
  const folder = new StoreFolder(root);
  const holds = openHoldsJson(sql);
  if (holds === folder.text(HOLDS_FILE)) return;
  if (holds) folder.write(HOLDS_FILE, holds, { locked: true });
  else folder.remove(HOLDS_FILE);
}

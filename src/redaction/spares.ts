/** The spare copies that a store left behind in its earlier places. */
import type { LocalStore } from "../store/features.ts";
import { StoreFolder } from "../store/folder.ts";
import { identityOf } from "../store/identity.ts";
import { FILES } from "../store/layout.ts";
import { hashAt, isRedactedSince } from "../store/log.ts";
import { deleteSpare, listSpares, sparePath, strandedSpares } from "../store/spare.ts";
import type { Sql } from "../store/sql.ts";
import { realPath } from "../system/paths.ts";

/**
 * Deletes those that have nothing but what the log has. Names the rest, and any duplicate of the
 * store's folder that one of them leads to.
 */
export function sweepSpares(sql: Sql, { env, root }: LocalStore): string[] {
  const { store_id } = identityOf(sql);
  const own = sparePath(env, store_id, root);
  const remaining = strandedSpares(env, store_id);
  for (const { path, seq, hash, ...spare } of listSpares(env)) {
    if (spare.store_id !== store_id) continue;
    const isOurs = hashAt(sql, seq) === hash;
    if (isOurs && !isRedactedSince(sql, seq)) continue;
    const twin = new StoreFolder(spare.root);
    const isTwin = twin.has(FILES.database) && realPath(spare.root) !== realPath(root);
    // A replica clears its own copies when it next catches up.
    if (isTwin && isOurs && twin.has(FILES.replica)) continue;
    if (isTwin) remaining.push(spare.root);
    if (isTwin || !isOurs || path === own || !remove(path)) remaining.push(path);
  }
  return remaining;
}

function remove(path: string): boolean {
  try {
    deleteSpare(path);
    return true;
  } catch {
    return false;
  }
}

/**
 * The file that makes a store a replica. Writers look for it holding the store's lock, so set it
 * holding that too.
 */
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { syncFolder } from "../../system/files.ts";
import { FILES } from "../layout.ts";

export function markAsReplica(root: string): void {
  writeFileSync(
    join(root, FILES.replica),
    "This store is a replica: its log is kept in PostgreSQL.\n",
  );
  syncFolder(root);
}

export function markAsLocal(root: string): void {
  rmSync(join(root, FILES.replica), { force: true });
  syncFolder(root);
}

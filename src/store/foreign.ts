/** Keeping what somebody wrote into a projection, before the store overwrites it. */
import { isUtf8 } from "node:buffer";
import { maskSecrets } from "../text/secrets.ts";
import { isKept } from "./direct-edits.ts";
import type { ApplyEdit, LocalStore } from "./features.ts";
import type { ForeignFile } from "./projections.ts";
import type { Transaction } from "./transaction.ts";

export function keepForeignBytes(tx: Transaction, store: LocalStore, applyEdit: ApplyEdit): void {
  for (const foreign of store.projections.foreign()) {
    if (foreign.file === store.features.editable.file) {
      // An invalid edit is kept in the log, and changes nothing.
      if (!applyEdit(tx, foreign, store)) {
        tx.append({ type: "external_write_settled", detected: logBytes(tx, store, foreign) });
      }
      store.projections.absorbed.add(foreign.sha256);
    } else if (!isKept(tx.sql, foreign.sha256)) logBytes(tx, store, foreign);
  }
}

function logBytes(
  tx: Transaction,
  store: LocalStore,
  { file, sha256, bytes }: ForeignFile,
): number {
  const masked = Buffer.from(maskSecrets(bytes.toString("latin1"), store.ownKeys()), "latin1");
  const encoding = isUtf8(masked) ? "utf-8" : "base64";
  return tx.append({
    type: "external_write_detected",
    file,
    sha256,
    bytes: masked.toString(encoding),
    encoding,
  });
}

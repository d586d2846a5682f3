/** Keeping what somebody wrote into a projection, before the store overwrites it. */
import { isUtf8 } from "node:buffer";
import { maskSecrets } from "../text/secrets.ts";
import type { ApplyEdit, LocalStore, ScreenEdit } from "./features.ts";
import type { ForeignFile } from "./on-disk.ts";
import type { Transaction } from "./transaction.ts";

export function keepForeignBytes(
  tx: Transaction,
  store: LocalStore,
  applyEdit: ApplyEdit,
  screen: ScreenEdit,
): void {
  for (const foreign of store.projections.foreign()) {
    if (store.projections.isDealtWith(tx.sql, foreign)) continue;
    if (foreign.file === store.features.editable.file) {
      // An invalid edit is kept in the log, and changes nothing.
      if (!applyEdit(tx, foreign, store)) {
        tx.append({ type: "external_write_settled", detected: logBytes(tx, store, foreign) });
      }
      store.projections.absorbed.add(foreign.sha256);
    } else keepScreened(tx, store, foreign, screen);
  }
}

function keepScreened(
  tx: Transaction,
  store: LocalStore,
  foreign: ForeignFile,
  screen: ScreenEdit,
): void {
  const bytes = screen(tx.sql, foreign.file, foreign.bytes);
  if (!bytes) {
    store.projections.refuse(foreign, "it may hold a text that has been redacted");
    return;
  }
  if (bytes !== foreign.bytes) {
    store.projections.metRedacted = true;
    store.warn(
      `The edited ${foreign.file} is older than a redaction. ` +
        "What it says in the redacted entries was left out.",
    );
  }
  logBytes(tx, store, { ...foreign, bytes });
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

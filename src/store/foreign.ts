/**
 * What the store does with bytes that somebody wrote into a projection, before it overwrites them.
 */
import { isUtf8 } from "node:buffer";
import type { Settings } from "../settings/fold.ts";
import { changeSettings, parseSettings } from "../settings/schema.ts";
import { messageOf } from "../system/errors.ts";
import { isRecord } from "../text/json.ts";
import { maskSecrets, refuseSecrets } from "../text/secrets.ts";
import { decode } from "../text/text.ts";
import { isKept } from "./direct-edits.ts";
import { FILES } from "./layout.ts";
import type { ForeignFile } from "./projections.ts";
import type { Store } from "./store.ts";
import type { Transaction } from "./transaction.ts";

export function keepForeignBytes(tx: Transaction, store: Store): void {
  for (const foreign of store.projections.foreign()) {
    if (foreign.file === FILES.config) takeInSettings(tx, store, foreign);
    else if (!isKept(tx.sql, foreign.sha256)) logBytes(tx, store, foreign);
  }
}

function logBytes(tx: Transaction, store: Store, { file, sha256, bytes }: ForeignFile): number {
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

/**
 * Editing config.json is a way to change the settings. An invalid edit is kept in the log and
 * changes nothing.
 */
function takeInSettings(tx: Transaction, store: Store, foreign: ForeignFile): void {
  const wanted = readSettings(store, foreign);
  if (wanted) changeSettings(tx, wanted);
  else tx.append({ type: "external_write_settled", detected: logBytes(tx, store, foreign) });
  store.projections.absorbed.add(foreign.sha256);
}

function readSettings(store: Store, { file, bytes }: ForeignFile): Partial<Settings> | undefined {
  try {
    const given: unknown = JSON.parse(decode(bytes, file));
    if (isRecord(given)) delete given.checksum;
    refuseSecrets(given, store.ownKeys());
    return parseSettings(given);
  } catch (error) {
    const problem = maskSecrets(messageOf(error), store.ownKeys());
    store.warn(`The edit of ${file} was undone, and is kept in the history: ${problem}`);
    return undefined;
  }
}

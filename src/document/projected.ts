/** Answering from the projections when the log cannot be read just now. */

import { isSealed } from "../store/checksum.ts";
import { StoreFolder } from "../store/folder.ts";
import { FILES } from "../store/layout.ts";
import type { Sql } from "../store/sql.ts";
import type { Store } from "../store/store.ts";
import { StewardError } from "../system/errors.ts";
import type { HandoffDocument } from "./document.ts";
import { LISTS, type ListSection } from "./sections.ts";

/** How long a reader that has the projections to fall back on waits for a writer. */
const PATIENCE_MS = 1000;

export interface Projected {
  document: HandoffDocument;
  counts: Record<ListSection, number>;
  root: string;
  /** The ids of the open escalations. */
  escalations: string[];
}

/**
 * Reads the views. If a writer is stuck in its commit, or left a journal that we may not roll back,
 * `stale` answers.
 */
export function readOrStale<Result>(
  store: Store,
  fresh: (sql: Sql) => Result,
  stale: (projected: Projected) => Result,
): Result {
  try {
    return store.read(fresh, { patienceMs: PATIENCE_MS });
  } catch (error) {
    if (
      !(error instanceof StewardError) ||
      !["busy", "read_only", "disk_full"].includes(error.code)
    )
      throw error;
    const document = readSealed<HandoffDocument>(store.root, FILES.canonical);
    if (!document) return store.read(fresh);
    const counts = Object.fromEntries(
      LISTS.map((list) => [list, document[list].length]),
    ) as Projected["counts"];
    return stale({ document, counts, root: store.root, escalations: briefedIds(store.root) });
  }
}

/** A projection that somebody edited is never passed off as the document. */
export function readSealed<Value>(root: string, file: string): Value | undefined {
  const bytes = new StoreFolder(root).read(file);
  if (!bytes || !isSealed(bytes)) return undefined;
  const { checksum, ...value } = JSON.parse(bytes.toString());
  return value;
}

function briefedIds(root: string): string[] {
  const numbers = new StoreFolder(root)
    .list(FILES.escalations)
    .flatMap((name) => /^esc-(\d+)\.json$/.exec(name)?.[1] ?? []);
  return numbers.sort((one, other) => Number(one) - Number(other)).map((number) => `E-${number}`);
}

/** What an import answers. */
import type { ImportedPart, ImportOutcome } from "./run.ts";

export interface ImportResult {
  dry_run: boolean;
  /** The store's folder and version. A dry run needs no store. */
  store: string | null;
  version: number | null;
  files: string[];
  /** What a folder holds besides text. */
  ignored: string[];
  counts: Record<ImportOutcome, number>;
  parts: ImportedPart[];
  warnings: string[];
}

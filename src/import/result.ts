/** What an import answers. */
import type { Section } from "../document/sections.ts";
import type { ImportedPart, ImportOutcome } from "./run.ts";
import type { ImportedTask } from "./trackers/result.ts";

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
  tasks: ImportedTask[];
  /** How many parts each section gained, and how many tasks the board did. */
  sections: Record<Section | "tasks", number>;
  /** The parts that became notes because no section was found for them. */
  unplaced: Pick<ImportedPart, "file" | "line" | "text" | "entry">[];
  /** The command that takes the import back. Null if nothing was written. */
  undo: string | null;
  warnings: string[];
}

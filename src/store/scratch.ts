/**
 * Room for work as large as a whole store. SQLite keeps it in a temporary file that it unlinks on
 * opening, so nothing is left behind, even by a process that is killed.
 */
import { lacksRoom } from "./faults.ts";

/** The values of SQLite's `temp_store`. */
export type Scratch = "FILE" | "MEMORY";

/** A sandbox may allow no temporary file, and then `work` is run again in memory. */
export function withScratch<Result>(work: (scratch: Scratch) => Result): Result {
  try {
    return work("FILE");
  } catch (error) {
    if (!lacksRoom(error)) throw error;
    return work("MEMORY");
  }
}

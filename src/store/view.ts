import type { LoggedEvent } from "./events.ts";
import type { Sql } from "./sql.ts";

/** Tables that are a pure fold of the log: no clock, no environment, nothing but the events. */
export interface View {
  /** `CREATE TABLE` and `CREATE INDEX` statements. */
  readonly schema: string;
  /**
   * The format that brought it, if not the first. No event of an earlier format may add a row to
   * it: an earlier store is read as if it were empty.
   */
  readonly format?: 2;
  /** Called for every event, in order. It passes over those that it does not know. */
  fold(sql: Sql, event: LoggedEvent): void;
}

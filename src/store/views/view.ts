import type { LoggedEvent } from "../events.ts";
import type { Sql } from "../sql.ts";

/** Tables that are a pure fold of the log: no clock, no environment, nothing but the events. */
export interface View {
  readonly schema: string;
  /** Called for every event, in order. It passes over those that it does not know. */
  fold(sql: Sql, event: LoggedEvent): void;
}

/** What an event is, and the views that are folded from events. */
import type { Sql } from "./sql.ts";

/**
 * Every kind of event. A feature adds its own beside the view that folds them:
 * `declare module "../store/events.ts" { interface Events { notes: NoteEvent } }`.
 */
export interface Events {
  store:
    | { type: "store_created"; format: number; store_id: string; goal_id: string; goal: string }
    | { type: "format_raised"; format: number }
    | { type: "store_archived"; archived: boolean }
    | { type: "text_redacted"; target: string; rewritten: { seq: number; payload_hash: string }[] };
}

export type EventBody = Events[keyof Events];

/** What the log adds to each event. A body uses none of these names. */
export interface Stamp {
  seq: number;
  at: string;
  author: string;
}

export type LoggedEvent = Stamp & EventBody;

export type EventOf<Type extends EventBody["type"]> = Extract<LoggedEvent, { type: Type }>;

/** Tables that are a pure fold of the log: no clock, no environment, nothing but the events. */
export interface View {
  /** The types of event that it brings. A log with a type that no view lists is refused. */
  readonly events: readonly EventBody["type"][];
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

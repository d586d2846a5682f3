/** Which store this is, and the events that concern the store as a whole. */
import { DamagedRow, type Sql } from "./sql.ts";
import type { View } from "./view.ts";

export type StoreEvent =
  | { type: "store_created"; format: number; store_id: string; goal_id: string; goal: string }
  | { type: "store_archived"; archived: boolean }
  | { type: "text_redacted"; target: string; rewritten: { seq: number; payload_hash: string }[] };

export interface Identity {
  /** Random, so that two stores for one goal are never taken for each other. */
  store_id: string;
  goal_id: string;
  archived: 0 | 1;
}

/** One row. Its `settings` column starts empty, and is filled by the view of the settings. */
export const identityView: View = {
  schema: "CREATE TABLE store (store_id TEXT, goal_id TEXT, archived INTEGER, settings TEXT)",
  fold(sql, event) {
    if (event.type === "store_created") {
      sql.run("INSERT INTO store VALUES (?, ?, 0, '{}')", event.store_id, event.goal_id);
    } else if (event.type === "store_archived") {
      sql.run("UPDATE store SET archived = ?", Number(event.archived));
    }
  },
};

export function identityOf(sql: Sql): Identity {
  const identity = sql.get<Identity>("SELECT store_id, goal_id, archived FROM store");
  if (!identity) throw new DamagedRow("the store's own row is missing");
  return identity;
}

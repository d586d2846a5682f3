/** Which store this is, and whether it is archived. */

import { badInput } from "../system/errors.ts";
import { oneLine } from "../text/text.ts";
import type { View } from "./events.ts";
import { DamagedRow, type Sql } from "./sql.ts";

export interface Identity {
  /** Random, so that two stores for one goal are never taken for each other. */
  store_id: string;
  goal_id: string;
  archived: 0 | 1;
}

/** One row. Its `settings` column starts empty, and is filled by the view of the settings. */
export const identityView = {
  events: ["store_created", "format_raised", "store_archived", "text_redacted"],
  schema: "CREATE TABLE store (store_id TEXT, goal_id TEXT, archived INTEGER, settings TEXT)",
  fold(sql, event) {
    if (event.type === "store_created") {
      sql.run("INSERT INTO store VALUES (?, ?, 0, '{}')", event.store_id, event.goal_id);
    } else if (event.type === "store_archived") {
      sql.run("UPDATE store SET archived = ?", Number(event.archived));
    }
  },
} satisfies View;

export function identityOf(sql: Sql): Identity {
  const identity = sql.get<Identity>("SELECT store_id, goal_id, archived FROM store");
  if (!identity) throw new DamagedRow("the store's own row is missing");
  return identity;
}

/** It names a folder, so it can hold no separator and cannot start with a dot. */
export const GOAL_ID = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,63}$/u;

export function checkGoalId(goalId: string): string {
  if (GOAL_ID.test(goalId)) return goalId;
  throw badInput(
    "bad_goal_id",
    `"${oneLine(goalId, 80)}" cannot be a goal id.`,
    "Use up to 64 letters, digits, dots, hyphens and underscores, such as video-pipeline.",
  );
}

/** What the store is, and how it is set. */
import type { Unjudged } from "../judge/kind.ts";
import { BUILT_IN, findJudge, type JudgeName } from "../judge/kinds.ts";
import { DamagedRow, type Sql } from "../store/sql.ts";
import type { View } from "../store/view.ts";

export interface Settings {
  judge: JudgeName;
  /** Empty for the judge's default. */
  model: string;
  judge_deadline_seconds: number;
  conflict_probability: number;
  confidence_floor: number;
  still_applies_floor: number;
  auto_commit_max_risk: number;
  field_select_max_risk: number;
  field_select_min_confidence: number;
  max_conflict_checks: number;
  /** Empty for `handoffs/` in the store. */
  handoff_dir: string;
  lease_seconds: number;
  max_retries: number;
  max_dispatch_depth: number;
  /** Until it is set, it follows the judge. */
  unjudged: Unjudged;
  max_judge_calls_per_hour: number;
}

export const DEFAULT_SETTINGS: Settings = {
  judge: BUILT_IN.name,
  model: "",
  judge_deadline_seconds: 20,
  conflict_probability: 0.6,
  confidence_floor: 0.5,
  still_applies_floor: 0.5,
  auto_commit_max_risk: 0.5,
  field_select_max_risk: 1.5,
  field_select_min_confidence: 0.6,
  max_conflict_checks: 256,
  handoff_dir: "",
  lease_seconds: 7200,
  max_retries: 3,
  max_dispatch_depth: 2,
  unjudged: BUILT_IN.unjudged,
  max_judge_calls_per_hour: 120,
};

export type StoreEvent =
  | { type: "store_created"; format: number; store_id: string; goal_id: string; goal: string }
  | { type: "config_changed"; settings: Partial<Settings> }
  | { type: "store_archived"; archived: boolean }
  | { type: "text_redacted"; target: string; rewritten: { seq: number; payload_hash: string }[] };

export interface Identity {
  /** Random, so that two stores for one goal are never taken for each other. */
  store_id: string;
  goal_id: string;
  archived: 0 | 1;
}

export const settingsView: View = {
  schema: "CREATE TABLE store (store_id TEXT, goal_id TEXT, archived INTEGER, settings TEXT)",
  fold(sql, event) {
    if (event.type === "store_created") {
      sql.run("INSERT INTO store VALUES (?, ?, 0, '{}')", event.store_id, event.goal_id);
    } else if (event.type === "config_changed") {
      sql.run(
        "UPDATE store SET settings = json_patch(settings, ?)",
        JSON.stringify(event.settings),
      );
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

/** The settings that somebody chose. */
export function chosenSettings(sql: Sql): Partial<Settings> {
  return sql.json<Partial<Settings>>("SELECT settings FROM store")[0] ?? {};
}

export function settingsOf(sql: Sql): Settings {
  const chosen = chosenSettings(sql);
  const { unjudged } = findJudge(chosen.judge ?? "") ?? DEFAULT_SETTINGS;
  return { ...DEFAULT_SETTINGS, unjudged, ...chosen };
}

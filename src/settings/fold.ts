/** A store's settings: their defaults, and the ones that somebody chose. */
import type { Unjudged } from "../judge/kind.ts";
import { BUILT_IN, findJudge, type JudgeName } from "../judge/kinds.ts";
import type { View } from "../store/events.ts";
import type { Sql } from "../store/sql.ts";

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
  replacements: "ask" | "trust";
  remind: boolean;
  fetch_seconds: number;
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
  replacements: "ask",
  remind: true,
  fetch_seconds: 60,
};

export type SettingsEvent = { type: "config_changed"; settings: Partial<Settings> };

declare module "../store/events.ts" {
  interface Events {
    settings: SettingsEvent;
  }
}

/** It has no table of its own: the settings are a column of the store's row. */
export const settingsView = {
  events: ["config_changed"],
  schema: "",
  fold(sql, event) {
    if (event.type !== "config_changed") return;
    sql.run("UPDATE store SET settings = json_patch(settings, ?)", JSON.stringify(event.settings));
  },
} satisfies View;

/** The settings that somebody chose. */
export function chosenSettings(sql: Sql): Partial<Settings> {
  return sql.json<Partial<Settings>>("SELECT settings FROM store")[0] ?? {};
}

export function settingsOf(sql: Sql): Settings {
  const chosen = chosenSettings(sql);
  const { unjudged } = findJudge(chosen.judge ?? "") ?? DEFAULT_SETTINGS;
  return { ...DEFAULT_SETTINGS, unjudged, ...chosen };
}

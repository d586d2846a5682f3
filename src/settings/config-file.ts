import { readSealed } from "../document/projected.ts";
import { UNSEALED } from "../store/checksum.ts";
import { formatOf } from "../store/format.ts";
import { FILES } from "../store/layout.ts";
import type { Rendering } from "../store/projections.ts";
import type { Sql } from "../store/sql.ts";
import { DEFAULT_SETTINGS, type Settings, settingsOf } from "./fold.ts";

/** Release 0.1.0 would rewrite a file that lists any others, and we would write it back. */
const FORMAT_1_SETTINGS: readonly (keyof Settings)[] = [
  "judge",
  "model",
  "judge_deadline_seconds",
  "conflict_probability",
  "confidence_floor",
  "still_applies_floor",
  "auto_commit_max_risk",
  "field_select_max_risk",
  "field_select_min_confidence",
  "max_conflict_checks",
  "handoff_dir",
  "lease_seconds",
  "max_retries",
  "max_dispatch_depth",
];

function listedSettings(sql: Sql): Partial<Settings> {
  const settings = settingsOf(sql);
  if (formatOf(sql) > 1) return settings;
  return Object.fromEntries(FORMAT_1_SETTINGS.map((name) => [name, settings[name]]));
}

export const CONFIG_RENDERING: Rendering = {
  file: FILES.config,
  opening: (sql) => `${JSON.stringify({ checksum: UNSEALED, ...listedSettings(sql) }, null, 2)}\n`,
  rest: () => [],
};

/** The settings as config.json has them, for when the log cannot be read just now. */
export function projectedSettings(root: string): Settings {
  return { ...DEFAULT_SETTINGS, ...readSealed<Partial<Settings>>(root, FILES.config) };
}

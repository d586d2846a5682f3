import * as z from "zod/mini";
import { UNJUDGED } from "../judge/kind.ts";
import { JUDGE_NAMES } from "../judge/kinds.ts";
import type { ApplyEdit, LocalStore } from "../store/features.ts";
import type { ForeignFile } from "../store/on-disk.ts";
import type { Transaction } from "../store/transaction.ts";
import { messageOf } from "../system/errors.ts";
import * as field from "../text/fields.ts";
import { isRecord } from "../text/json.ts";
import { maskSecrets, refuseSecrets } from "../text/secrets.ts";
import { decode } from "../text/text.ts";
import { type Settings, settingsOf } from "./fold.ts";

export const settingFields = {
  judge: field.oneOf(JUDGE_NAMES, "The judge that weighs proposals"),
  model: field.anyText("The model that the judge asks; empty for its default"),
  judge_deadline_seconds: field.decimal(
    "How long a write waits for the judge, retries included; 0 for not at all",
    0,
    600,
  ),
  conflict_probability: field.decimal("A conflict more likely than this is held", 0, 1),
  confidence_floor: field.decimal("A less confident answer is not acted on", 0, 1),
  still_applies_floor: field.decimal(
    "A stale proposal less likely than this to apply is rejected",
    0,
    1,
  ),
  auto_commit_max_risk: field.decimal("The highest merge risk that commits by itself", 0, 2),
  field_select_max_risk: field.decimal(
    "The highest merge risk at which the judge may pick a side",
    0,
    2,
  ),
  field_select_min_confidence: field.decimal("The confidence that picking a side needs", 0, 1),
  max_conflict_checks: field.whole(
    "The most decisions that Jev compares a proposal with",
    1,
    10_000,
  ),
  handoff_dir: field.anyText("Where handoff packages are saved; empty for handoffs/ in the store"),
  lease_seconds: field.whole(
    "How long a claim on a task lasts after its holder's last write",
    1,
    365 * 86_400,
  ),
  max_retries: field.whole("How often a failed task is tried again", 0, 100),
  max_dispatch_depth: field.whole("How long a chain of dispatches may be", 1, 100),
  unjudged: field.oneOf(UNJUDGED, "What becomes of a proposal when the judge gives no answer"),
  max_judge_calls_per_hour: field.whole(
    "The most calls an hour from this machine to an agent or chat judge",
    0,
    1e6,
  ),
  replacements: field.oneOf(
    ["ask", "trust"],
    "Whether a declared replacement of another author's decision waits for a person",
  ),
  remind: field.onOrOff("Whether a session that ends with its work unrecorded is reminded"),
  fetch_seconds: field.whole(
    "How old the last contact with a git remote may be before a read fetches",
    0,
    86_400,
  ),
} satisfies Record<keyof Settings, z.ZodMiniType>;

export function parseSettings(given: unknown): Partial<Settings> {
  return field.parse(
    z.partial(z.strictObject(settingFields)),
    given,
    "See them with: handoff-steward config get",
    (path) => String(path[0] ?? "The configuration"),
  );
}

/** Logs the settings that differ from the `present` ones, and returns them. */
export function changeSettings(
  tx: Transaction,
  wanted: Partial<Settings>,
  present: Partial<Settings> = settingsOf(tx.sql),
): Partial<Settings> {
  const changed = Object.entries(wanted).filter(
    ([name, value]) => present[name as keyof Settings] !== value,
  );
  const settings: Partial<Settings> = Object.fromEntries(changed);
  if (changed.length > 0) tx.append({ type: "config_changed", settings });
  return settings;
}

/** Editing config.json is a way to change the settings. */
export const applySettingsEdit: ApplyEdit = (tx, edit, store) => {
  const wanted = readSettings(store, edit);
  if (wanted) changeSettings(tx, wanted);
  return wanted !== undefined;
};

function readSettings(
  store: LocalStore,
  { file, bytes }: ForeignFile,
): Partial<Settings> | undefined {
  try {
    const given: unknown = JSON.parse(decode(bytes, file));
    if (isRecord(given)) delete given.checksum;
    refuseSecrets(given, store.ownKeys());
    return parseSettings(given);
  } catch (error) {
    const problem = maskSecrets(messageOf(error), store.ownKeys());
    store.warn(`The edit of ${file} was undone, and is kept in the history: ${problem}`);
    return undefined;
  }
}

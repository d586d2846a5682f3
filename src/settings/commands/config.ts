import * as z from "zod/mini";
import { BUILT_IN, requireJudge } from "../../judge/kinds.ts";
import { defineOperation } from "../../operations/operation.ts";
import { identityOf } from "../../store/identity.ts";
import { markAsOwn } from "../../store/own-marks.ts";
import type { Store } from "../../store/store.ts";
import { STUCK_MS, settlesWithin } from "../../store/waiting.ts";
import { StewardError } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { lines, type Style } from "../../text/style.ts";
import { agreeToJudge } from "../choose-judge.ts";
import { chosenSettings, DEFAULT_SETTINGS, type Settings, settingsOf } from "../fold.ts";
import { changeSettings, parseSettings } from "../schema.ts";

const keyField = field.oneOf(Object.keys(DEFAULT_SETTINGS) as (keyof Settings)[], "The setting");

function settingsText(settings: Partial<Settings>, style: Style): string {
  return lines(
    Object.entries(settings).map(
      ([name, value]) => `${name.padEnd(28)}${style.line(String(value))}`,
    ),
  );
}

/** An edit of config.json counts as soon as it is saved, wherever the store can be written. */
async function takeInEdit(store: Store): Promise<void> {
  try {
    if (store.projections.foreign().length === 0) return;
    // A read does not queue behind a stuck writer. In a server the edit is taken in later.
    const projecting = store.project();
    if (await settlesWithin(projecting, STUCK_MS)) await projecting;
  } catch (error) {
    if (!(error instanceof StewardError) || !["read_only", "busy"].includes(error.code))
      throw error;
  }
}

export const configGet = defineOperation({
  name: "config get",
  summary: "Print the settings",
  examples: ["config get", "config get judge"],
  input: z.object({ key: z.optional(keyField) }),
  positionals: ["key"],
  access: "read",
  async run({ key }, context): Promise<Partial<Settings>> {
    const store = context.store();
    await takeInEdit(store);
    const settings = store.read(settingsOf);
    return key ? { [key]: settings[key] } : settings;
  },
  text: settingsText,
});

export const configSet = defineOperation({
  name: "config set",
  summary: "Change a setting",
  details:
    "Setting the judge also records that the user of this machine agrees to it, for this store.",
  examples: ["config set judge agent", "config set conflict_probability 0.7"],
  input: z.object({ key: keyField, value: field.spelt(field.anyText("Its new value")) }),
  positionals: ["key", "value"],
  access: "write",
  doors: ["cli", "library"],
  async run({ key, value }, context): Promise<Partial<Settings>> {
    const wanted = parseSettings({ [key]: value });
    const store = context.store();
    await takeInEdit(store);
    await store.write(context.author, (tx) =>
      // Left unset, `unjudged` would change with the judge, so setting it to what it is now is a
      // change too.
      changeSettings(tx, wanted, {
        ...settingsOf(tx.sql),
        unjudged: chosenSettings(tx.sql).unjudged,
      }),
    );
    if (wanted.handoff_dir && !context.caller.unproven)
      markAsOwn(context.env, ["handoff_dir", store.read(identityOf).store_id, wanted.handoff_dir]);
    for (const warning of wanted.judge ? agreeToJudge(context, store, wanted.judge) : [])
      store.warn(warning);
    return wanted;
  },
  text(settings, style) {
    const kind = requireJudge(settings.judge ?? BUILT_IN.name);
    const recheck = `To have ${kind.title} look at the entries so far: handoff-steward recheck`;
    return lines(settingsText(settings, style), kind !== BUILT_IN && [kind.note, recheck]);
  },
});

export const operations = [configGet, configSet];

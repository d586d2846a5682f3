import { oneLine } from "../document/text.ts";
import type { Judge } from "../judge/judge.ts";
import type { Store } from "../store/store.ts";
import { hasUnsettledEdits } from "../store/views/direct-edits.ts";
import { type Settings, settingsOf } from "../store/views/settings.ts";

/** A store, with the judge that weighs what is proposed to it. */
export interface Gate {
  readonly store: Store;
  readonly judge: Judge;
  readonly settings: Settings;
}

/** Readies the gate for one command. */
export async function openGate(store: Store, ownJudge?: Judge): Promise<Gate> {
  await settleDirectEdits(store, ownJudge);
  return gateOf(store, ownJudge);
}

/** Comes before a write, so that no commit absorbs or erases a direct edit. With none, no judge is loaded. */
export async function settleDirectEdits(store: Store, ownJudge?: Judge): Promise<void> {
  if (store.projections.foreign().length > 0) await store.project();
  if (!store.read(hasUnsettledEdits)) return;
  const { takeInEdits } = await import("./direct-edits.ts");
  for (const { file, verdicts, held } of await takeInEdits(await gateOf(store, ownJudge))) {
    const outcomes = [...verdicts.map((one) => one.escalation ?? one.proposal), held?.escalation].filter(Boolean);
    if (outcomes.length === 0) continue;
    store.warn(`A direct edit of ${file} was undone and sent through the gate: ${oneLine(outcomes.join(", "), 200)}.`);
  }
}

/** The judge is the one that the store's settings name, unless the caller brings its own. */
export async function gateOf(store: Store, ownJudge?: Judge): Promise<Gate> {
  const settings = store.read(settingsOf);
  return { store, settings, judge: ownJudge ?? (await loadJudge(store, settings)) };
}

/** A store set to Jev never falls back to the local judge: without Jev it fails closed. */
async function loadJudge(store: Store, { judge, model }: Settings): Promise<Judge> {
  if (judge === "local") return (await import("../judge/local/judge.ts")).createLocalJudge();
  return (await import("../judge/jev/judge.ts")).createJevJudge(store.env, { model: model || undefined });
}

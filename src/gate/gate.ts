import type { Judge } from "../judge/judge.ts";
import type { Store } from "../store/store.ts";
import { type Settings, settingsOf } from "../store/views/settings.ts";

/** A store, with the judge that weighs what is proposed to it. */
export interface Gate {
  readonly store: Store;
  readonly judge: Judge;
  readonly settings: Settings;
}

/**
 * Readies the gate for one command. Direct edits are taken in first, so that no commit absorbs or erases one.
 * The judge is the one that the store's settings name, unless the caller brings its own.
 */
export async function openGate(store: Store, ownJudge?: Judge): Promise<Gate> {
  if (store.projections.foreign().length > 0) await store.project();
  const settings = store.read(settingsOf);
  return { store, settings, judge: ownJudge ?? (await loadJudge(store, settings)) };
}

/** A store set to Jev never falls back to the local judge: without Jev it fails closed. */
async function loadJudge(store: Store, { judge, model }: Settings): Promise<Judge> {
  if (judge === "local") return (await import("../judge/local/judge.ts")).createLocalJudge();
  return (await import("../judge/jev/judge.ts")).createJevJudge(store.env, { model: model || undefined });
}

import { obstacleIn, readiness } from "../judge/consent.ts";
import type { InstantJudge, Judge } from "../judge/judge.ts";
import { BUILT_IN, requireJudge } from "../judge/kinds.ts";
import type { Model } from "../judge/model.ts";
import { type Settings, settingsOf } from "../settings/fold.ts";
import { identityOf } from "../store/identity.ts";
import type { Store } from "../store/store.ts";
import type { Checkout } from "../system/refs.ts";

/** How long a later review waits for the judge, when `judge_deadline_seconds` is 0. */
const CATCH_UP_SECONDS = 60;

export const NOT_WAITED_FOR = "No write waits for the judge, since judge_deadline_seconds is 0.";

/** A store, with the judge that weighs what is proposed to it. */
export interface Gate {
  readonly store: Store;
  readonly judge: Judge | Model;
  readonly settings: Settings;
  /** Where the caller stands. Whoever takes in a direct edit is not its writer, so has none. */
  readonly checkout?: Checkout;
  /** The caller's working folder, from which the paths that it cites start. */
  readonly folder?: string;
  /** For a write that was kept: the version that its author had before them. */
  readonly seen?: number;
  /** Why the judge is not to be asked, where that is known beforehand. */
  readonly obstacle?: string;
  /** Under `review_later`, the rules that decide when the judge gives no answer. */
  readonly fallback?: InstantJudge;
  /** In an import, whether two texts are known to agree, so that they need no comparing. */
  readonly standTogether?: (one: string, other: string) => boolean;
}

export function isModel(judge: Judge | Model): judge is Model {
  return !("weigh" in judge);
}

export function isInstant(judge: Judge | Model): judge is InstantJudge {
  return !isModel(judge) && judge.instant === true;
}

/** The judge is the one that the store's settings name, unless the caller brings its own. */
export async function gateOf(store: Store, ownJudge?: Judge): Promise<Gate> {
  const { settings, store_id } = store.read((sql) => ({
    settings: settingsOf(sql),
    ...identityOf(sql),
  }));
  const kind = ownJudge ? undefined : requireJudge(settings.judge);
  const judge = ownJudge ?? (await (kind ?? BUILT_IN).open(store.env, settings.model || undefined));
  if (isInstant(judge)) return { store, settings, judge };
  const unready = kind?.needsConsent ? obstacleIn(readiness(store.env, store_id, kind)) : undefined;
  const obstacle = unready ?? (settings.judge_deadline_seconds === 0 ? NOT_WAITED_FOR : undefined);
  const fallback =
    settings.unjudged === "review_later" ? await BUILT_IN.open(store.env) : undefined;
  return {
    store,
    settings,
    judge,
    obstacle,
    fallback: fallback && isInstant(fallback) ? fallback : undefined,
  };
}

/**
 * The gate for `recheck` and the like, whose point is the judge's own answer: it waits for the
 * judge even when writes do not, and never falls back on the built-in rules.
 */
export function insisting(gate: Gate): Gate {
  const seconds = gate.settings.judge_deadline_seconds || CATCH_UP_SECONDS;
  return {
    ...gate,
    settings: { ...gate.settings, judge_deadline_seconds: seconds },
    obstacle: gate.obstacle === NOT_WAITED_FOR ? undefined : gate.obstacle,
    fallback: undefined,
  };
}

/** How a command reaches the gate, which is loaded only when it is needed. */

import { versionAtEvent } from "../document/queries.ts";
import type { Judge } from "../judge/judge.ts";
import { callersCheckout } from "../operations/checkout.ts";
import type { Context } from "../operations/context.ts";
import { hasUnsettledEdits } from "../store/direct-edits.ts";
import type { Store } from "../store/store.ts";
import { oneLine } from "../text/text.ts";
import type { Gate } from "./gate.ts";

declare module "../operations/context.ts" {
  interface Caller {
    /** Takes the place of the judge that the store's settings name. */
    judge?: Judge;
  }
}

export async function gateFor(context: Context): Promise<Gate> {
  const store = context.store();
  await settleEditsFor(context, store);
  const seq = context.caller.seenTo?.();
  return {
    seen: seq === undefined ? seq : store.read((sql) => versionAtEvent(sql, seq)),
    ...(await loadGate(context, store)),
    checkout: callersCheckout(context),
    folder: context.env.cwd,
  };
}

async function loadGate({ caller }: Context, store: Store): Promise<Gate> {
  return (await import("./gate.ts")).gateOf(store, caller.judge);
}

/**
 * Takes in direct edits. It comes before every write, so that no commit absorbs or erases one.
 * With none, no judge is loaded.
 */
export async function settleEditsFor(context: Context, store: Store | undefined): Promise<void> {
  if (!store) return;
  if (store.projections.foreign().length > 0) await store.project();
  if (!store.read(hasUnsettledEdits)) return;
  const { takeInEdits } = await import("./direct-edits.ts");
  for (const { file, verdicts, held } of await takeInEdits(await loadGate(context, store))) {
    const outcomes = [...verdicts.map((one) => one.escalation ?? one.proposal), held?.escalation];
    const ids = oneLine(outcomes.filter(Boolean).join(", "), 200);
    if (ids) store.warn(`A direct edit of ${file} was undone and sent through the gate: ${ids}.`);
  }
}

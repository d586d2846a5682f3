/** How a command reaches the gate, which is loaded only when it is needed. */
import type { Judge } from "../judge/judge.ts";
import type { Context } from "../operations/context.ts";
import type { Store } from "../store/store.ts";
import type { Gate } from "./gate.ts";

declare module "../operations/context.ts" {
  interface Caller {
    /** Takes the place of the judge that the store's settings name. */
    judge?: Judge;
  }
}

export async function gateFor(context: Context): Promise<Gate> {
  const { openGate } = await import("./gate.ts");
  return openGate(context.store(), context.caller.judge);
}

/** Takes in direct edits before a write that does not itself go through the gate. */
export async function settleEditsFor(context: Context, store: Store | undefined): Promise<void> {
  if (store) await (await import("./gate.ts")).settleDirectEdits(store, context.caller.judge);
}

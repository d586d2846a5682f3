/** The writes that were queued for a branch, once the replica has moved to PostgreSQL. */
import type { Context } from "../operations/context.ts";
import { outcomeText } from "../store/receipts.ts";
import type { Store } from "../store/store.ts";

/** Sends them now, since a database's replica sends nothing by itself. Returns what to tell. */
export async function takeAlong(
  ids: readonly string[],
  store: Store,
  context: Context,
): Promise<string[]> {
  if (ids.length === 0 || store.home !== "postgres") return [];
  const { sendQueued } = await import("./send-queued.ts");
  const { sent, problem } = await sendQueued(store, context, ids);
  const told = sent.map((one) => `The kept write ${one.id} has been sent: ${outcomeText(one)}.`);
  if (problem) told.push(`${problem.message} Send what is still kept with: handoff-steward sync`);
  return told;
}

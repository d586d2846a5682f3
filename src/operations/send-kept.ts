/** When the queued writes of a git replica are sent, and how long each caller waits for that. */

import { FILES } from "../store/layout.ts";
import { outcomeText, tellOutcomes } from "../store/receipts.ts";
import { asideHint, queuedIds, setAside } from "../store/replica/queue.ts";
import type { Store } from "../store/store.ts";
import { settlesWithin } from "../store/waiting.ts";
import { explain } from "../system/errors.ts";
import type { Context, Sending } from "./context.ts";
import { startDetached } from "./detached.ts";
import type { Operation } from "./operation.ts";

/** As long as a read waits for a fetch. The sending goes on behind it. */
const READ_WAIT_MS = 3000;

/** Dated to the latest attempt to send. */
const TRIED = `${FILES.receipts}/tried`;

const underWay = new WeakMap<Store, Promise<Sending>>();
const idleTries = new WeakMap<Store, number>();

/**
 * Sends what is queued, on a replica that has just caught up. Processes need no lock for this: each
 * goes in the same order, and the log takes a request id once.
 */
export function sendQueued(store: Store, context: Context): Promise<Sending> | undefined {
  if (queuedIds(store).length === 0) return undefined;
  const sending =
    underWay.get(store) ??
    context.stores
      .loadSender()
      .then((send) => send(store, context))
      .catch((error): Sending => ({ sent: [], failed: [], refused: [], problem: explain(error) }))
      .finally(() => underWay.delete(store));
  underWay.set(store, sending);
  return sending;
}

/** The remote has just taken a later write, so what it refused was these and not this user. */
export function setRefusedAside(store: Store, sending: Sending): void {
  for (const id of sending.refused.splice(0)) {
    const { code, message } = explain(sending.problem);
    setAside(store, id, code);
    sending.failed.push({ id, code, message });
    store.warn(`The kept write ${id} cannot be sent: ${message} ${asideHint(store, id)}`);
  }
  sending.problem = undefined;
}

/** A write that has just been kept goes at the very next contact. */
export function forgetLastTry({ folder }: Store): void {
  folder.remove(TRIED);
}

function isRecent(store: Store, moment = 0): boolean {
  const seconds = store.read(store.features.fetchSeconds, { patienceMs: 1000 });
  return Math.abs(Date.now() - moment) < seconds * 1000;
}

/** A remote that can be read and yet refuses is tried only once in `fetch_seconds`. */
function takeTurn(store: Store): boolean {
  if (store.behind || queuedIds(store).length === 0) return false;
  if (isRecent(store, store.folder.stat(TRIED)?.mtimeMs)) return false;
  store.folder.write(TRIED, "");
  return true;
}

/** For a reader, which waits a little, or a hook, which does not wait at all. */
async function sendIfDue(store: Store, context: Context): Promise<void> {
  if (!takeTurn(store)) return;
  const { door } = context;
  // These processes end with their answer, and a push that hangs would keep them.
  const sending =
    door === "cli" || door === "hook"
      ? (await startDetached(context.env, store.root, ["sync", "--queued"])).ended
      : sendQueued(store, context);
  if (sending && door !== "hook") await settlesWithin(sending, READ_WAIT_MS);
}

/** Sends what is queued, and says what became of it. None of that can fail the command at hand. */
export async function sendFirst(
  store: Store,
  context: Context,
  { name }: Operation,
  writes: boolean,
): Promise<Sending | undefined> {
  try {
    const queued = queuedIds(store);
    const sending = writes && !store.behind ? await sendQueued(store, context) : undefined;
    if (!writes) await sendIfDue(store, context);
    // The brief has a part for this, and a hook's warnings reach nobody.
    if (name !== "brief" && context.door !== "hook")
      for (const told of tellOutcomes(store, context.author, queued)) store.warn(told);
    return sending;
  } catch (error) {
    store.warn(`The kept writes could not be seen to: ${explain(error).message}`);
    return undefined;
  }
}

/** For a process that stays, such as the watchdog. */
export async function sendInPass(store: Store, context: Context): Promise<void> {
  if (!takeTurn(store)) return;
  for (const { id, ...outcome } of (await sendQueued(store, context))?.sent ?? [])
    store.warn(`The kept write ${id} has been sent: ${outcomeText(outcome)}.`);
}

/** For a server with no call to answer: only writes that wait are worth a fetch. */
export async function sendWhileIdle(store: Store, context: Context): Promise<void> {
  if (queuedIds(store).length === 0 || isRecent(store, idleTries.get(store))) return;
  idleTries.set(store, Date.now());
  await store.catchUp();
  await sendInPass(store, context);
}

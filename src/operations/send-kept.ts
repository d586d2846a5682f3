/** When the queued writes of a git replica are sent, and for how long each caller waits for that. */
import { outcomeText } from "../store/receipts.ts";
import { FILES } from "../store/layout.ts";
import { asideHint, queuedIds, setAside } from "../store/replica/queue.ts";
import type { Store } from "../store/store.ts";
import { settlesWithin } from "../store/waiting.ts";
import { explain } from "../system/errors.ts";
import type { Context, Sending } from "./context.ts";
import { startDetached } from "./detached.ts";

/** As long as a read waits for a fetch. The sending goes on behind it. */
const READ_WAIT_MS = 3000;

/** Dated to the latest attempt to send. */
const TRIED = `${FILES.receipts}/tried`;

const underWay = new WeakMap<Store, Promise<Sending>>();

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

export function noteTried({ folder }: Store): void {
  try {
    folder.write(TRIED, "");
  } catch {
    // In a folder that cannot be written, nothing was kept or sent either.
  }
}

/** A remote that refuses is asked again only after another fetch, so `fetch_seconds` paces both. */
function isDue(store: Store): boolean {
  if (store.behind || queuedIds(store).length === 0) return false;
  return store.reachedAt > (store.folder.stat(TRIED)?.mtimeMs ?? 0);
}

/** For a reader or a background job. It never throws, and a hook does not wait at all. */
export async function sendIfDue(store: Store, context: Context): Promise<void> {
  if (!isDue(store)) return;
  noteTried(store);
  const { door } = context;
  // These processes end with their answer, and a push that hangs would keep them.
  const sending =
    door === "cli" || door === "hook"
      ? (await startDetached(context.env, store.root, ["sync", "--queued"])).ended
      : sendQueued(store, context);
  if (sending && door !== "hook") await settlesWithin(sending, READ_WAIT_MS);
}

/** For a process that stays, such as the watchdog. */
export async function sendInPass(store: Store, context: Context): Promise<void> {
  if (!isDue(store)) return;
  noteTried(store);
  for (const { id, ...outcome } of (await sendQueued(store, context))?.sent ?? [])
    store.warn(`The kept write ${id} has been sent: ${outcomeText(outcome)}.`);
}

/** For a server with no call to answer: only writes that wait are worth a fetch. */
export async function sendWhileIdle(store: Store, context: Context): Promise<void> {
  if (queuedIds(store).length > 0 && !(await store.catchUp())) await sendInPass(store, context);
}

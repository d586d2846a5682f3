/** Sending the queued writes through the gate: oldest first, and each as its first author. */
import { add, done, remove, replace, update } from "../gate/commands/propose.ts";
import { submit, submitFile } from "../gate/commands/submit.ts";
import { inboxSend } from "../news/send.ts";
import { Context, type Sending } from "../operations/context.ts";
import { isOffered, isStream, type Operation } from "../operations/operation.ts";
import { withRequestId } from "../operations/request-id.ts";
import { setRefusedAside } from "../operations/send-kept.ts";
import {
  clearOldReceipts,
  MOST_IDS,
  readReceipt,
  type SentOutcome,
  saveReceipt,
} from "../store/receipts.ts";
import { asideHint, isQueued, queuedIds, readOwn, setAside } from "../store/replica/queue.ts";
import { dropUnsent, type Unsent } from "../store/replica/unsent.ts";
import type { Store } from "../store/store.ts";
import { badInput, explain } from "../system/errors.ts";
import { journalAdd } from "../team/commands/journal.ts";
import { taskAdd } from "../team/commands/task-plan.ts";
import * as field from "../text/fields.ts";
import { isRecord } from "../text/json.ts";
import { KeptTextsOnly } from "./unproven.ts";

const OPERATIONS: readonly Operation[] = [
  ...[add, update, replace, remove, done, submitFile, submit],
  ...[journalAdd, inboxSend, taskAdd],
];

/** Faults that are not the write's own, so that the next would meet them too. */
const PASSING =
  /^((remote|database)_\w+|busy|disk_full|read_only|damaged|newer_format|unsafe_store)$/;

export async function sendQueued(
  store: Store,
  context: Context,
  ids: readonly string[] = queuedIds(store),
): Promise<Sending> {
  const sending: Sending = { sent: [], failed: [], refused: [] };
  clearOldReceipts(store);
  for (const id of ids) {
    // Read in its turn, since another process or a redaction may have come first.
    const kept = readOwn(store, id);
    if (!kept || !isQueued(kept)) continue;
    try {
      const outcome = outcomeOf(await run(store, kept, context));
      noteSent(store, id, kept, outcome);
      sending.sent.push({ id, operation: kept.operation, author: kept.author, ...outcome });
      setRefusedAside(store, sending);
    } catch (thrown) {
      const error = explain(thrown);
      if (!PASSING.test(error.code)) {
        setAside(store, id, error.code);
        sending.failed.push({ id, code: error.code, message: error.message });
        store.warn(`The kept write ${id} cannot be sent: ${error.message} ${asideHint(store, id)}`);
        continue;
      }
      sending.problem = error;
      // A host may refuse one write for what it says. The next one shows whether it refuses all.
      if (error.code !== "remote_refused" || sending.refused.push(id) > 1) break;
    }
  }
  return sending;
}

/** The receipt comes first, so that a repeat by hand always finds one of the two. */
function noteSent(store: Store, id: string, kept: Unsent, outcome: SentOutcome): void {
  const { attempt_id, author } = kept;
  if (readReceipt(store, id)?.attempt_id !== attempt_id)
    saveReceipt(store, id, { attempt_id, author, outcome });
  // The same command may have been kept anew while this one was on its way.
  if (readOwn(store, id)?.attempt_id === attempt_id) dropUnsent(store, id);
}

async function run(store: Store, kept: Unsent, { caller }: Context): Promise<unknown[]> {
  const { door, cwd, files, attempt_id } = kept;
  const operation = OPERATIONS.find((one) => one.name === kept.operation && isOffered(one, door));
  if (!operation) throw badInput("bad_input", "It names no command that is queued.", "");
  const input = field.parse(operation.input, kept.input, "");
  const context = new Context({
    env: { ...caller.env, now: store.env.now, cwd, inputs: new KeptTextsOnly(files) },
    door,
    stores: caller.stores,
    judge: caller.judge,
    root: store.root,
    as: kept.author,
    checkout: kept.checkout ?? {},
    attemptId: () => attempt_id,
    seenTo: () => kept.kept?.seq,
  });
  const results = await operation.run(
    withRequestId(operation, input, () => attempt_id),
    context,
  );
  return isStream(results) ? Array.fromAsync(results) : [results];
}

export function outcomeOf(results: readonly unknown[]): SentOutcome {
  const outcome: SentOutcome = { live: [], held: [], rejected: [] };
  for (const { action, entry, escalation, proposal, id } of results.filter(isRecord)) {
    const [list, named] =
      action === "escalate"
        ? [outcome.held, escalation]
        : action === "reject"
          ? [outcome.rejected, proposal]
          : [outcome.live, entry ?? id];
    if (typeof named === "string" && list.length < MOST_IDS) list.push(named);
  }
  return outcome;
}

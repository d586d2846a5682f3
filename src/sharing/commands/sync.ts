import * as z from "zod/mini";
import type { Context, Sending } from "../../operations/context.ts";
import { fateOf } from "../../operations/fate.ts";
import { defineOperation, type Operation } from "../../operations/operation.ts";
import { sendQueued } from "../../operations/send-kept.ts";
import { headOf } from "../../store/log.ts";
import { outcomeText, saveReceipt, tellOutcomes } from "../../store/receipts.ts";
import { PATIENCE_MS } from "../../store/replica/home.ts";
import { isQueued, keptInOrder, setAside } from "../../store/replica/queue.ts";
import type { Store } from "../../store/store.ts";
import { EXIT, explain, StewardError } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";
import { lines } from "../../text/style.ts";
import { count } from "../../text/text.ts";
import { outcomeOf } from "../send-queued.ts";
import { type OperationsOf, sendAgain } from "./resend.ts";

export interface Synced extends Pick<Sending, "sent" | "failed"> {
  /** Where the log is kept. A local store has nothing to fetch or send. */
  home: "git" | "postgres" | "local";
  /** How many events came from other machines. */
  fetched: number;
  /** The kept writes that are still here, as `resend` takes them. */
  unsent: string[];
  root: string;
}

/** What does not go by itself, but has now been asked for. Claims and rulings stay. */
async function sendRest(
  store: Store,
  context: Context,
  operationsOf: OperationsOf,
  sending: Sending,
): Promise<void> {
  for (const { id, own } of keptInOrder(store)) {
    if (sending.problem) return;
    if (!own || own.failed || fateOf(own) === "dropped") continue;
    if (store.home === "git" && isQueued(own)) continue;
    const { operation, author, attempt_id } = own;
    try {
      const results = sendAgain(store, { id, byName: false }, context, operationsOf);
      sending.sent.push({ id, operation, author, ...outcomeOf(await Array.fromAsync(results)) });
      saveReceipt(store, id, { attempt_id, author, saved: true });
    } catch (thrown) {
      const error = explain(thrown);
      if (error.exit === EXIT.failed) sending.problem = error;
      else if (error.code === "already_saved")
        sending.sent.push({ id, operation, author, ...outcomeOf([]) });
      else {
        setAside(store, id, error.code);
        sending.failed.push({ id, code: error.code, message: error.message });
      }
    }
  }
}

export const syncWith = (operationsOf: OperationsOf): Operation<{ queued?: boolean }, Synced> =>
  defineOperation({
    name: "sync",
    summary: "Fetch other machines' writes now, and send those that were kept here",
    details:
      "It exits 1 if the other side cannot be reached, and 0 whatever the gate says of a write. " +
      "A claim or a ruling is never sent.",
    examples: ["sync"],
    input: z.object({ queued: field.flag("Send only what goes by itself at any contact") }),
    access: "write",
    skipsCatchUp: true,
    doors: ["cli", "library"],
    async run({ queued }, context): Promise<Synced> {
      const store = context.store();
      const { home, root } = store;
      const unsent = (): string[] => keptInOrder(store).map(({ id }) => id);
      if (!home) return { home: "local", fetched: 0, sent: [], failed: [], unsent: unsent(), root };
      const stopped = ({ exit, code, message, hint }: StewardError, sent = {}): StewardError => {
        const left = unsent();
        const kept = left[0] ? ` ${count(left.length, "write stays", "writes stay")} kept.` : "";
        return new StewardError(exit, code, message + kept, hint, { ...sent, unsent: left });
      };
      store.mayAsk = context.mayAsk(true);
      const before = store.read(headOf).seq;
      try {
        await (await store.replica()).catchUp(PATIENCE_MS.contact);
      } catch (error) {
        throw stopped(explain(error));
      }
      const fetched = store.read(headOf).seq - before;
      if (fetched > 0) await store.project();
      const sending = (await sendQueued(store, context)) ?? { sent: [], failed: [], refused: [] };
      if (!queued) await sendRest(store, context, operationsOf, sending);
      const { sent, failed, problem } = sending;
      if (problem) throw stopped(problem, { fetched, sent, failed });
      // What the result says needs no warning, now or later.
      const known = sent.map(({ id }) => id);
      for (const told of tellOutcomes(store, context.author))
        if (!known.some((id) => told.includes(id))) store.warn(told);
      return { home, fetched, sent, failed, unsent: unsent(), root };
    },
    text({ home, fetched, sent, failed, unsent }, style) {
      if (home === "local")
        return "This store is not shared, so there is nothing to sync. See: handoff-steward share";
      const left = count(unsent.length, "write is", "writes are");
      return lines(
        fetched > 0 ? `Fetched ${count(fetched, "event")}.` : "Nothing new to fetch.",
        sent.map(
          (one) =>
            `Sent ${one.id} (${one.operation}, by ${style.line(one.author)}): ${outcomeText(one)}.`,
        ),
        failed.map(({ id, message }) =>
          style.bad(`${id} was refused: ${style.line(message, 600)}`),
        ),
        unsent.length > 0
          ? style.warn(`${left} still kept here. See: handoff-steward resend`)
          : sent.length + failed.length === 0 && "Nothing waits to be sent.",
      );
    },
  });

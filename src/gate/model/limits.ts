/** The limits on a request to a model: the store's deadline, and its cap on calls an hour. */

import { type Model, NotReached } from "../../judge/model.ts";
import { type NotesToRead, type Read, readNotes } from "../../judge/read-notes.ts";
import { messageOf } from "../../system/errors.ts";
import { maskSecrets } from "../../text/secrets.ts";
import { count, oneLine } from "../../text/text.ts";
import type { Gate } from "../gate.ts";
import { Calls } from "./calls-table.ts";

/** How many new notes one call takes. */
export const BATCH = 32;

/** A batch takes a model longer, so it gets the store's deadline once per this many notes. */
const NOTES_PER_DEADLINE = 8;

/** How long a model that was told to stop may take to say why it was late. */
export const GRACE_MS = 300;

export function deadlineFor({ settings }: Gate, notes: number): number {
  return settings.judge_deadline_seconds * Math.ceil(notes / NOTES_PER_DEADLINE);
}

export function lateMessage(seconds: number): string {
  const hint =
    "Check the network, or allow it longer with: " +
    "handoff-steward config set judge_deadline_seconds N";
  return `The judge did not answer within ${seconds} s. ${hint}`;
}

/** What went wrong with a judge, fit for the log. */
export function problemOf({ store }: Gate, error: unknown): string {
  return oneLine(maskSecrets(messageOf(error), store.ownKeys()), 700);
}

export function readInTime(
  gate: Gate,
  model: Model,
  reading: NotesToRead,
  seconds: number,
  until?: number,
): Promise<Read> {
  return askInTime(gate, model, seconds, (one, signal) => readNotes(one, reading, signal), until);
}

/** `ask` gets the model with its calls counted, and a signal that aborts at the deadline. */
export async function askInTime<Answer>(
  gate: Gate,
  model: Model,
  seconds: number,
  ask: (metered: Model, signal: AbortSignal) => Promise<Answer>,
  until = Date.now() + seconds * 1000,
): Promise<Answer> {
  if (gate.obstacle) throw new Error(gate.obstacle);
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), until - Date.now());
  try {
    return await ask(metered(gate, model), deadline.signal);
  } catch (error) {
    if (!deadline.signal.aborted) throw error;
    const isCause = error instanceof Error && error.name !== "AbortError";
    throw new Error(
      isCause ? `The deadline of ${seconds} s has passed. ${error.message}` : lateMessage(seconds),
    );
  } finally {
    clearTimeout(timer);
  }
}

function metered({ store, settings }: Gate, model: Model): Model {
  const cap = settings.max_judge_calls_per_hour;
  return {
    name: model.name,
    async ask(prompt, signal) {
      const spent = Calls.in(store.root, (calls) => calls.spend(store.env.now().getTime(), cap));
      if (spent === undefined) {
        const hint =
          "Wait, or raise the cap with: handoff-steward config set max_judge_calls_per_hour N";
        throw new Error(`The judge has had its ${count(cap, "call")} for this hour. ${hint}`);
      }
      try {
        const reply = await model.ask(prompt, signal);
        Calls.in(store.root, (calls) => calls.settle(spent, reply.tokens));
        return { ...reply, model: oneLine(maskSecrets(reply.model, store.ownKeys()), 200) };
      } catch (error) {
        if (error instanceof NotReached) Calls.in(store.root, (calls) => calls.settle(spent));
        throw error;
      }
    },
  };
}

/** Having a model read new notes against live ones, however small its context. */
import { truncate } from "../text/text.ts";
import { type Model, TooLong } from "./model.ts";
import { type Finding, findingsIn, type Note, promptFor, sizeOf } from "./question.ts";

/**
 * The notes of one request take at most this much, unless the new ones alone take more than half of
 * it.
 */
export const MOST_BYTES = 64 * 1024;
const GOAL_CHARACTERS = 1200;

/** Of what a server says would fit, the share to use. The rest is for the answer. */
const HEADROOM = 0.75;

export interface NotesToRead {
  goal: string;
  /** The likeliest to clash come first. `since` orders them from the oldest. */
  live: readonly (Note & { since: number })[];
  added: readonly Note[];
}

export interface Read {
  findings: Finding[];
  model: string;
  /** How many live notes each new one was compared with. */
  compared: number;
}

export async function readNotes(
  model: Model,
  reading: NotesToRead,
  signal: AbortSignal,
  room = Math.max(MOST_BYTES - sizeOf(reading.added), MOST_BYTES / 2),
): Promise<Read> {
  const { added } = reading;
  const live = firstThatFit(reading.live, room).toSorted((one, other) => one.since - other.since);
  const notes = { goal: truncate(reading.goal, GOAL_CHARACTERS), live, added };
  const prompt = promptFor(notes);
  try {
    const reply = await model.ask(prompt, signal);
    return { findings: findingsIn(reply.text, notes), model: reply.model, compared: live.length };
  } catch (error) {
    if (!(error instanceof TooLong)) throw error;
    const sent = Buffer.byteLength(prompt.system + prompt.input);
    const excess = error.share === undefined ? 0 : sent * (1 - error.share * HEADROOM);
    const smaller = excess > 0 ? sizeOf(live) - excess : sizeOf(live) / 2;
    if (added.length > 1 && smaller < sizeOf(added)) return readInHalves(model, reading, signal);
    if (live.length <= 1) throw error;
    return readNotes(model, reading, signal, smaller);
  }
}

/** It passes over a note that is too long, and keeps the nearest one if none fits. */
function firstThatFit<Item extends Note>(notes: readonly Item[], room: number): Item[] {
  let left = room;
  const fitting = notes.filter((note) => {
    const size = sizeOf([note]);
    if (size > left) return false;
    left -= size;
    return true;
  });
  return fitting.length > 0 ? fitting : notes.slice(0, 1);
}

/** The second half is read against the first as well. */
async function readInHalves(
  model: Model,
  reading: NotesToRead,
  signal: AbortSignal,
): Promise<Read> {
  const middle = reading.added.length >> 1;
  const [first, second] = [reading.added.slice(0, middle), reading.added.slice(middle)];
  const one = await readNotes(model, { ...reading, added: first }, signal);
  const earlier = first.map((note) => ({ ...note, since: Number.MAX_SAFE_INTEGER }));
  const other = await readNotes(
    model,
    { ...reading, live: [...earlier, ...reading.live], added: second },
    signal,
  );
  // The first half takes up room in the second request, which may then hold fewer live notes.
  const compared = Math.min(one.compared, Math.max(0, other.compared - first.length));
  return { ...one, compared, findings: [...one.findings, ...other.findings] };
}

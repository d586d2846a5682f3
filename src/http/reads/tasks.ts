/** The task board, and one task in full. */

import * as z from "zod/mini";
import type { Operation } from "../../operations/operation.ts";
import { readBoard } from "../../team/commands/context.ts";
import { requireDispatch } from "../../team/dispatches/chain.ts";
import { type DispatchDetail, dispatchDetail } from "../../team/dispatches/dispatch.ts";
import { type ReceiptProblem, readBack } from "../../team/dispatches/readback.ts";
import { Board } from "../../team/tasks/board.ts";
import {
  foremost,
  inLane,
  LANES,
  type Standing,
  standingOf,
  waitingFor,
} from "../../team/tasks/lanes.ts";
import type { Task, TaskDetail } from "../../team/tasks/task.ts";
import * as field from "../../text/fields.ts";
import { pageRead } from "./read.ts";

const boardInput = z.object({
  limit: field.whole("At most this many in a lane", 1),
  lane: z.optional(field.oneOf(LANES, "The one lane that shows more")),
  lane_limit: z.optional(field.whole("At most this many in that lane", 1)),
});

export const board = pageRead("board", boardInput, (sql, input, context) => {
  const tasks = new Board(sql, context.env.now());
  return LANES.map((lane) => {
    const limit = (lane === input.lane && input.lane_limit) || input.limit;
    const found = foremost(tasks, lane, limit);
    return {
      lane,
      total: found.length < limit ? found.length : tasks.count(...inLane(tasks, lane)),
      tasks: found.map((one) => ({ ...one, ...standingOf(tasks, one) })),
    };
  });
});

export interface ShownDispatch extends DispatchDetail {
  /** What its read-back would refuse now. Null unless it waits for one. */
  problems: ReceiptProblem[] | null;
}

export interface ShownTask extends TaskDetail, Standing {
  /** The unfinished tasks that name this one as a blocker. */
  waiters: { total: number; tasks: Task[] };
  packet: ShownDispatch | null;
}

const MOST_WAITERS = 20;

function fromLog(board: Board, id: string): Omit<ShownTask, "packet"> {
  const detail = board.detail(id);
  const behind = waitingFor(id);
  const waiters = { total: board.count(...behind), tasks: board.find(MOST_WAITERS, ...behind) };
  return { ...detail, ...standingOf(board, detail), waiters };
}

/** No `pageRead`, because a receipt's files are read after the log, with no lock held. */
export const task: Operation<{ id: string }, ShownTask> = {
  name: "task",
  summary: "task",
  examples: [],
  input: z.object({ id: field.id("") }),
  access: "read",
  run({ id }, context) {
    const store = context.store();
    const { shown, record, packet } = readBoard(context, (tasks) => {
      const shown = fromLog(tasks, id);
      const record = shown.dispatch ? requireDispatch(tasks.sql, id) : undefined;
      return { shown, record, packet: record && dispatchDetail(tasks, id, store.root) };
    });
    const problems =
      record?.returned?.outcome === "done" && !record.closed
        ? readBack(store, record, record.returned)
        : null;
    return { ...shown, packet: packet ? { ...packet, problems } : null };
  },
  text: () => "",
};

import * as z from "zod/mini";
import { findHandoff, listHandoffs } from "../../handoff/fold.ts";
import { renderPrompt } from "../../handoff/render/prompt.ts";
import { Board, type Condition } from "../../team/board.ts";
import { STATUSES } from "../../team/task.ts";
import * as field from "../../text/fields.ts";
import { pageRead } from "./read.ts";

const limited = z.object({ limit: field.whole("At most this many of a kind", 1) });

const LATEST_DONE =
  "number IN (SELECT number FROM tasks WHERE state = 'done' ORDER BY json ->> 'closed_at' DESC LIMIT ?)";

/** A column for each status. Open tasks come most urgent first, and finished ones latest first. */
export const board = pageRead("board", limited, (sql, { limit }, context) => {
  const tasks = new Board(sql, context.env.now());
  return STATUSES.map((status) => {
    const shown: Condition = status === "done" ? [LATEST_DONE, limit] : tasks.has(status);
    const found = tasks.find(limit, shown);
    if (status === "done")
      found.sort((one, other) => other.updated_at.localeCompare(one.updated_at));
    return {
      status,
      total: found.length < limit ? found.length : tasks.count(tasks.has(status)),
      tasks: found,
    };
  });
});

/** The open handoffs, each with its receiver's prompt. */
export const handoffs = pageRead("handoffs", limited, (sql, { limit }) =>
  listHandoffs(sql)
    .slice(0, limit)
    .flatMap((summary) => {
      const handoff = findHandoff(sql, summary.id)?.handoff;
      if (!handoff) return [];
      const writable = handoff.snapshot.writable.map(({ path }) => path);
      return { ...summary, writable, check: handoff.check?.value, prompt: renderPrompt(handoff) };
    }),
);

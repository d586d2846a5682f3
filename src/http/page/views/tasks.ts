/** The task board. */

import type { Lane, Standing } from "../../../team/tasks/lanes.ts";
import type { Task } from "../../../team/tasks/task.ts";
import { visible } from "../../../text/text.ts";
import { countParam, param, setParams } from "../address.ts";
import { read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { amount, byline, empty, moreButton, when, who } from "../parts.ts";
import type { PageView } from "../view.ts";
import { taskSheet } from "./task.ts";
import { LANE_NAMES, lapseText, taskBadges, waitText } from "./task-parts.ts";

const ALWAYS_SHOWN: Lane[] = ["blocked", "pending", "in_progress", "done"];
const PAGE = 25;
const MOST_WAITS = 3;

export const tasksView: PageView = async (id, shell) => {
  if (id) {
    const task = await read("task", { id });
    return () => taskSheet(task, shell);
  }
  const board = await read("board", {
    limit: PAGE,
    lane: (Object.keys(LANE_NAMES) as Lane[]).find((lane) => lane === param("lane")),
    lane_limit: countParam("limit", PAGE),
  });
  const column = ({ lane, total, tasks }: (typeof board)[number]): Child =>
    (total > 0 || ALWAYS_SHOWN.includes(lane)) &&
    h(
      "section.lane",
      { "data-key": lane, "aria-label": LANE_NAMES[lane] },
      h("h2.label", {}, LANE_NAMES[lane], h("span.count", {}, amount(total))),
      tasks.map(card),
      total > tasks.length &&
        moreButton(`Show more of ${amount(total)}`, () =>
          setParams({ lane, limit: tasks.length + PAGE }),
        ),
    );
  return () =>
    board.some(({ total }) => total > 0)
      ? h(".board", {}, board.map(column))
      : empty(
          "No tasks yet",
          "Agents claim tasks from this board, so that no two do the same work.",
          'handoff-steward task add "…"',
        );
};

function card(task: Task & Standing): Child {
  const { id, title, lane, holder, assignee, phase, waits, lapsed, updated_at } = task;
  return h(
    "a.row.card",
    { href: `#/tasks/${id}`, "data-key": id },
    h(".row-head", {}, h("span.id", {}, id), taskBadges(task)),
    h("p", { dir: "auto" }, visible(title)),
    byline(
      holder && [lane === "returned" && "returned by ", who(holder)],
      lapsed && lapseText(lapsed),
      !holder && assignee && ["for ", who(assignee)],
      waits.length > 0 && [
        waits
          .slice(0, MOST_WAITS)
          .map((wait, at) => [at ? ", " : "after ", waitText(wait, wait.id)]),
        waits.length > MOST_WAITS && ` and ${amount(waits.length - MOST_WAITS)} more`,
      ],
      phase && who(phase),
      !lapsed && when(updated_at),
    ),
  );
}

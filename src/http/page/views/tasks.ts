/** The task board, and one task in full. */

import type { Remark } from "../../../team/tasks/fold.ts";
import type { Task, TaskDetail, TaskStatus } from "../../../team/tasks/task.ts";
import { visible } from "../../../text/text.ts";
import { call, read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import {
  amount,
  badge,
  byline,
  codes,
  empty,
  facts,
  idTag,
  moreButton,
  when,
  who,
  words,
} from "../parts.ts";
import type { PageView } from "../view.ts";

const COLUMNS: Record<TaskStatus, string> = {
  blocked: "Blocked",
  pending: "Ready",
  in_progress: "In progress",
  done: "Done",
  failed: "Failed",
  cancelled: "Cancelled",
};
const GATE_TONES = { open: "held", passed: "good", failed: "bad" } as const;
const PAGE = 25;
let limit = PAGE;

export const tasksView: PageView = async (id, shell) => {
  if (id) {
    const task = await call<TaskDetail>("/v1/task/show", { id });
    return () => detail(task);
  }
  const board = await read("board", { limit });
  const showMore = (): void => {
    limit += PAGE;
    shell.refresh();
  };
  const column = ([name, title]: [string, string]): Child => {
    const { total = 0, tasks = [] } = board.find(({ status }) => status === name) ?? {};
    return (
      (total > 0 || (name !== "failed" && name !== "cancelled")) &&
      h(
        "section.lane",
        { "data-key": name, "aria-label": title },
        h("h2.label", {}, title, h("span.count", {}, amount(total))),
        tasks.map(card),
        total > tasks.length && moreButton(`Show more of ${amount(total)}`, showMore),
      )
    );
  };
  return () =>
    board.some(({ total }) => total > 0)
      ? h(".board", {}, Object.entries(COLUMNS).map(column))
      : empty(
          "No tasks yet",
          "Agents claim tasks from this board, so that no two do the same work.",
          'handoff-steward task add "…"',
        );
};

function badges({ priority, gate, retries, dispatch }: Task): Child {
  return [
    priority !== "normal" &&
      badge(priority, priority === "low" ? "plain" : priority === "high" ? "held" : "bad"),
    gate && badge(`gate ${gate}`, GATE_TONES[gate]),
    retries > 0 && badge(`retry ${retries}`),
    dispatch && badge("dispatch"),
  ];
}

function card(task: Task): Child {
  const { id, title, holder, assignee, phase, waiting_for, updated_at } = task;
  const waits = waiting_for.slice(0, 3).map((wait) => wait.id);
  return h(
    "a.row.card",
    { href: `#/tasks/${id}`, "data-key": id },
    h(".row-head", {}, h("span.id", {}, id), badges(task)),
    h("p", { dir: "auto" }, visible(title)),
    byline(
      holder ? who(holder) : assignee && ["for ", who(assignee)],
      waits.length > 0 &&
        `after ${waits.join(", ")}${waiting_for.length > waits.length ? ", …" : ""}`,
      phase && who(phase),
      when(updated_at),
    ),
  );
}

function remark(said: Remark | null): Child {
  return (
    said && h("div", {}, said.text && words(said.text), byline(who(said.author_ref), when(said.at)))
  );
}

function detail(task: TaskDetail): Child {
  const { id, status, holder, lease_expires_at: lease, closed_by, closed_at } = task;
  return h(
    ".stack.reading",
    {},
    h("a", { href: "#/tasks" }, "← Tasks"),
    h(
      "section.card.sheet",
      {},
      h(
        ".row-head",
        {},
        h("span.id", {}, id),
        badge(COLUMNS[status].toLowerCase(), "live"),
        badges(task),
      ),
      h("h2", { dir: "auto" }, visible(task.title)),
      task.description && words(task.description),
      facts([
        ["Held by", holder && byline(who(holder), lease && ["lease ends ", when(lease, "future")])],
        ["For", task.assignee && who(task.assignee)],
        ["Phase", task.phase && who(task.phase)],
        ["After", task.blocked_by.map(idTag)],
        ["Before", task.blocks.map(idTag)],
        ["Reviews", task.reviews && idTag(task.reviews)],
        ["Held as", task.escalation && idTag(task.escalation)],
        ["Last try", remark(task.last_attempt)],
        ["Result", task.result && words(task.result)],
        ["Cancelled", task.cancel_reason && words(task.cancel_reason)],
        ["Files", codes(task.files.map(({ path }) => path))],
        ["Checks", codes(task.checks)],
        ["Verdict", remark(task.verdict)],
        ["Refs", codes(task.refs)],
      ]),
      byline(
        ["added by ", who(task.created_by), " ", when(task.created_at)],
        closed_by && closed_at && ["closed by ", who(closed_by), " ", when(closed_at)],
      ),
    ),
  );
}

/** One task in full. */

import type { Remark } from "../../../team/tasks/fold.ts";
import type { Lane } from "../../../team/tasks/lanes.ts";
import { visible } from "../../../text/text.ts";
import type { ShownTask } from "../../reads/tasks.ts";
import { type Child, h } from "../dom.ts";
import { badge, byline, codes, facts, idTag, when, who, words } from "../parts.ts";
import type { PageState } from "../view.ts";
import { packetSheet, receiptSheet } from "./dispatch.ts";
import { taskActions } from "./task-actions.ts";
import { LANE_NAMES, lapseText, taskBadges, waitText } from "./task-parts.ts";

const TONES: Record<Lane, Parameters<typeof badge>[1]> = {
  blocked: "held",
  pending: "live",
  in_progress: "live",
  returned: "held",
  done: "good",
  failed: "bad",
  cancelled: "plain",
};

function remark(said: Remark | null): Child {
  return (
    said && h("div", {}, said.text && words(said.text), byline(who(said.author_ref), when(said.at)))
  );
}

export function taskSheet(task: ShownTask, shell: PageState): Child {
  const { id, lane, holder, lease_expires_at: lease, closed_by, closed_at, waits, packet } = task;
  const cleared = task.blocked_by.filter((blocker) => !waits.some((wait) => wait.id === blocker));
  return h(
    ".stack.reading",
    { "data-key": id },
    h("a", { href: "#/tasks" }, "← Tasks"),
    h(
      "section.card.sheet",
      {},
      h(
        ".row-head",
        {},
        h("span.id", {}, id),
        badge(LANE_NAMES[lane].toLowerCase(), TONES[lane]),
        taskBadges(task),
      ),
      h("h2", { dir: "auto" }, visible(task.title)),
      !packet && task.description && words(task.description),
      facts([
        ["Held by", holder && lease && byline(who(holder), ["lease ends ", when(lease, "future")])],
        ["Claim", task.lapsed && lapseText(task.lapsed)],
        ["For", task.assignee && who(task.assignee)],
        ["Phase", task.phase && who(task.phase)],
        ["Waits for", waits.map((wait) => waitText(wait, idTag(wait.id)))],
        ["After", cleared.map(idTag)],
        ["Before", task.blocks.map(idTag)],
        ["Reviews", task.reviews && idTag(task.reviews)],
        ["Held as", task.escalation && idTag(task.escalation)],
        ["Last try", remark(task.last_attempt)],
        ["Result", !packet && task.result && words(task.result)],
        ["Cancelled", task.cancel_reason && words(task.cancel_reason)],
        ["Files", !packet && codes(task.files.map(({ path }) => path))],
        ["Checks", codes(task.checks)],
        ["Verdict", remark(task.verdict)],
        ["Refs", codes(task.refs)],
      ]),
      byline(
        ["added by ", who(task.created_by), " ", when(task.created_at)],
        closed_by && closed_at && ["closed by ", who(closed_by), " ", when(closed_at)],
      ),
      taskActions(task, shell),
    ),
    packet && [receiptSheet(packet), packetSheet(packet)],
  );
}

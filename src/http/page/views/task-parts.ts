/** How a task's state is put, the same on its card and on its own page. */

import type { Lane, Standing } from "../../../team/tasks/lanes.ts";
import type { Task } from "../../../team/tasks/task.ts";
import { type Child, h } from "../dom.ts";
import { badge, when, who } from "../parts.ts";

export const LANE_NAMES: Record<Lane, string> = {
  blocked: "Blocked",
  pending: "Ready",
  in_progress: "In progress",
  returned: "Returned",
  done: "Done",
  failed: "Failed",
  cancelled: "Cancelled",
};
const GATE_TONES = { open: "held", passed: "good", failed: "bad" } as const;

export function taskBadges({ priority, gate, retries, dispatch, lapsed }: Task & Standing): Child {
  return [
    priority !== "normal" &&
      badge(priority, priority === "low" ? "plain" : priority === "high" ? "held" : "bad"),
    gate && badge(`gate ${gate}`, GATE_TONES[gate]),
    retries > 0 && badge(`retry ${retries}`),
    dispatch && badge("dispatch"),
    lapsed && badge("claim lapsed", "held"),
  ];
}

export function lapseText({ holder, at }: NonNullable<Standing["lapsed"]>): Child {
  return h("span", {}, who(holder), " held it; the claim lapsed", at && [" ", when(at)]);
}

/** `name` is the blocker's id, as text or as a link. */
export function waitText({ reason, words, stuck }: Standing["waits"][number], name: Child): Child {
  return h(stuck ? "span.stuck" : "span", {}, name, reason !== "not_done" && ` (${words})`);
}

/** Takes the trackers' files out of an import, each known by its shape. */
import { fit, type Source } from "../part.ts";
import { readBacklog } from "./backlog.ts";
import { readBeads } from "./beads.ts";
import type { TrackerFile } from "./item.ts";
import { planTasks, type WantedTask } from "./plan.ts";
import { readSpecKit } from "./spec-kit.ts";
import { readTaskMaster } from "./task-master.ts";

export interface Trackers extends Omit<TrackerFile, "items"> {
  tasks: WantedTask[];
  /** The files of no tracker. */
  others: Source[];
}

export function readTrackers(sources: readonly Source[], cwd: string): Trackers {
  const files = sources.map(
    (one) => readTaskMaster(one) ?? readBeads(one) ?? readBacklog(one) ?? readSpecKit(one, cwd),
  );
  const found: TrackerFile = {
    items: files.flatMap((file) => file?.items ?? []),
    parts: files.flatMap((file) => file?.parts ?? []),
    warnings: [],
  };
  const tasks = planTasks(found);
  return {
    tasks,
    parts: found.parts.filter(({ content }) => content.text.trim()).flatMap(fit),
    warnings: found.warnings,
    others: sources.filter((_, index) => !files[index]),
  };
}

/** A task as an item of a package's list. */
import type { PackageTask } from "../record.ts";
import type { Words } from "./english.ts";
import { code, prose } from "./quoting.ts";

export function taskItem(task: PackageTask, { taskStatus, label }: Words): string {
  const { id, status, worker, title } = task;
  const named = Object.hasOwn(taskStatus, status) ? taskStatus[status] : prose(status);
  const details = [
    [label.waitsFor, task.waiting_for.join(", ")],
    [label.gate, task.gate],
    [label.taskDescription, task.description],
    [label.lastAttempt, task.text],
    [label.result, task.result],
  ];
  return [
    `- **${prose(id)}** (${named}${worker ? `: ${code(worker)}` : ""}) ${prose(title)}`,
    ...details.flatMap(([name, text]) => (text ? `  - ${name}: ${prose(text, "    ")}` : [])),
  ].join("\n");
}

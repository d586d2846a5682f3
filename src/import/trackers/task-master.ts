/** Task Master: one JSON file, with its tasks at the top or under each tag. */
import { badInput } from "../../system/errors.ts";
import type { Source } from "../part.ts";
import type { TrackerFile, TrackerItem, TrackerRecord } from "./item.ts";
import { describe, isFields, listOf, priorityOf, textOf } from "./item.ts";

const isTask = (value: unknown): value is TrackerRecord =>
  isFields(value) && textOf(value.id) !== "" && typeof value.title === "string";
const isTag = (value: unknown): value is TrackerRecord & { tasks: unknown[] } =>
  isFields(value) && Array.isArray(value.tasks);

export function readTaskMaster({ file, text }: Source): TrackerFile | undefined {
  if (!/^\s*\{/.test(text)) return undefined;
  let top: TrackerRecord;
  try {
    top = JSON.parse(text);
  } catch {
    // The reader of other JSON names the fault.
    return undefined;
  }
  const tags = Object.entries(isTag(top) ? { master: top } : top);
  if (!tags.some(([, tag]) => isTag(tag) && tag.tasks.some(isTask))) return undefined;
  // A handoff in JSON may list tasks too, beside sections that must not become notes.
  if (isTag(top) && ["goal", "decisions", "next_actions"].some((name) => name in top))
    return undefined;
  const found: TrackerFile = { items: [], parts: [], warnings: [] };
  for (const [name, tag] of tags) {
    const { tasks, metadata, ...rest } = isTag(tag) ? tag : { tasks: [], metadata: {}, tag };
    for (const item of itemsOf(file, name, tasks)) found.items.push(item);
    const { created, updated, version, lastModified, taskCount, completedCount, tags, ...about } =
      isFields(metadata) ? metadata : {};
    if (
      /^(?:Tasks live here by default|Tasks for \S+ context|Tag created on \S+)$/.test(
        textOf(about.description),
      )
    )
      about.description = undefined;
    const note = describe("", { ...about, ...rest });
    if (note) found.parts.push({ file, section: "notes", content: { text: `${name}: ${note}` } });
  }
  return found;
}

function itemsOf(file: string, tag: string, tasks: unknown[], above?: TrackerItem): TrackerItem[] {
  const refOf = (id: unknown): string => `taskmaster:${tag}/${textOf(id)}`;
  const siblings = new Set(tasks.map((task) => isTask(task) && textOf(task.id)));
  return tasks.flatMap((task, index) => {
    if (!isTask(task)) {
      const message = `${file}: task ${index + 1} of ${above?.ref ?? tag} lacks an id or a title.`;
      throw badInput("bad_input", message, "Mend it, and import again. Nothing was imported.");
    }
    const { id, title, status, priority, description, dependencies, subtasks, ...more } = task;
    const { parentTaskId, parentId, ...rest } = more;
    // In a subtask a bare number means its sibling, if it has such a one.
    const resolve = (other: string): string =>
      above && siblings.has(other) && !other.includes(".") ? `${above.ref}.${other}` : refOf(other);
    const ref = resolve(textOf(id));
    const item: TrackerItem = {
      file,
      ref,
      home: file,
      title: textOf(title),
      status: textOf(status),
      priority: priority || !above ? priorityOf(priority) : above.priority,
      description: describe(description, { ...rest, part_of: above?.title }),
      phase: tag === "master" ? undefined : tag,
      needs: listOf(dependencies).map((other) =>
        resolve(textOf(other)) === ref ? refOf(other) : resolve(textOf(other)),
      ),
      parent: above?.ref,
    };
    // Task Master offers no subtask of a task that has ended.
    if (above && /^(?:done|cancelled|deferred)$/.test(above.status) && item.status !== "done")
      item.status = item.status === "cancelled" ? item.status : above.status;
    return [item, ...itemsOf(file, tag, listOf(subtasks), item)];
  });
}

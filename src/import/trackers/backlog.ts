/** Backlog.md: a Markdown file for each task, with its fields as front matter. */
import { basename, dirname } from "node:path";
import { parseDocument } from "yaml";
import { badInput } from "../../system/errors.ts";
import type { Source } from "../part.ts";
import { describe, isFields, listOf, priorityOf, type TrackerFile, textOf } from "./item.ts";

const FRONT = /^\s*---[ \t]*\n([\s\S]*?)\n---[ \t]*(?:\n|$)/;
const PLACE = /(?:^|[\\/])(archive[\\/])?(tasks|completed|drafts)$/;
const MARKER = /^<!-- [A-Z_:]+:(?:BEGIN|END) -->[ \t]*\n?/gm;

/** Backlog.md takes `task-01`, `TASK-1` and `1` for the same task. */
function refOf(id: unknown, prefix: string): string {
  const name = textOf(id).toUpperCase();
  return `backlog:${/^\d/.test(name) ? `${prefix}-` : ""}${name.replace(/\b0+(?=\d)/g, "")}`;
}

export function readBacklog({ file, text }: Source): TrackerFile | undefined {
  const [front, yaml = ""] = FRONT.exec(text) ?? [];
  const prefix = /^id:\s*["']?([a-z][\w-]*)-\d[\d.]*["']?\s*$/im.exec(yaml)?.[1]?.toUpperCase();
  if (!front || !prefix || /^(?:DOC|DECISION|ADR|M)$/.test(prefix)) return undefined;
  const [, archived, folder] = PLACE.exec(dirname(file)) ?? [];
  const isNamedSo = basename(file).toUpperCase().startsWith(`${prefix}-`) && / - /.test(file);
  if (!/^(?:TASK|DRAFT)$/.test(prefix) && !folder && !(isNamedSo && /^dependencies:/m.test(yaml)))
    return undefined;
  // Older releases leave a name such as @ada unquoted, which YAML forbids.
  const quoted = yaml.replace(/^(?:assignee|reporter):.*|^\s*- @.*/gm, (line) =>
    line.replace(/(?<=[\s[,])@[^\s,\]]+/g, '"$&"'),
  );
  const document = parseDocument(quoted, { schema: "failsafe" });
  const [error] = document.errors;
  const fields: unknown = error ? undefined : document.toJS();
  if (!isFields(fields)) {
    const line = (error?.linePos?.[0].line ?? 0) + 1;
    const hint = "Mend the front matter, and import again. Nothing was imported.";
    throw badInput("bad_input", `${file}: line ${line} is not valid YAML.`, hint);
  }
  const { id, title, status, priority, dependencies, milestone, ...rest } = fields;
  const parent = textOf(rest.parent_task_id);
  const body = text.slice(front.length).replace(MARKER, "");
  const isDone = /^done$/i.test(textOf(status)) || folder === "completed";
  const open = archived ? "archived" : folder === "drafts" ? "draft" : textOf(status);
  const item = {
    file,
    line: 1,
    ref: refOf(id, prefix),
    home: dirname(file).replace(PLACE, "") || ".",
    title: textOf(title),
    status: isDone ? "done" : open,
    priority: priorityOf(priority),
    description: describe(body.replace(/^\s*## Description[ \t]*\n/, ""), rest),
    phase: textOf(milestone),
    needs: listOf(dependencies)
      .filter(Boolean)
      .map((other) => refOf(other, prefix)),
    parent: parent ? refOf(parent, prefix) : undefined,
  };
  return { items: [item], parts: [], warnings: [] };
}

/** Beads: JSON Lines with an issue on each, or the array that `bd list --json` prints. */
import { badInput } from "../../system/errors.ts";
import type { Source } from "../part.ts";
import type { TrackerFile, TrackerItem, TrackerRecord } from "./item.ts";
import { describe, isFields, listOf, priorityOf, textOf } from "./item.ts";

const BLOCKING = new Set(["", "blocks", "waits-for"]);

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const isIssue = (record?: TrackerRecord): boolean =>
  typeof record?.id === "string" && typeof record.title === "string";

export function readBeads({ file, text }: Source): TrackerFile | undefined {
  const listed = /^\s*\[\s*\{/.test(text) ? listOf(parsed(text)) : [];
  const issues = listed.filter(isFields).filter((one) => isIssue(one) && "issue_type" in one);
  if (issues.length > 0 && issues.length === listed.length)
    return { items: issues.map((one) => ({ file, ...itemOf(one) })), parts: [], warnings: [] };
  if (!/\.jsonl$/i.test(file) && !/^\s*\{/.test(text)) return undefined;
  const lines = text.split("\n");
  const records = lines.map((line) => [line.trim() && parsed(line)].find(isFields));
  const isLines = /\.jsonl$/i.test(file) || records[lines.findIndex((line) => line.trim())];
  if (!isLines || !records.some(isIssue)) return undefined;
  const found: TrackerFile = { items: [], parts: [], warnings: [] };
  for (const [index, record] of records.entries()) {
    const line = index + 1;
    if (!lines[index]?.trim()) continue;
    if (record && isIssue(record)) found.items.push({ file, line, ...itemOf(record) });
    else if (record && record._type !== "issue" && (record._type || record._schema))
      found.parts.push({ file, line, section: "notes", content: { text: textOf(record) } });
    else {
      const fault = record ? "lacks an id or a title" : "is not a JSON object";
      const hint = "Mend that line, or export the issues again. Nothing was imported.";
      throw badInput("bad_input", `${file}: line ${line} ${fault}.`, hint);
    }
  }
  return found;
}

function itemOf(record: TrackerRecord): Omit<TrackerItem, "file"> {
  const { id, title, status, priority, description, dependencies, ...rest } = record;
  const links = listOf(dependencies).map((link) =>
    isFields(link)
      ? { type: textOf(link.type), to: textOf(link.depends_on_id) }
      : { type: "", to: textOf(link) },
  );
  const others = links.filter(({ type }) => !BLOCKING.has(type));
  const parent = others.find(({ type }) => type === "parent-child");
  const { design, acceptance_criteria, notes } = rest;
  return {
    ref: `beads:${id}`,
    title: textOf(title),
    status: textOf(status),
    priority: priorityOf(priority),
    description: describe(description, {
      ...{ acceptance_criteria, design, notes },
      ...rest,
      links: others.map(({ type, to }) => `${type} ${to}`),
    }),
    needs: links.flatMap(({ type, to }) => (BLOCKING.has(type) ? `beads:${to}` : [])),
    parent: parent && `beads:${parent.to}`,
  };
}

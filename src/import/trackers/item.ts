/** What every tracker's reader makes of a file: items, each of which becomes one task. */
import type { Priority } from "../../team/tasks/fold.ts";
import type { ParsedSources } from "../part.ts";

export interface TrackerItem {
  file: string;
  line?: number;
  ref: string;
  /** The file or folder within which `ref` is unique. None where it is unique everywhere. */
  home?: string;
  title: string;
  /** In the tracker's own words. */
  status: string;
  priority: Priority;
  description: string;
  phase?: string;
  /** The refs that it waits for. */
  needs: string[];
  /** Those that it waits for only by its place in the file. */
  follows?: string[];
  parent?: string;
}

/** `parts` is the text that belongs to no item. */
export interface TrackerFile extends ParsedSources {
  items: TrackerItem[];
}

export type TrackerRecord = Record<string, unknown>;

export function isFields(value: unknown): value is TrackerRecord {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export const listOf = (value: unknown): unknown[] => [value ?? []].flat();

export function textOf(value: unknown): string {
  if (Array.isArray(value))
    return value
      .map(textOf)
      .filter(Boolean)
      .join(value.some(isFields) ? "\n" : ", ");
  return isFields(value) ? labelled(value).join("; ") : String(value ?? "").trim();
}

/** Time stamps and counters change without the work changing. */
const BOOKKEEPING = /^_|_at$|At$|^(?:created|updated)_date$|_count$|^(?:content_hash|ordinal)$/;

function labelled(fields: TrackerRecord): string[] {
  return Object.entries(fields).flatMap(([name, value]) => {
    const text = BOOKKEEPING.test(name) && name !== "due_at" ? "" : textOf(value);
    const label = name.replace(/_|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
    return text ? `${label.charAt(0).toUpperCase()}${label.slice(1)}: ${text}` : [];
  });
}

/** The main text, then every other field under its name, so that a new field is not lost. */
export function describe(main: unknown, fields: TrackerRecord): string {
  return [textOf(main), ...labelled(fields)].filter(Boolean).join("\n\n");
}

export function priorityOf(value: unknown): Priority {
  const word = textOf(value).toLowerCase();
  if (/^(?:p?0|critical|urgent)$/.test(word)) return "critical";
  if (/^(?:p?1|high)$/.test(word)) return "high";
  return /^(?:p?[3-9]|low|backlog)$/.test(word) ? "low" : "normal";
}

/** spec-kit: a feature's tasks.md, whose checklist runs in order, phase by phase. */
import { basename, dirname, resolve } from "node:path";
import type { Source } from "../part.ts";
import type { TrackerFile, TrackerItem } from "./item.ts";

const TASK = /^\s*(?:[-*+]|\d+\.)\s+\[(.?)\]\s+[*[]*(T\d{3,}[a-z]?)\b[*\]]*[:.]?\s*(.*)/;
const MARKS = /^(?:\*{0,2}\[(?:P|US\d+)\]\*{0,2}\s*)*/;
const NEEDS = /\b(?:depends? on|blocked by|requires)\b:?((?:[\s,&–-]|and|T\d{3,}[a-z]?)+)/gi;
const STATUSES: Record<string, string> = { x: "done", "-": "cancelled", "~": "in progress" };

export function readSpecKit({ file, text }: Source, cwd: string): TrackerFile | undefined {
  if (!/^tasks\b/i.test(basename(file)) && !/^#\s+Tasks\b/m.test(text)) return undefined;
  const feature = basename(dirname(resolve(cwd, file)));
  const refOf = (id: string): string => `spec-kit:${feature}/${id}`;
  const rows: Row[] = [];
  const prose: string[] = [];
  let phase = "";
  let isFenced = false;
  let last: TrackerItem | undefined;
  for (const [index, line] of text.split("\n").entries()) {
    if (/^\s*(?:```|~~~)/.test(line)) isFenced = !isFenced;
    const [, box = "", id, rest = ""] = (!isFenced && TASK.exec(line)) || [];
    if (id) {
      const marks = MARKS.exec(rest)?.[0] ?? "";
      const urgency = /Priority:\s*P(\d)/.exec(phase)?.[1] ?? "2";
      last = {
        ...{ file, line: index + 1, ref: refOf(id), home: dirname(file), phase, needs: [] },
        title: rest.slice(marks.length),
        status: STATUSES[box.toLowerCase()] ?? box.trim(),
        priority: urgency <= "1" ? "high" : urgency === "2" ? "normal" : "low",
        description: marks.trim(),
      };
      rows.push({ item: last, isParallel: marks.includes("[P]") });
    } else if (last && /^(?:\s|$)/.test(line)) last.description += `\n${line}`;
    else {
      last = undefined;
      if (!isFenced && /^##\s/.test(line)) phase = line.slice(2).trim();
      prose.push(line);
    }
  }
  if (rows.length === 0) return undefined;
  const items = rows.map(({ item }) => item);
  const places = new Map(items.map(({ ref }, index) => [ref, index]));
  for (const item of items) {
    for (const [, list = ""] of `${item.title}\n${item.description}`.matchAll(NEEDS)) {
      for (const [, from = "", to = from] of list.matchAll(/(T\w+)(?:\s*[–-]\s*(T\w+))?/g)) {
        const between = items.slice(
          places.get(refOf(from)) ?? Infinity,
          places.get(refOf(to)) ?? 0,
        );
        item.needs.push(refOf(from), ...between.map(({ ref }) => ref), refOf(to));
      }
    }
  }
  addOrder(rows);
  const note = prose.join("\n");
  const parts: TrackerFile["parts"] = /^[^#\n]*\p{L}/mu.test(note)
    ? [{ file, line: 1, section: "notes", content: { text: note } }]
    : [];
  return { items, parts, warnings: [] };
}

interface Row {
  item: TrackerItem;
  isParallel: boolean;
}

/**
 * A task waits for the one before it, and neighbours marked [P] start together. User stories run
 * side by side, and the next other phase waits for them all.
 */
function addOrder(rows: readonly Row[]): void {
  let shared: string[] = [];
  let stories: string[] = [];
  for (const [phase = "", group] of Map.groupBy(rows, ({ item }) => item.phase)) {
    const isStory = /user story|\bUS\d/i.test(phase);
    let before: string[] = [];
    let current = isStory || stories.length === 0 ? shared : stories;
    for (const [index, { item, isParallel }] of group.entries()) {
      if (!isParallel || !group[index - 1]?.isParallel) [before, current] = [current, []];
      item.follows = before;
      current.push(item.ref);
    }
    if (isStory) stories = stories.concat(current);
    else [shared, stories] = [current, []];
  }
}

/**
 * What a topic means where it stands: a subsection inherits its parent's section, unless its own
 * title names another.
 */
import { labelOf } from "./blocks.ts";
import { dateIn, isSession } from "./journal.ts";
import { onlyGroups, type Sense, senseOf } from "./titles.ts";
import { isLabel, type Topic } from "./topic.ts";
import type { Meaning } from "./vocabulary.ts";

export interface Setting {
  meaning?: Meaning;
  /** The titles that lead here, and those of them that say more than a section's name. */
  trail: string[];
  telling: string[];
  /** It is part of a session that a later one has overtaken. */
  past: boolean;
  /**
   * It is the opening of the file or of a session, where a line such as `Status: green` speaks of
   * the whole work.
   */
  opening: boolean;
}

/** Whether the section holds an entry for each item. The others take a topic whole. */
export function isItemised(meaning?: Meaning): boolean {
  return /^(?:decisions|dead_ends|open_questions|next_actions|blockers|completed)$/.test(
    meaning ?? "",
  );
}

/** Whether what an earlier session says in this section no longer holds. */
export function isPerishable(meaning?: Meaning): boolean {
  return /^(?:goal|current_state|open_questions|next_actions|blockers)$/.test(meaning ?? "");
}

export function isNote(meaning?: Meaning): boolean {
  return meaning === undefined || meaning === "notes" || meaning === "aside";
}

export function under(above: Setting, title: string, sense?: Sense): Setting {
  return {
    meaning: sense?.meaning ?? above.meaning,
    trail: [...above.trail, title],
    telling: sense?.bare ? above.telling : [...above.telling, title],
    past: above.past,
    opening: false,
  };
}

/**
 * A title that only hints at a section counts where no list has begun. One that names a section
 * always counts.
 */
export function senseUnder(topic: Topic, { meaning, opening, trail }: Setting): Sense | undefined {
  const sense = senseOf(topic.title);
  if (!sense || meaning === "aside") return undefined;
  if (sense.exact) {
    // "Decision 2: Use queues" and "Blocker: no key" are items, and "Goal" within a task is that
    // task's.
    const isItem = sense.meaning === meaning && !sense.bare && /[:：—–]\s*\p{L}/u.test(topic.title);
    return isItem || (sense.meaning === "goal" && isItemised(meaning)) ? undefined : sense;
  }
  const isFree = meaning === undefined || meaning === "current_state" || meaning === "goal";
  const isEntry = isSession(topic) && topic.children.some(({ title }) => senseOf(title)?.exact);
  const isBuried = isLabel(topic) && !opening && trail.length > 0 && !meaning;
  if (!isFree || isEntry || isBuried) return undefined;
  return sense.meaning === "aside" ? { ...sense, meaning: "notes" } : sense;
}

/** Whether a topic belongs to another section than the text around it. */
export function leaves(topic: Topic, setting: Setting): boolean {
  const { meaning } = senseUnder(topic, setting) ?? {};
  if (isNote(meaning) || meaning === setting.meaning) return meaning === "aside" && !isLabel(topic);
  if (setting.past && isPerishable(meaning)) return false;
  return isItemised(meaning) || setting.opening;
}

/** Whether a topic within a list holds several items, and is not one itself. */
export function isGroup({ title, blocks, children }: Topic, { meaning }: Setting): boolean {
  const items = blocks.flatMap((block) => block.items);
  if (items.some(({ checked }) => checked !== undefined) && meaning !== "decisions") return true;
  const hasField = (text: string): boolean =>
    /^(?:decision|status|why|rationale)$/i.test(labelOf(text)?.label ?? "");
  const fields = [
    ...children.map((child) => `${child.title}:`),
    ...[...blocks, ...items].map(({ text }) => text),
  ];
  if (meaning === "decisions" && fields.some(hasField)) return false;
  const isDay = dateIn(title) !== undefined && !/\p{L}{4}/u.test(title);
  if (onlyGroups(title) || isDay) return items.length + children.length > 0;
  return children.some((child) => !isLabel(child) && !senseOf(child.title)?.exact);
}

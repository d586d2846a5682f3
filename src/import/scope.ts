/** A subsection inherits its parent's section, unless its own title names another. */
import { labelOf } from "./blocks.ts";
import { dateIn, isSession } from "./journal.ts";
import { announcesRules, forbids } from "./rule-words.ts";
import { matchTitle, onlyGroups, type TitleMatch } from "./titles.ts";
import { isLabel, type Topic } from "./topic.ts";
import type { TitleMeaning } from "./vocabulary.ts";

export interface TopicScope {
  meaning?: TitleMeaning;
  /** The titles above it. `qualifiers` are those that say more than a section's name. */
  trail: string[];
  qualifiers: string[];
  /** It is in a journal's earlier session, not its latest. */
  past: boolean;
  /**
   * It is the opening of the file or of a session, where a line such as `Status: green` speaks of
   * the whole work.
   */
  opening: boolean;
  /** It is in a file of standing instructions, such as AGENTS.md. */
  standing?: boolean;
}

/** Whether the section holds an entry for each item. The others take a topic whole. */
export function isItemised(meaning?: TitleMeaning): boolean {
  return /^(?:decisions|dead_ends|open_questions|next_actions|blockers|completed)$/.test(
    meaning ?? "",
  );
}

/** Whether what an earlier session says in this section no longer holds. */
export function goesStale(meaning?: TitleMeaning): boolean {
  return /^(?:goal|current_state|open_questions|next_actions|blockers)$/.test(meaning ?? "");
}

export function isNote(meaning?: TitleMeaning): boolean {
  return meaning === undefined || meaning === "notes" || meaning === "aside";
}

export function under(above: TopicScope, title: string, match?: TitleMatch): TopicScope {
  return {
    meaning: match?.meaning ?? above.meaning,
    trail: [...above.trail, title],
    qualifiers: match?.bare ? above.qualifiers : [...above.qualifiers, title],
    past: above.past,
    standing: above.standing,
    opening: false,
  };
}

/**
 * A title that only hints at a section counts where no list has begun. One that names a section
 * always counts.
 */
export function matchInScope(
  topic: Topic,
  { meaning, opening, trail, standing }: TopicScope,
): TitleMatch | undefined {
  const match = matchTitle(topic.title);
  if (meaning === "aside") return undefined;
  if (holdsRules(topic, match, meaning)) return { meaning: "notes", exact: true, bare: false };
  // Instructions speak of tests, tasks and goals in general, and not of this piece of work.
  if (!match || (standing && !(match.exact && namesWork(topic.title, match)))) return undefined;
  if (match.exact) {
    // "Decision 2: Use queues" and "Blocker: no key" are items, and "Goal" within a task is that
    // task's.
    const isItem = match.meaning === meaning && !match.bare && /[:：—–]\s*\p{L}/u.test(topic.title);
    return isItem || (match.meaning === "goal" && isItemised(meaning)) ? undefined : match;
  }
  const isFree = meaning === undefined || meaning === "current_state" || meaning === "goal";
  const isEntry = isSession(topic) && topic.children.some(({ title }) => matchTitle(title)?.exact);
  const isBuried = isLabel(topic) && !opening && trail.length > 0 && !meaning;
  if (!isFree || isEntry || isBuried) return undefined;
  return match.meaning === "aside" ? { ...match, meaning: "notes" } : match;
}

/** Rules are taken out of notes, so a title over rules ends the list that it stands in. */
function holdsRules(topic: Topic, match?: TitleMatch, above?: TitleMeaning): boolean {
  if (above === "decisions" || match?.meaning === "decisions") return false;
  if (forbids(topic.title)) return true;
  return !match && !isItemised(above) && announcesRules(topic.title);
}

function namesWork(title: string, { meaning }: TitleMatch): boolean {
  const isSpecific = /\S\s+\S|todo|blockers|\p{sc=Han}/iu.test(title);
  return meaning === "decisions" || (isSpecific && meaning !== "goal" && goesStale(meaning));
}

/** Whether a topic belongs to another section than the text around it. */
export function belongsElsewhere(topic: Topic, scope: TopicScope): boolean {
  const { meaning } = matchInScope(topic, scope) ?? {};
  if (meaning === "notes" && !scope.past && announcesRules(topic.title))
    return !isItemised(scope.meaning) || !isLabel(topic) || forbids(topic.title);
  if (isNote(meaning) || meaning === scope.meaning) return meaning === "aside" && !isLabel(topic);
  if (scope.past && goesStale(meaning)) return false;
  return isItemised(meaning) || scope.opening;
}

/** Whether a topic within a list holds several items, and is not one itself. */
export function isGroup({ title, blocks, children }: Topic, { meaning }: TopicScope): boolean {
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
  return children.some((child) => !isLabel(child) && !matchTitle(child.title)?.exact);
}

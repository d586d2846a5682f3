/** The two sides of a case: as they are now while it waits, and as its ruling left them after. */
import { type Content, type Entry, sameWords } from "../../document/entry.ts";
import { entryAt, latestEntry } from "../../document/queries.ts";
import { titleOf } from "../../document/sections.ts";
import type { Sql } from "../../store/sql.ts";
import { oneLine } from "../../text/text.ts";
import { markDifferences, type Piece, unmarked } from "../../text/word-marks.ts";
import { extendedText } from "./case-choices.ts";
import { type EscalationBrief, entriesOf, type Proposed } from "./escalation-brief.ts";

export interface Side extends Partial<Content> {
  id: string;
  /** "In the document", "Proposed for Decisions". */
  role: string;
  author_ref: string;
  /** Its text, with the words marked that the other side lacks. */
  pieces: Piece[];
  updated_at?: string;
  ruled_by?: string;
  summary?: string;
  /** What has become of it since the case was opened or, in a closed case, ruled on. */
  since?: string;
}

export interface Sides {
  /** What the document says, and what stands against it. A notice may have neither. */
  standing: Side[];
  challenger?: Side;
}

/** A proposal may clash with hundreds of entries. Only this many have their words compared. */
export const MOST_MARKED = 10;

export function fateOf(sql: Sql, then: Entry): string | undefined {
  const now = latestEntry(sql, then.id) ?? then;
  if (now.status === "active") {
    if (then.status !== "active") return "Since restored.";
    return sameWords(then, now) ? undefined : `Since changed to: ${oneLine(now.text, 300)}`;
  }
  return then.status === "active" ? departureOf(sql, now) : undefined;
}

function departureOf(sql: Sql, { status, superseded_by }: Entry): string {
  const successor = superseded_by ? latestEntry(sql, superseded_by) : undefined;
  const by = successor ? ` by ${successor.id}: ${oneLine(successor.text, 300)}` : ".";
  return `Since ${status}${by}`;
}

export function sideOf(entry: Entry | Proposed, role: string, since?: string): Side {
  return { ...entry, role, pieces: unmarked(entry.text ?? ""), since };
}

function roleOf(brief: EscalationBrief, { operation, section, target }: Proposed): string {
  const others = brief.removes?.length ?? 0;
  const text = extendedText(brief);
  return {
    append: text ? `Lines to add at the end of ${text}` : `Proposed for ${titleOf(section)}`,
    update: `Proposed for ${target}`,
    remove: `Asks to remove ${target}${others > 0 ? ` and ${others} more` : ""}`,
    done: `Says that ${target} is done`,
  }[operation];
}

/** `brief` has its entries as they are now. `briefed` is the version that it was written at. */
export function openSides(sql: Sql, brief: EscalationBrief, briefed: number): Sides {
  const { proposal, target, successor, replaces = [], removes = [] } = brief;
  const sides = laidOut(brief, (entry) => {
    if (entry.status !== "active")
      return sideOf(entry, "Was in the document", departureOf(sql, entry));
    const then = entryAt(sql, entry.id, briefed);
    const since =
      then && !sameWords(then, entry)
        ? `Changed while the case waited. It read: ${oneLine(then.text, 300)}`
        : undefined;
    const isIn = (entries: Entry[]): boolean => entries.some(({ id }) => id === entry.id);
    if (entry.id === successor?.id) return sideOf(entry, `Would replace ${target?.id}`, since);
    if (isIn(replaces)) return sideOf(entry, "Would be replaced", since);
    return sideOf(entry, isIn(removes) ? "Would be removed" : "In the document", since);
  });
  const read = target && entryAt(sql, target.id, proposal?.base_version ?? briefed);
  const isStale = proposal?.operation === "update" && target && read?.text !== target.text;
  if (isStale && sides.challenger)
    sides.challenger.since = `Written before ${target.id} came to read as it does now.`;
  return sides;
}

/** `brief` has its entries as the ruling found them. `left` is the version that it left. */
export function closedSides(sql: Sql, brief: EscalationBrief, left: number): Sides {
  return laidOut(brief, (found) => {
    const after = entryAt(sql, found.id, left) ?? found;
    return sideOf(found, treatmentOf(found, after), fateOf(sql, after));
  });
}

function treatmentOf(found: Entry, after: Entry): string {
  if (found.status !== "active") return "Was already gone";
  if (after.status === "active") return sameWords(found, after) ? "Kept" : "Before the ruling";
  if (after.status === "done") return "Marked done";
  return after.superseded_by ? `Dropped for ${after.superseded_by}` : "Removed";
}

function laidOut(brief: EscalationBrief, entrySide: (entry: Entry) => Side): Sides {
  const { kind, proposal, successor, opened_at } = brief;
  const standing = entriesOf(brief)
    .filter(({ id }) => id !== successor?.id)
    .map(entrySide);
  const challenger =
    kind === "dispute"
      ? standing.pop()
      : successor
        ? entrySide(successor)
        : proposal && { ...sideOf(proposal, roleOf(brief, proposal)), updated_at: opened_at };
  if (!challenger?.text) return { standing, challenger };
  // Lines that are added to a text are no rewording of it.
  const rivals = standing.filter(({ id }) => !extendedText(brief) || id !== proposal?.section);
  // Backwards, so that the challenger ends up marked against the first of them.
  for (const side of rivals.slice(0, MOST_MARKED).reverse()) {
    if (side.text) [side.pieces, challenger.pieces] = markDifferences(side.text, challenger.text);
  }
  return { standing, challenger };
}

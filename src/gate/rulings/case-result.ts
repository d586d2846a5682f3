/** What a choice does to the document, in the entries' own words. */
import { type Content, contentOf, sameContent } from "../../document/entry.ts";
import type { Edit } from "../../document/fold.ts";
import { liveEntry } from "../../document/queries.ts";
import { type Section, sectionOf, titleOf } from "../../document/sections.ts";
import type { Sql } from "../../store/sql.ts";
import { markDifferences, type Piece } from "../../text/word-marks.ts";

export interface NamedContent extends Content {
  id: string;
}

/** An entry that stays live, with the content that it would have. */
export interface ChangedContent extends NamedContent {
  /** The new text, with its new words marked. */
  pieces: Piece[];
  /** The lines of the present text that it would no longer have. */
  lost_lines: string[];
}

export interface ChoiceResult {
  /** New entries, each with its section's title. They have no id yet: any write may take it. */
  gains: (Content & { section: string })[];
  changes: ChangedContent[];
  loses: NamedContent[];
  /** The case's other live entries. */
  keeps: NamedContent[];
}

/** `involved` are the ids that the case is about. */
export function resultOf(sql: Sql, edit: Edit, involved: readonly string[]): ChoiceResult {
  const named = (id: string): NamedContent[] => {
    const live = liveEntry(sql, id);
    return live ? [{ id, ...contentOf(live) }] : [];
  };
  const retired = edit.retire.map(({ id }) => id);
  const result: ChoiceResult = { gains: [], changes: [], loses: retired.flatMap(named), keeps: [] };
  for (const { id, ...placed } of edit.put.filter(({ id }) => !retired.includes(id))) {
    const [live, content] = [liveEntry(sql, id), contentOf(placed)];
    if (!live) result.gains.push({ section: titleOf(sectionOf(id) as Section), ...content });
    else if (!sameContent(live, content)) {
      const [, pieces] = markDifferences(live.text, content.text);
      const kept = new Set(content.text.split("\n"));
      const lost_lines = live.text.split("\n").filter((line) => line.trim() && !kept.has(line));
      result.changes.push({ id, ...content, pieces, lost_lines });
    }
  }
  const touched = new Set([...retired, ...result.changes.map(({ id }) => id)]);
  result.keeps = involved.filter((id) => !touched.has(id)).flatMap(named);
  return result;
}

export function changesNothing({ gains, changes, loses }: ChoiceResult): boolean {
  return gains.length + changes.length + loses.length === 0;
}

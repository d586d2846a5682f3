/** Where the brief and the news meet. */
import { codeSpan, escapeInline } from "../document/markdown.ts";
import { caseNews } from "../news/cases.ts";
import type { Untold } from "../news/item.ts";
import { NewsSpan } from "../news/span.ts";
import type { Sql } from "../store/sql.ts";
import type { BriefPart } from "../text/brief-part.ts";
import { oneLine } from "../text/text.ts";

/** The brief lists messages, tasks and challenges as far as they fit, and tells of no ruling. */
export function isShown({ kind, id, covers: [line] = [id] }: Untold, brief: string): boolean {
  if (kind === "challenge") return brief.includes(`\n  - challenged by ${id},`);
  return (line?.startsWith("M-") || kind === "task_unblocked") && brief.includes(`\n- ${line} `);
}

/** For `brief --since`: a rejection changes no entry, so the entries alone would not show it. */
export function rulingsSince(sql: Sql, reader: string, version: number, now: Date): BriefPart {
  const query = `SELECT seq FROM events
    WHERE type = 'document_changed' AND payload ->> 'version' = ? ORDER BY seq DESC LIMIT 1`;
  const seq = sql.value<number>(query, version) ?? 0;
  const lines = caseNews(new NewsSpan(sql, { reader, seq, owed: {} }, now))
    .filter(({ kind }) => kind !== "challenge")
    .sort((one, other) => other.seq - one.seq)
    .map(
      ({ id, author_ref, text }) =>
        `${id} by ${codeSpan(oneLine(author_ref, 24))}: ${escapeInline(oneLine(text, 400))}`,
    );
  const more = "handoff-steward escalations --all";
  return { title: "Rulings on your proposals", lines, total: lines.length, more, leads: true };
}

/** Works out the version that takes an import's changes out of the document as it is now. */
import { type Entry, sameContent } from "../../document/entry.ts";
import type { Edit } from "../../document/fold.ts";
import { entryAt, latestEntry } from "../../document/queries.ts";
import { isTextSection } from "../../document/sections.ts";
import { wasUpheld } from "../../gate/fold/escalations.ts";
import type { EventOf } from "../../store/events.ts";
import { type EventRow, eventOf } from "../../store/log.ts";
import type { Sql } from "../../store/sql.ts";
import { ERASED } from "../../text/secrets.ts";
import { isTakenBack } from "./marks.ts";

/** What an undo leaves as it is. */
export interface LeftAlone {
  id: string;
  why: string;
}

export type LoggedVersion = EventOf<"document_changed">;

export function versionsMadeBy(sql: Sql, proposal: string): LoggedVersion[] {
  const query = `SELECT events.* FROM mentions JOIN events USING (seq)
    WHERE id = ?1 AND type = 'document_changed' AND payload ->> 'proposal' = ?1 ORDER BY seq`;
  return sql.all<EventRow>(query, proposal).map((row) => eventOf(row) as LoggedVersion);
}

/** Takes versions back, newest first. Each goes whole or stays whole. */
export class Unwinding {
  /** The entries as they will be. `undefined` is one that the import had added. */
  private readonly wanted = new Map<string, Entry | undefined>();

  constructor(
    private readonly sql: Sql,
    private readonly ours: ReadonlySet<string>,
  ) {}

  /** Returns what stands in the way, if anything does. */
  takeBack({ version, put, retire, escalation }: LoggedVersion): LeftAlone | undefined {
    const ids = [...new Set([...put, ...retire].map(({ id }) => id))];
    const [first = ""] = ids;
    if (escalation) return { id: first, why: `a person ruled on it in ${escalation}` };
    if (isTextSection(first)) return this.takeLinesOut(first, version);
    for (const id of ids) {
      const why = this.obstacle(id, version);
      if (why) return { id, why };
    }
    for (const id of ids) this.wanted.set(id, entryAt(this.sql, id, version - 1));
    return undefined;
  }

  edit(): Edit {
    const edit: Edit = { put: [], retire: [] };
    for (const [id, entry] of [...this.wanted].reverse()) {
      if (entry?.status === "active") {
        const { status, version, updated_at, ...placed } = entry;
        edit.put.push(placed);
      } else edit.retire.push({ id, status: "removed" });
    }
    return edit;
  }

  private now(id: string): Entry | undefined {
    return this.wanted.has(id) ? this.wanted.get(id) : latestEntry(this.sql, id);
  }

  private obstacle(id: string, version: number): string | undefined {
    const [left, now] = [entryAt(this.sql, id, version), this.now(id)];
    if (!left || !now) return undefined;
    if (now.text === ERASED) return "it was redacted";
    if (now.status !== left.status) return `it is ${now.status} by now`;
    if (!sameContent(left, now)) return `it was changed in version ${now.version}`;
    const isNew = !entryAt(this.sql, id, version - 1);
    if (now.ruled_by !== left.ruled_by || (isNew && wasUpheld(this.sql, id)))
      return "a person ruled on it";
    if (now.supersedes?.some((other) => !left.supersedes?.includes(other)))
      return "it has replaced another entry";
    return isNew ? this.repeatOf(id) : undefined;
  }

  /** The gate folds a repeat into the entry, which is then that writer's too. */
  private repeatOf(id: string): string | undefined {
    const query = `SELECT payload ->> 'proposal' AS proposal, author
      FROM mentions JOIN events USING (seq) WHERE id = ?1 AND type = 'proposal_decided'
      AND payload ->> 'entry' = ?1 AND payload ->> 'reason' = 'duplicate'`;
    const repeat = this.sql
      .all<{ proposal: string; author: string }>(query, id)
      .find(({ proposal }) => !this.ours.has(proposal) && !isTakenBack(this.sql, proposal));
    return repeat && `${repeat.author} added it too`;
  }

  /** Everybody writes in a text section, so only the import's own lines go. */
  private takeLinesOut(id: string, version: number): LeftAlone | undefined {
    const [before, now] = [entryAt(this.sql, id, version - 1), this.now(id)];
    const earlier = before?.status === "active" ? `${before.text}\n` : "";
    const after = entryAt(this.sql, id, version)?.text ?? "";
    const own = `\n${after.slice(earlier.length)}\n`;
    const whole = `\n${now?.text}\n`;
    const at = whole.startsWith(`\n${after}\n`) ? earlier.length : whole.lastIndexOf(own);
    if (now?.status !== "active" || at < 0 || !after.startsWith(earlier))
      return { id, why: "its imported lines were changed" };
    const text = (whole.slice(0, at) + whole.slice(at + own.length - 1)).slice(1, -1);
    const isAsBefore = before?.status === "active" && sameContent(before, { ...now, text });
    this.wanted.set(id, isAsBefore ? before : text ? { ...now, text } : undefined);
    return undefined;
  }
}

/** What `remove --author` and `remove --branch` take out. */
import type { Entry } from "../../document/entry.ts";
import { type EntryFilter, matches } from "../../document/filter.ts";
import { currentVersion, entriesAt, requireEntry } from "../../document/queries.ts";
import { isTextSection, SECTIONS, sectionOf } from "../../document/sections.ts";
import type { Sql } from "../../store/sql.ts";
import { badInput } from "../../system/errors.ts";
import { matchName } from "../../text/ids.ts";
import { oneLine } from "../../text/text.ts";
import { findRequest } from "../fold/proposals.ts";

interface Selection extends EntryFilter {
  /** Sections or ids that narrow it further. */
  ids?: string[];
  base?: number;
  request_id?: string;
}

/** The entries, decisions first, and the version at which they were picked. */
export function pickForRemoval(sql: Sql, selection: Selection): { ids: string[]; base: number } {
  // Sent again, it must pick what it picked then, although that is gone now.
  const earlier = selection.request_id ? findRequest(sql, selection.request_id) : undefined;
  const version = currentVersion(sql);
  const base = selection.base ?? earlier?.proposal.base_version ?? version;
  const within = (selection.ids ?? []).map(
    (typed) => matchName(typed, SECTIONS) ?? requireEntry(sql, typed).id,
  );
  const candidates = entriesAt(sql, Math.min(base, version)).filter(
    ({ id }) =>
      !isTextSection(id) &&
      (within.length === 0 || within.some((part) => part === id || part === sectionOf(id))),
  );
  const ids = candidates.filter((entry) => matches(entry, selection)).map(({ id }) => id);
  if (ids.length === 0) throw nothingMatches(candidates, selection);
  const rank = (id: string): number => Number(sectionOf(id) !== "decisions");
  return { ids: ids.sort((one, other) => rank(one) - rank(other)), base };
}

function nothingMatches(live: readonly Entry[], { author, branch }: EntryFilter): Error {
  const known = (what: string, field: "author_ref" | "branch"): string => {
    const names = [...new Set(live.flatMap((entry) => entry[field] ?? []))];
    return `Live entries have these ${what}: ${oneLine(names.join(", "), 400) || "none"}.`;
  };
  const asked = [author && `by ${author}`, branch && `on the branch ${branch}`];
  const hints = [author && known("authors", "author_ref"), branch && known("branches", "branch")];
  return badInput(
    "nothing_matches",
    `No live entry was written ${asked.filter(Boolean).join(" ")}, so nothing was removed.`,
    hints.filter(Boolean).join(" "),
  );
}

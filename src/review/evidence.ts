/** Cited files that are gone or have changed. Each is judged on the branch where it was cited. */
import { isAbsolute, join } from "node:path";
import type { Entry } from "../document/entry.ts";
import {
  citedPath,
  insideProject,
  isPlainlyPath,
  stateOf,
  statOf,
} from "../gate/project/citation.ts";
import { fromTop } from "../gate/project/sightings.ts";
import type { Sql } from "../store/sql.ts";
import type { Checkout } from "../system/refs.ts";
import { oneLine } from "../text/text.ts";
import { commandOf, factsOf, type Rot } from "./finding.ts";
import { type PlacedSighting, sightingsAmong } from "./fold.ts";
import type { Repository } from "./repository.ts";
import type { Survey } from "./survey.ts";
import { writtenAt } from "./written.ts";

export interface Citation extends Checkout {
  id: string;
  evidence: string;
  /** The part of the evidence that is the path, and that path from the project's top. */
  cited: string;
  path: string;
  /** Nothing for an entry of an earlier release. */
  seen?: PlacedSighting;
  /** The finding's words are no newer than the sighting, so the file is what they rest on. */
  watched: boolean;
}

/** What the files alone say against a citation. Where that is not `sure`, git has the last word. */
export interface Doubt {
  kind: "missing_evidence" | "changed_evidence";
  citation: Citation;
  sure: boolean;
  facts: string;
}

export function citationsOf(sql: Sql, entries: readonly Entry[], tops: string[]): Citation[] {
  const sighting = sightingsAmong(
    sql,
    entries.map(({ id }) => id),
  );
  return entries.flatMap((entry) =>
    (entry.evidence ?? []).flatMap((evidence) => {
      const { id, version } = entry;
      const [cited, seen] = [citedPath(evidence), sighting(id, evidence)];
      if (!cited || !(seen?.found || isPlainlyPath(cited))) return [];
      const typed = isAbsolute(cited) ? fromTop(tops, cited) : cited;
      const path = typed && insideProject(seen?.folder ?? "", typed);
      const { branch, commit } = seen ?? entry;
      const watched =
        !!seen?.file && (seen.version >= version || seen.version >= writtenAt(sql, id));
      return path ? { id, evidence, cited, path, seen, watched, branch, commit } : [];
    }),
  );
}

export function doubtAbout(survey: Survey, citation: Citation): Doubt | undefined {
  const { path, seen, watched, evidence, branch } = citation;
  const home = survey.homeOf(branch);
  // A file that its citer did not have may be in anybody's worktree.
  const tops = home && seen?.found ? [home] : survey.tops;
  const present = tops.flatMap((top) => {
    const stats = statOf(join(top, path));
    return stats ? { top, stats } : [];
  });
  const isHere = survey.isLocal(seen) && (!survey.hasGit || home !== undefined);
  if (present.length === 0) {
    // Unless it was found at this path, it may have been cited from some folder, or by name alone.
    const isWhole = seen !== undefined && (seen.found || path.includes("/"));
    const sure = isHere && isWhole && !survey.isSparse;
    return { kind: "missing_evidence", citation, sure, facts: factsOf(evidence) };
  }
  const then = watched ? seen?.file : undefined;
  if (!then) return undefined;
  if (present.some(({ stats }) => stats.size === then.size && stats.mtimeMs === then.modified))
    return undefined;
  const blobs = present.map(({ top }) => stateOf(top, path)?.blob);
  if (blobs.includes(then.blob) || !blobs[0]) return undefined;
  return { kind: "changed_evidence", citation, sure: isHere, facts: factsOf(evidence, blobs[0]) };
}

/** Whether git bears out a doubt that is not sure. */
export function isBorneOut(survey: Survey, git: Repository, { kind, citation }: Doubt): boolean {
  const { path, seen, branch, commit } = citation;
  const isLocal = survey.isLocal(seen);
  if (!survey.hasGit) return isLocal && kind === "missing_evidence" && !git.endingIn(path)[0];
  if (!git.works || (commit && !git.has(commit))) return false;
  // A branch that is merged or gone has left its files to the default one.
  const own = branch && git.isLive(branch) && !git.isMerged(branch) ? branch : undefined;
  const line = (survey.homeOf(branch) && branch) || own || survey.defaultBranch;
  if (kind === "changed_evidence") {
    const blob = seen?.file?.blob ?? "";
    return !!line && git.historyOf(line).blobs.has(blob) && git.filesOn(line).get(path) !== blob;
  }
  if (line && git.filesOn(line).has(path)) return false;
  if (line && git.historyOf(line).left.has(path)) return true;
  if (!isLocal || seen?.found || (branch && !git.isLive(branch)) || git.ignores(path)) return false;
  return !git.endingIn(path)[0] && !git.isOnAnyBranch(path);
}

/** One finding for the doubts of one kind about one entry. Without git it knows of no rename. */
export function evidenceFindings(doubts: readonly Doubt[], git?: Repository): Rot[] {
  const groups = Map.groupBy(doubts, ({ kind, citation }) => `${kind} ${citation.id}`);
  return [...groups.values()].map((group) => evidenceFinding(group, git));
}

function evidenceFinding(doubts: readonly Doubt[], git?: Repository): Rot {
  const { kind, citation } = doubts[0] as Doubt;
  const mends = doubts.map(({ citation: { evidence, cited, path, branch } }) => {
    const now = kind === "changed_evidence" ? path : git?.renamed(path, branch);
    const next = now && evidence.replace(cited, () => now);
    const flags = [
      ...(next === evidence ? [] : ["--drop-evidence", evidence]),
      ...(next ? ["--evidence", next] : []),
    ];
    const fate =
      kind === "changed_evidence"
        ? "has changed since"
        : now
          ? `is now ${oneLine(now, 200)}`
          : "is not there";
    return { flags, evidence, next, words: `${oneLine(path, 200)}, which ${fate}` };
  });
  const advice =
    kind === "changed_evidence"
      ? "If the finding still holds, cite the file again; if not, update or remove it."
      : "See that the entry still holds.";
  return {
    kind,
    ids: [citation.id],
    message: `${citation.id} cites ${mends.map(({ words }) => words).join(", and ")}. ${advice}`,
    command: commandOf("update", citation.id, ...mends.flatMap(({ flags }) => flags)),
    mend: {
      action: "cite",
      id: citation.id,
      evidence: mends.flatMap(({ next }) => next || []),
      drop_evidence: mends.flatMap(({ evidence, next }) => (next === evidence ? [] : evidence)),
    },
    facts: factsOf(doubts.map(({ facts }) => facts)),
  };
}

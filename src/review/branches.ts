/** Entries whose branch was deleted with its work unmerged. Whatever is unclear is no finding. */
import { join } from "node:path";
import type { Entry } from "../document/entry.ts";
import { LOG_BRANCHES } from "../store/layout.ts";
import { readIfFile } from "../system/files.ts";
import { gitFoldersOf } from "../system/worktree.ts";
import { PLAIN_DIFF, type Repository } from "./repository.ts";
import type { Survey } from "./survey.ts";

/** Work has landed if this share of the lines that it changed has. Review alters the rest. */
const LANDED_SHARE = 1 / 3;
/** A shorter line or subject, such as `}` or "wip", proves nothing. */
const TELLING_LINE = 6;
const TELLING_SUBJECT = 12;
const MOST_FILES = 500;

/** Any branch counts but a log's own, since the work may live on under another name. */
const LIVE = [
  `--exclude=${LOG_BRANCHES}*`,
  "--branches",
  `--exclude=*/${LOG_BRANCHES}*`,
  "--remotes",
];

/** What HEAD's logs remember of a branch: the commits at which it began, and was last left. */
interface Visits {
  start?: string;
  tip?: string;
}

function visitsTo(branch: string, logs: string): Visits {
  const visits: Visits = {};
  const moves = logs.matchAll(/^(\w+) (\w+) .*\tcheckout: moving from (\S+) to (\S+)$/gm);
  for (const [, before, after, from, to] of moves) {
    if (to === branch) visits.start ??= after;
    if (from === branch) visits.tip = before;
  }
  return visits;
}

export function abandonedEntries(survey: Survey, git: Repository, entries: Entry[]): Entry[] {
  const orphans = entries.filter(
    ({ branch = "", commit = "" }) => git.works && !git.isLive(branch) && git.has(commit),
  );
  if (orphans.length === 0) return [];
  const logs = survey.tops
    .map((top) => readIfFile(join(gitFoldersOf(top).own, "logs", "HEAD")) ?? "")
    .join("");
  const branches = [...Map.groupBy(orphans, ({ branch = "" }) => branch)].map(([branch, own]) => {
    const { start, tip } = visitsTo(branch, logs);
    const ends = [...new Set([tip, ...own.map(({ commit }) => commit).reverse()])];
    return { branch, own, start, tip, ends: ends.filter((end) => end !== undefined) };
  });
  const starts = branches.flatMap(({ ends }) => ends).join("\n");
  const unreached = new Set(
    git.ask(["rev-list", "--ignore-missing", "--stdin", "--not", ...LIVE], starts)?.split("\n"),
  );
  return branches.flatMap(({ branch, own, start, tip, ends }) => {
    if (tip && !unreached.has(tip)) return [];
    const lost = ends.filter((end) => unreached.has(end));
    if (!lost[0] || hasLanded(git, branch, lost[0], tip !== undefined)) return [];
    // One that was written before the branch's first commit names the commit that it began at.
    return own.filter(({ commit = "" }) => unreached.has(commit) || commit === start);
  });
}

/** `isTip`: the branch had no later commit, which might have rewritten all that this one did. */
function hasLanded(git: Repository, branch: string, end: string, isTip: boolean): boolean {
  const walk =
    git.ask(["log", "--boundary", "--format=%m%H %s", end, "--not", ...LIVE, "--"]) ?? "";
  const base = /^-(\w+)/m.exec(walk)?.[1];
  // A shallow clone may lack the commit at which the histories part.
  if (!base) return true;
  const since = [...LIVE, "--not", base];
  const messages = git.ask(["log", "--format=%B", ...since, "--"]);
  if (messages === undefined) return true;
  const said = new Set(
    messages.split("\n").map((line) => line.replace(/^\* | \(#\d+\)$/g, "").trim()),
  );
  const isNamed = [...walk.matchAll(/^>(\w+) (.*)$/gm)].some(
    ([, id = "", subject = ""]) =>
      messages.includes(id) || (subject.length >= TELLING_SUBJECT && said.has(subject)),
  );
  const merges = [...said].filter((line) => /^Merge\b/.test(line));
  if (isNamed || merges.some((line) => line.split(/[\s'"]/).includes(branch))) return true;

  const options = ["--no-renames", ...PLAIN_DIFF];
  const files = git.ask(["diff", "--name-only", "-z", ...options, base, end])?.split("\0");
  if (!files || files.length > MOST_FILES) return true;
  const paths = files.filter(Boolean);
  if (paths.length === 0) return false;
  const patch = ["-p", "-U0", "--full-index", ...options];
  const ours = git.ask(["diff", ...patch, base, end]);
  const theirs = git.ask([
    "log",
    "--format=",
    "--full-history",
    ...patch,
    ...since,
    "--",
    ...paths,
  ]);
  if (ours === undefined || theirs === undefined) return true;
  const [own, live] = [changesOf(ours), changesOf(theirs)];
  if (!isTip && [...own.files].every((file) => live.files.has(file))) return true;
  const shareOf = (kind: "lines" | "blobs"): number =>
    own[kind].intersection(live[kind]).size / own[kind].size;
  return shareOf("lines") >= LANDED_SHARE || shareOf("blobs") >= LANDED_SHARE;
}

/** The files that a patch touches, the lines that it adds, and the contents that it leaves. */
function changesOf(patch: string): Record<"files" | "lines" | "blobs", Set<string>> {
  const added = (patch.match(/^\+(?!\+\+ ).*/gm) ?? []).map((line) => line.replace(/\s/g, ""));
  return {
    files: new Set(patch.match(/^diff --git .*/gm)),
    lines: new Set(added.filter((line) => line.length > TELLING_LINE)),
    blobs: new Set(patch.match(/(?<=^index \w+\.\.)\w+/gm)),
  };
}

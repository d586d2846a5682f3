/** What sharing through git costs, with a bare repository on the same disk as the remote. */
import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { EventRow } from "../../src/store/log.ts";
import { filesOf, firstSeqIn, segmentOf } from "../../src/store/replica/git/segments.ts";
import { BenchStore } from "./stores.ts";
import { interleave, type Job, runOnce, type Timing } from "./timing.ts";

const ROUNDS = 21;
const ENTRIES = 33;
const HISTORY = 100_000;
const COMMITS = 5000;
const WRITES = 1000;
const BRANCH = "refs/heads/handoff-steward/bench";

/** A store whose project has a remote of its own. */
class BenchClone extends BenchStore {
  readonly remote: string;

  constructor(binary: string, folder: string) {
    super(binary, folder);
    this.remote = join(folder, "team.git");
    this.git(["init", "--bare", this.remote]);
    // Else the remote would pack itself in the middle of a measurement.
    this.git(["-C", this.remote, "config", "receive.autogc", "false"]);
    this.git(["init", "--initial-branch=main"]);
    this.git(["remote", "add", "origin", this.remote]);
  }

  gitJob(name: string, words: string[], input?: string): Job {
    return { name, command: () => ["git", ...words], cwd: this.cwd, env: this.env, input };
  }

  git(words: string[], input?: string): string {
    return runOnce(this.gitJob(`git ${words.join(" ")}`, words, input)).output;
  }

  shared(): this {
    this.withEntries(ENTRIES).run(["share", "--git"]);
    return this;
  }

  /** Puts a log on the remote as that many writes would have, and joins it afresh. */
  join(rows: readonly EventRow[], commits: number): string {
    this.git(["-C", this.remote, "fast-import", "--force"], historyOf(rows, commits));
    for (const name of [".handoff", ".git/handoff-steward"])
      rmSync(join(this.cwd, name), { recursive: true, force: true });
    const { output, ms, cpuMs } = runOnce(this.job("join", ["join", "bench", "--git"]));
    if (JSON.parse(output).events !== rows.length) throw new Error(`join fell short: ${output}`);
    const [seconds, cpu] = [ms, cpuMs].map((time) => (time / 1000).toFixed(1));
    return (
      `- \`join\` of ${rows.length} events in ${commits} commit(s): ` +
      `${seconds} s, of at most 30; processor ${cpu} s`
    );
  }
}

/** A script for `git fast-import`. */
function historyOf(rows: readonly EventRow[], commits: number): string {
  const script = [`reset ${BRANCH}\n`];
  const endOf = (commit: number): number => Math.floor((rows.length * commit) / commits);
  for (let commit = 0; commit < commits; commit++) {
    script.push(`commit ${BRANCH}\ncommitter bench <bench@localhost> ${commit} +0000\ndata 0\n`);
    const from = firstSeqIn(segmentOf(endOf(commit) + 1)) - 1;
    for (const [path, text] of filesOf(rows.slice(from, endOf(commit + 1))))
      script.push(`M 100644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`);
  }
  return script.join("");
}

/** What anybody pays to share one small commit. Making the commit is not timed. */
function bareJobs(plain: BenchClone): Job[] {
  const push = plain.gitJob("push", ["push", "origin", "main"]);
  const command = (round: number): string[] => {
    writeFileSync(join(plain.cwd, "note.txt"), `Note ${round}\n`);
    plain.git(["add", "note.txt"]);
    plain.git([
      "-c",
      "user.name=bench",
      "-c",
      "user.email=bench@localhost",
      "commit",
      "-m",
      "Note",
    ]);
    return push.command(round);
  };
  return [{ ...push, command }, plain.gitJob("fetch", ["fetch", "origin"])];
}

export function measureGitSpeed(binary: string, folder: string): string[] {
  const clone = (name: string): BenchClone => new BenchClone(binary, join(folder, name));
  const [young, old] = [clone("young").shared(), clone("old").withEntries(ENTRIES)];
  const rows = old.longLog(HISTORY);
  const joins = [old.join(rows, 1), old.join(rows, COMMITS)];
  const adds = [
    young.job("`add` after 100 events", () => young.addition()),
    old.job("`add` after 100,000 events", () => old.addition()),
  ];
  const timings = interleave([...bareJobs(clone("plain")), ...adds], ROUNDS);
  const of = (name: string): Timing => timings.get(name) as Timing;
  const bare = (time: keyof Timing): number => of("fetch")[time] + of("push")[time];
  const cells = (ms: number, time: keyof Timing): string =>
    `${ms.toFixed(1)} | ${(ms / bare(time)).toFixed(2)}`;
  const row = (name: string, medianMs: number, cpuMs: number): string =>
    `| ${name} | ${cells(medianMs, "medianMs")} | ${cells(cpuMs, "cpuMs")} |`;
  return [
    "| Whole process | Median ms | Times, of at most 3 | Processor ms | Times |",
    "|---|--:|--:|--:|--:|",
    row("`git fetch` and `git push`", bare("medianMs"), bare("cpuMs")),
    ...adds.map(({ name }) => row(name, of(name).medianMs, of(name).cpuMs)),
    "",
    ...joins,
  ];
}

function bytesIn(folder: string): number {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => statSync(join(folder, name), { throwIfNoEntry: false }))
    .reduce((bytes, stats) => bytes + (stats?.isFile() ? stats.size : 0), 0);
}

export function measureGitGrowth(binary: string, folder: string): string[] {
  const busy = new BenchClone(binary, join(folder, "busy")).shared();
  const cache = join(busy.cwd, ".git", "handoff-steward");
  const [remoteBefore, cacheBefore] = [bytesIn(busy.remote), bytesIn(cache)];
  for (let write = 0; write < WRITES; write++) busy.run(busy.addition());
  const grown = (place: string, before: number): string =>
    `${((bytesIn(place) - before) / 1e6).toFixed(2)} MB`;
  const [loose, cached] = [grown(busy.remote, remoteBefore), grown(cache, cacheBefore)];
  busy.git(["-C", busy.remote, "gc", "--quiet"]);
  return [
    `- ${WRITES} writes add ${loose} to the remote, ` +
      `or ${grown(busy.remote, remoteBefore)} after \`git gc\`, and ${cached} to the cache`,
  ];
}

export function measureGit(binary: string, folder: string): string[] {
  return [...measureGitSpeed(binary, folder), ...measureGitGrowth(binary, folder)];
}

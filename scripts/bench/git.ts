/** What sharing through git costs, with a bare repository on the same disk as the remote. */
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { EventRow } from "../../src/store/log.ts";
import { filesOf, firstSeqIn, segmentOf } from "../../src/store/replica/git/segments.ts";
import { atMost, type Bench, FIGURES, table, whole } from "./part.ts";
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
    this.git(["remote", "add", "origin", this.remote]);
  }

  shared(): this {
    this.filled({ entries: ENTRIES }).run(["share", "--git"]);
    return this;
  }

  /** Puts a log on the remote as that many writes would have, and joins it afresh. */
  join(rows: readonly EventRow[], commits: number): string[] {
    this.git(["-C", this.remote, "fast-import", "--force"], historyOf(rows, commits));
    for (const name of [".handoff", ".git/handoff-steward"])
      rmSync(join(this.cwd, name), { recursive: true, force: true });
    const { output, ms, cpuMs } = runOnce(this.job("join", ["join", "bench", "--git"]));
    if (JSON.parse(output).events !== rows.length) throw new Error(`join fell short: ${output}`);
    const [seconds, cpu] = [ms, cpuMs].map((time) => (time / 1000).toFixed(1));
    return [
      `\`join\` of ${whole(rows.length)} events in ${whole(commits)} commit(s)`,
      `${seconds} s, and ${cpu} s on the processor`,
      atMost(30, "s", ms / 1000),
    ];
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
    plain.commit("note.txt", `Note ${round}\n`);
    return push.command(round);
  };
  return [{ ...push, command }, plain.gitJob("fetch", ["fetch", "origin"])];
}

export function measureGit({ binary, folder }: Bench): string[] {
  const clone = (name: string): BenchClone => new BenchClone(binary, join(folder, name));
  const [young, old] = [clone("young").shared(), clone("old")];
  const { rows } = old.logOf({ entries: ENTRIES, history: HISTORY });
  const joins = [old.join(rows, 1), old.join(rows, COMMITS)];
  const adds = [
    young.job("`add` after 100 events", () => young.addition()),
    old.job("`add` after 100,000 events", () => old.addition()),
  ];
  const timingOf = interleave([...bareJobs(clone("plain")), ...adds], ROUNDS);
  const bare = (time: keyof Timing): number => timingOf("fetch")[time] + timingOf("push")[time];
  const cells = (medianMs: number, cpuMs: number): string[] => [
    medianMs.toFixed(1),
    (medianMs / bare("medianMs")).toFixed(2),
    cpuMs.toFixed(1),
    (cpuMs / bare("cpuMs")).toFixed(2),
  ];
  const row = ({ name }: Job): string[] => {
    const { medianMs, cpuMs } = timingOf(name);
    return [name, ...cells(medianMs, cpuMs), atMost(3, "times", medianMs / bare("medianMs"))];
  };
  return [
    ...table(
      ["Whole process", "ms:", "Times bare:", "Processor ms:", "Times bare:", "Target"],
      [
        ["`git fetch` and `git push`", ...cells(bare("medianMs"), bare("cpuMs")), ""],
        ...adds.map(row),
      ],
    ),
    "",
    ...table(FIGURES, joins),
  ];
}

function bytesIn(folder: string): number {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => statSync(join(folder, name), { throwIfNoEntry: false }))
    .reduce((bytes, stats) => bytes + (stats?.isFile() ? stats.size : 0), 0);
}

export function measureGitSize({ binary, folder }: Bench): string[] {
  const busy = new BenchClone(binary, join(folder, "busy")).shared();
  const cache = join(busy.cwd, ".git", "handoff-steward");
  const [remoteBefore, cacheBefore] = [bytesIn(busy.remote), bytesIn(cache)];
  for (let write = 0; write < WRITES; write++) busy.run(busy.addition());
  const grown = (place: string, before: number): string =>
    `${((bytesIn(place) - before) / 1e6).toFixed(2)} MB`;
  const [loose, cached] = [grown(busy.remote, remoteBefore), grown(cache, cacheBefore)];
  busy.git(["-C", busy.remote, "gc", "--quiet"]);
  const packed = grown(busy.remote, remoteBefore);
  return table(FIGURES, [
    [
      `The remote's growth for ${whole(WRITES)} \`add\`s`,
      `${loose} loose, and ${packed} after \`git gc\``,
      "",
    ],
    ["The cache's growth for the same, as it packs itself", cached, ""],
  ]);
}

/** How each command's time and memory grow with the number of live entries. */
import { join } from "node:path";
import { atMost, type Bench, table, whole } from "./part.ts";
import type { BenchStore } from "./stores.ts";
import { type Job, median, type Weighed, weigh } from "./timing.ts";

const SIZES = [1000, 10_000, 50_000];
const MOST_RUNS = 5;
/** A command that has taken this long in all is not run again. */
const ENOUGH_MS = 1000;
const MOST_MB: Record<string, number> = { "`verify`": 200, "`redact`": 200 };

function jobsIn(store: BenchStore): Job[] {
  const plain = (...words: string[]): Job => store.job(`\`${words[0]}\``, words);
  const handoff = ["handoff", "create", "--next", "Fix the muxer", "--check", "true"];
  let erased = 0;
  return [
    store.job("`add`", () => store.addition()),
    plain("status"),
    plain("brief"),
    plain("search", "invoice queue"),
    plain("show"),
    plain("review"),
    plain("history"),
    store.newsJob("`news`", ["news"]),
    plain("export"),
    plain("verify"),
    store.job("`redact`", () => ["redact", `D-${++erased}`]),
    store.job("`handoff create`", handoff),
    plain("doctor"),
  ];
}

function typical(job: Job): Weighed {
  const runs: Weighed[] = [];
  const spentMs = (): number => runs.reduce((sum, { ms }) => sum + ms, 0);
  while (runs.length < MOST_RUNS && spentMs() < ENOUGH_MS) runs.push(weigh(job, runs.length));
  return {
    ms: median(runs.map(({ ms }) => ms)),
    peakMb: Math.max(...runs.map(({ peakMb }) => peakMb)),
  };
}

export function measureGrowth({ stock, folder }: Bench): string[] {
  const bySize = SIZES.flatMap((entries) =>
    jobsIn(stock.copy({ entries }, join(folder, String(entries)))).map((job) => ({
      name: job.name,
      ...typical(job),
    })),
  );
  const rows = [...Map.groupBy(bySize, ({ name }) => name)].map(([name, runs]) => {
    const [peaks, limit] = [runs.map(({ peakMb }) => peakMb), MOST_MB[name]];
    const goal = limit ? atMost(limit, "MB", Math.max(...peaks)) : "";
    return [name, ...runs.map(({ ms }) => whole(ms)), ...peaks.map(whole), goal];
  });
  const columns = (unit: string): string[] => SIZES.map((size) => `${unit} at ${whole(size)}:`);
  return table(["Whole process", ...columns("ms"), ...columns("MB"), "Target"], rows);
}

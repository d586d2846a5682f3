/** Timing whole processes, interleaved, so that a machine's changing load falls on all of them alike. */

export interface Job {
  name: string;
  /** The words to run in this round. */
  command(round: number): string[];
  cwd: string;
  env: Record<string, string>;
  input?: string;
}

export interface Timing {
  medianMs: number;
  peakMb: number;
}

const WARM_UP_ROUNDS = 3;

export function median(values: readonly number[]): number {
  return values.toSorted((one, other) => one - other)[values.length >> 1] ?? Number.NaN;
}

/** Runs a job to its end. Exit 3 is a proposal that was held, which is as much work as any. */
export function runOnce(
  { name, command, cwd, env, input = "" }: Job,
  round = 0,
): { output: string; ms: number; mb: number } {
  const [words, start] = [command(round), performance.now()];
  const { exitCode, stdout, stderr, resourceUsage } = Bun.spawnSync(words, { cwd, env, stdin: Buffer.from(input) });
  const ms = performance.now() - start;
  if (exitCode !== 0 && exitCode !== 3) throw new Error(`${name} exited ${exitCode}: ${stderr}`);
  return { output: stdout.toString(), ms, mb: resourceUsage.maxRSS / 1e6 };
}

export function interleave(jobs: readonly Job[], rounds: number): Map<string, Timing> {
  const samples = jobs.map((job) => ({ job, runs: [] as { ms: number; mb: number }[] }));
  for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
    for (const { job, runs } of samples) {
      const { ms, mb } = runOnce(job, round);
      if (round >= WARM_UP_ROUNDS) runs.push({ ms, mb });
    }
  }
  return new Map(
    samples.map(({ job, runs }) => [
      job.name,
      { medianMs: median(runs.map(({ ms }) => ms)), peakMb: Math.max(...runs.map(({ mb }) => mb)) },
    ]),
  );
}

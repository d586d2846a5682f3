/**
 * Timing whole processes, interleaved, so that a machine's changing load falls on all of them
 * alike.
 */
import { copyFileSync } from "node:fs";
import { basename, join } from "node:path";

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
  /** The median processor time, its children's included, which a busy machine distorts less. */
  cpuMs: number;
  peakMb: number;
}

const WARM_UP_ROUNDS = 3;

/** A copy, such as users run. The file that the compiler has just written starts more slowly. */
export function installed(binary: string, folder: string): string {
  const copy = join(folder, `installed-${basename(binary)}`);
  copyFileSync(binary, copy);
  return copy;
}

export function median(values: readonly number[]): number {
  return values.toSorted((one, other) => one - other)[values.length >> 1] ?? Number.NaN;
}

/** Runs a job to its end. Exit 3 is a proposal that was held, which is as much work as any. */
export function runOnce(
  { name, command, cwd, env, input = "" }: Job,
  round = 0,
): { output: string; errors: string; ms: number; cpuMs: number } {
  const [words, start] = [command(round), performance.now()];
  const { exitCode, stdout, stderr, resourceUsage } = Bun.spawnSync(words, {
    cwd,
    env,
    stdin: Buffer.from(input),
  });
  const ms = performance.now() - start;
  if (exitCode !== 0 && exitCode !== 3) throw new Error(`${name} exited ${exitCode}: ${stderr}`);
  const cpuMs = Number(resourceUsage.cpuTime.total) / 1000;
  return { output: stdout.toString(), errors: stderr.toString(), ms, cpuMs };
}

/** Asks GNU time, which is small: a child of this process would inherit this process's peak. */
function peakMb(job: Job, round: number): number {
  const { errors } = runOnce(
    { ...job, command: () => ["/usr/bin/time", "-f", "%M", ...job.command(round)] },
    round,
  );
  return (Number(errors.trim().split("\n").at(-1)) * 1024) / 1e6;
}

export function interleave(jobs: readonly Job[], rounds: number): Map<string, Timing> {
  const samples = jobs.map((job) => ({ job, runs: [] as { ms: number; cpuMs: number }[] }));
  const allRounds = WARM_UP_ROUNDS + rounds;
  for (let round = 0; round < allRounds; round++) {
    for (const { job, runs } of samples) {
      const run = runOnce(job, round);
      if (round >= WARM_UP_ROUNDS) runs.push(run);
    }
  }
  return new Map(
    samples.map(({ job, runs }) => [
      job.name,
      {
        medianMs: median(runs.map(({ ms }) => ms)),
        cpuMs: median(runs.map(({ cpuMs }) => cpuMs)),
        peakMb: peakMb(job, allRounds),
      },
    ]),
  );
}

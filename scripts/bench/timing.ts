/**
 * Timing whole processes, interleaved, so that a machine's changing load falls on all of them
 * alike.
 */
import { copyFileSync } from "node:fs";
import { basename } from "node:path";

export interface Job {
  name: string;
  /** The words to run in this round. */
  command(round: number): string[];
  cwd: string;
  env: Record<string, string>;
  input?: string;
  /** Words that its output must have, or it did not do the work that is being timed. */
  says?: string;
}

export interface Timing {
  medianMs: number;
  /** The median processor time, its children's included, which a busy machine distorts less. */
  cpuMs: number;
  peakMb: number;
}

export interface Weighed {
  ms: number;
  peakMb: number;
}

const WARM_UP_ROUNDS = 3;

/** A copy, such as users run. The file that the compiler has just written starts more slowly. */
export function installed(binary: string, copy: string): string {
  copyFileSync(binary, copy);
  return copy;
}

/** The same job, for another build of its program. */
export function runBy(program: string, job: Job): Job {
  const command = (round: number): string[] => job.command(round).with(0, program);
  return { ...job, name: `${job.name}, as ${basename(program)}`, command };
}

export function median(values: readonly number[]): number {
  return values.toSorted((one, other) => one - other)[values.length >> 1] ?? Number.NaN;
}

/** Runs a job to its end. Exit 3 is a proposal that was held, which is as much work as any. */
export function runOnce(
  { name, command, cwd, env, input = "", says = "" }: Job,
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
  if (!stdout.includes(says)) throw new Error(`${name} did not say "${says}": ${stdout}`);
  const cpuMs = Number(resourceUsage.cpuTime.total) / 1000;
  return { output: stdout.toString(), errors: stderr.toString(), ms, cpuMs };
}

/** Asks GNU time, which is small: a child of this process would inherit this process's peak. */
export function weigh(job: Job, round: number): Weighed {
  const command = (): string[] => ["/usr/bin/time", "-f", "%M", ...job.command(round)];
  const { ms, errors } = runOnce({ ...job, command }, round);
  return { ms, peakMb: (Number(errors.trim().split("\n").at(-1)) * 1024) / 1e6 };
}

/** Returns what gives the timing of the job with a name. */
export function interleave(jobs: readonly Job[], rounds: number): (name: string) => Timing {
  const samples = jobs.map((job) => ({ job, runs: [] as { ms: number; cpuMs: number }[] }));
  const allRounds = WARM_UP_ROUNDS + rounds;
  for (let round = 0; round < allRounds; round++) {
    for (const { job, runs } of samples) {
      const run = runOnce(job, round);
      if (round >= WARM_UP_ROUNDS) runs.push(run);
    }
  }
  const timings = new Map(
    samples.map(({ job, runs }) => [
      job.name,
      {
        medianMs: median(runs.map(({ ms }) => ms)),
        cpuMs: median(runs.map(({ cpuMs }) => cpuMs)),
        peakMb: weigh(job, allRounds).peakMb,
      },
    ]),
  );
  return (name) => timings.get(name) as Timing;
}

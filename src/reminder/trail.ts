/**
 * A session's trail: when its tools ran, and which files they named. Neither git nor the log says
 * which session changed a file. It holds paths and times, never a command or a file's text.
 */
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Environment, stateFolder } from "../system/environment.ts";

const LIFETIME_MS = 30 * 24 * 3600 * 1000;

/** A command whose end was never noted may have been refused, so it is not awaited for ever. */
const LONGEST_COMMAND_MS = 10 * 60_000;

/** A line of a trail. One with only `at` marks a start, a prompt or the launch of a command. */
export interface TrailStep {
  at: number;
  /** The files that a tool wrote, or that a command names as its output. */
  files?: string[];
  /** The working folder of a command that may have written any file. */
  ranIn?: string;
  /** The same, for a command that is about to run. */
  startsIn?: string;
  /** The tool was this program, through this door and perhaps under a name of the model's. */
  door?: "cli" | "mcp";
  as?: string;
}

/** A step, and the time of the one before it. */
export interface TrailSpan extends TrailStep {
  from: number;
}

export function trailsFolder(env: Environment): string {
  return join(stateFolder(env), "trails");
}

/** The host is no part of the name, as one host may run another's hooks besides its own. */
export function trailPath(env: Environment, session: string): string {
  return join(trailsFolder(env), `${session.replace(/[^\w-]/g, "_").slice(-200)}.jsonl`);
}

export function covers({ from, at }: TrailSpan, time: number): boolean {
  return from <= time && time <= at;
}

export function readTrail(path: string): TrailSpan[] {
  if (!statSync(path, { throwIfNoEntry: false })) return [];
  const steps = readFileSync(path, "utf8")
    .split("\n")
    .flatMap((line): TrailStep[] => {
      try {
        return JSON.parse(line) ?? [];
      } catch {
        // A full disk or a crash cut it short. The other lines stand.
        return [];
      }
    });
  return steps.map((step, index) => ({ ...step, from: steps[index - 1]?.at ?? step.at }));
}

function filesByAge(env: Environment): { path: string; changed: number }[] {
  return readdirSync(trailsFolder(env)).map((name) => {
    const path = join(trailsFolder(env), name);
    return { path, changed: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 };
  });
}

function withRunning(spans: TrailSpan[]): TrailSpan[] {
  const last = spans.at(-1);
  if (!last?.startsIn) return spans;
  return [...spans, { from: last.at, at: last.at + LONGEST_COMMAND_MS, ranIn: last.startsIn }];
}

/** What the user's other sessions have done since then. */
export function otherSpans(env: Environment, session: string, since: number): TrailSpan[] {
  const own = trailPath(env, session);
  return filesByAge(env)
    .filter(({ path, changed }) => path !== own && changed >= since - LONGEST_COMMAND_MS)
    .flatMap(({ path }) => withRunning(readTrail(path)))
    .filter(({ at }) => at >= since);
}

export function clearOldTrails(env: Environment): void {
  for (const { path, changed } of filesByAge(env))
    if (env.now().getTime() - changed > LIFETIME_MS) rmSync(path, { force: true });
}

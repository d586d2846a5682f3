/** How the bytes written and the time taken grow with the size of an import, or of a batch. */

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { noteNumber } from "./corpus.ts";

const [SMALL, LARGE] = [1000, 10_000];
const TARGET_TIMES = 15;

interface Workload {
  file: string;
  text(parts: number): string;
  command: string[];
}

const numbers = (count: number): number[] => Array.from({ length: count }, (_, number) => number);
const sentence = (number: number): string => noteNumber(number).content;
const bullets = (from: number, count: number, opening = ""): string =>
  numbers(count)
    .map((at) => `- ${opening}${sentence(from + at)}\n`)
    .join("");
const day = (number: number): string => new Date(number * 86_400_000).toISOString().slice(0, 10);

const TITLES = ["Decisions", "Findings", "Done", "Next steps", "Open questions"];

export const WORKLOADS: Record<string, Workload> = {
  handoff: {
    file: "HANDOFF.md",
    command: ["import"],
    text: (parts) =>
      TITLES.map((title, at) => `## ${title}\n\n${bullets(at * parts, parts / 5)}\n`).join(""),
  },
  rules: {
    file: "AGENTS.md",
    command: ["import"],
    text: (parts) => `## Rules\n\n${bullets(0, parts, "Always check: ")}`,
  },
  journal: {
    file: "JOURNAL.md",
    command: ["import"],
    text: (parts) =>
      numbers(parts / 2)
        .map((at) => {
          const [done, decided] = [bullets(2 * at, 1), bullets(2 * at + 1, 1)];
          return `## ${day(at)}\n\n### Done\n\n${done}\n### Decisions\n\n${decided}\n`;
        })
        .join(""),
  },
  "decision log": {
    file: "DECISIONS.md",
    command: ["import"],
    text: (parts) =>
      numbers(parts)
        .map((at) => `## ADR-${at + 1}: ${sentence(at)}\n\nStatus: accepted\n\n`)
        .join(""),
  },
  batch: {
    file: "batch.json",
    command: ["submit", "--proposal"],
    text: (parts) =>
      JSON.stringify(numbers(parts).map((at) => ({ ...noteNumber(at), request_id: `r${at}` }))),
  },
};

interface Cost {
  bytes: number;
  seconds: number;
}

/** Linux adds a child's count to its parent's when the child ends. */
const bytesWritten = (): number =>
  Number(/^wchar: (\d+)/m.exec(readFileSync("/proc/self/io", "utf8"))?.[1]);

/** The cost of the first run in a new store, and of a second, which finds nothing new. */
function costsOf(binary: string, cwd: string, workload: Workload, parts: number): [Cost, Cost] {
  const env = { HOME: cwd, HANDOFF_AUTHOR: "bench" };
  const run = (...args: string[]): Cost => {
    const [bytes, start] = [bytesWritten(), performance.now()];
    execFileSync(binary, args, { cwd, env, stdio: ["ignore", "ignore", "pipe"] });
    return { bytes: bytesWritten() - bytes, seconds: (performance.now() - start) / 1000 };
  };
  mkdirSync(cwd);
  writeFileSync(join(cwd, workload.file), workload.text(parts));
  run("init", "--goal", "Ship the video pipeline", "--judge", "local");
  const args = [...workload.command, workload.file];
  return [run(...args), run(...args)];
}

function growth(small: number, large: number): string {
  return `${small.toFixed(2)} | ${large.toFixed(2)} | ${(large / small).toFixed(1)}`;
}

export function measureImport(binary: string, folder: string): string[] {
  const rows = Object.entries(WORKLOADS).flatMap(([name, workload]) => {
    const costs = (parts: number): [Cost, Cost] =>
      costsOf(binary, join(folder, `${name} ${parts}`), workload, parts);
    const [small, large] = [costs(SMALL), costs(LARGE)];
    return ([0, 1] as const).map(
      (run) =>
        `| ${name}${run ? ", again" : ""} | ` +
        `${growth(small[run].bytes / 1e6, large[run].bytes / 1e6)} | ` +
        `${growth(small[run].seconds, large[run].seconds)} |`,
    );
  });
  return [
    `| Parts | MB for ${SMALL} | for ${LARGE} | Times | Seconds for ${SMALL} | for ${LARGE} | Times |`,
    "|---|--:|--:|--:|--:|--:|--:|",
    ...rows,
    `\nThe target is at most ${TARGET_TIMES} times the bytes.`,
  ];
}

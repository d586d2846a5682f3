/** Each command against the floor, as machine code and as bytecode, all in the same rounds. */
import { join } from "node:path";
import { atMost, type Bench, table, whole } from "./part.ts";
import type { BenchStore, Contents } from "./stores.ts";
import { interleave, type Job, runBy } from "./timing.ts";

const ITEMS = 1000;
const ROUNDS = 41;

interface Row {
  job: Job;
  /** The most that it may take, in floors, or as a multiple of `add` at 1,000 entries. */
  floors?: number;
  bytecodeFloors?: number;
  adds?: number;
}

export function floorJob({ floor, folder }: Bench): Job {
  return { name: "The floor", command: () => [floor], cwd: folder, env: {} };
}

function toolCall({ cwd }: BenchStore, event: string, tool: string, input: object): string {
  const call = { hook_event_name: event, tool_name: tool, tool_input: input };
  return JSON.stringify({ cwd, session_id: "bench", ...call });
}

export function measureCommands(bench: Bench): string[] {
  const store = (name: string, contents?: Partial<Contents>): BenchStore =>
    bench.stock.copy({ entries: ITEMS, ...contents }, join(bench.folder, name));
  const [usual, quiet, lively] = [store("usual"), store("quiet"), store("lively")];
  const team = store("team", { tasks: ITEMS });
  const old = store("old", { history: 100_000 });
  const large = store("large", { entries: 10 * ITEMS });
  const edit = toolCall(usual, "PreToolUse", "Write", { file_path: join(usual.cwd, "app.ts") });
  const afterShell = (one: BenchStore): string =>
    toolCall(one, "PostToolUse", "Bash", { command: "npm test > out.log 2>&1" });
  const newsHook = ["hook", "file-changed"];
  const rows: Row[] = [
    { job: usual.job("`hook guard` on an unrelated file", ["hook", "guard"], edit), floors: 1.6 },
    { job: quiet.job("The news hook with nothing new", newsHook, afterShell(quiet)), floors: 2 },
    { job: lively.newsJob("The news hook with news", newsHook, afterShell(lively)) },
    { job: usual.job("`status`", ["status"]), floors: 3 },
    { job: usual.job("`brief`", ["brief"]), floors: 3 },
    { job: team.job("`task list --ready`, 1,000 tasks", ["task", "list", "--ready"]), floors: 3 },
    { job: usual.job("`review`", ["review"]) },
    { job: usual.job("`add`", () => usual.addition()), floors: 5, bytecodeFloors: 9 },
    { job: old.job("`add` after 100,000 more events", () => old.addition()), adds: 1.3 },
    { job: large.job("`add` at 10,000 entries", () => large.addition()), adds: 1.7 },
  ];
  return [
    ...timeRows(bench, rows),
    "",
    `A store takes ${whole(old.bytesPerEvent())} bytes an event, views and index included.`,
  ];
}

function timeRows(bench: Bench, rows: readonly Row[]): string[] {
  const asBytecode = (job: Job): Job => runBy(bench.bytecode, job);
  const jobs = rows.map(({ job }) => job);
  const floor = floorJob(bench);
  const timingOf = interleave([floor, ...jobs, ...jobs.map(asBytecode)], ROUNDS);
  const inFloors = (job: Job): number =>
    timingOf(job.name).medianMs / timingOf(floor.name).medianMs;
  const figures = (job: Job): string[] => {
    const { medianMs, peakMb } = timingOf(job.name);
    return [job.name, medianMs.toFixed(1), inFloors(job).toFixed(2), whole(peakMb)];
  };
  const limit = ({ job, floors, adds }: Row): string => {
    const times = timingOf(job.name).medianMs / timingOf("`add`").medianMs;
    if (adds) return `${atMost(adds, "× `add`", times)} (is ${times.toFixed(2)})`;
    return floors ? atMost(floors, "floors", inFloors(job)) : "";
  };
  const bytecode = ({ job, bytecodeFloors }: Row): string[] => {
    const floors = inFloors(asBytecode(job));
    return [floors.toFixed(2), bytecodeFloors ? atMost(bytecodeFloors, "floors", floors) : ""];
  };
  return table(
    ["Whole process", "ms:", "Floors:", "Peak MB:", "Target", "Floors as bytecode:", "Target"],
    [
      [...figures(floor), "", "", ""],
      ...rows.map((row) => [...figures(row.job), limit(row), ...bytecode(row)]),
    ],
  );
}
